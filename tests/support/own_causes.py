"""Logs whose drops come from a band, an anchor change or a cap, among ordinary ones."""

from datetime import datetime, timedelta

import numpy as np

from tests.support.logs import write

MADE_UP = "bad_band", "anchor_stall", "backhaul_cap"
ORDINARY = "weak_coverage", "interference"


def log(path, causes, seed=0):
    """One drop for each cause. Returns the rows of a table of labels."""
    random = np.random.default_rng(seed)
    begun, pci, anchor = datetime(2026, 3, 14, 9), *random.integers(500, size=2)
    rows, labels = [], []
    for cause in causes:
        lead, seconds = random.integers((20, 5), (50, 10))
        start, changed = len(rows) + lead, lead - random.integers(2, 5)
        for second in range(lead + seconds + 15):
            anchor += cause == "anchor_stall" and second == changed
            row = {
                "Time": begun + timedelta(seconds=len(rows)),
                "DL Throughput (Mbps)": random.normal(300, 15),
                "PCI": pci,
                "LTE PCI": anchor,
                "ARFCN": 633_984,
                "RSRP": random.normal(-80, 1.5),
                "SINR": random.normal(20, 1.5),
            }
            if lead <= second < lead + seconds:
                row |= {"DL Throughput (Mbps)": random.uniform(20, 90)} | {
                    "bad_band": {"ARFCN": 2_079_167},
                    "backhaul_cap": {"DL Throughput (Mbps)": random.normal(50, 0.4)},
                    "weak_coverage": {"RSRP": random.normal(-119, 1), "SINR": -3},
                    "interference": {"SINR": random.normal(-2, 1)},
                }.get(cause, {})
            rows.append(row)
        when = (begun + timedelta(seconds=int(s)) for s in (start, start + seconds))
        labels.append([path.name, *when, cause])
    write(path, [list(rows[0]), *(row.values() for row in rows)])
    return labels


def labels_file(folder, labels):
    return write(folder / "labels.csv", [["log", "start", "end", "cause"], *labels])
