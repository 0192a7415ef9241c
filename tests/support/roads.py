"""Drives along a straight road, with trouble between two distances from its start."""

from datetime import datetime, timedelta
from math import cos, radians

import numpy as np

from tests.support.logs import write

WEAK = {"RSRP": -121.5, "SINR": -4, "DL Throughput (Mbps)": 8}
LOADED = {"DL Throughput (Mbps)": 30}
"""On an unchanged signal."""

_METRES_A_DEGREE = 111_195


def drive(path, *troubles, start=0, end=3000, speed=15, seed=0, beside=0, at=(48, 11), **columns):
    """Each trouble is (from, to, values), in metres north of `at`. None removes a column."""
    random = np.random.default_rng(seed)
    begun = datetime(2026, 3, 14, 9) + timedelta(days=seed)
    rows = []
    for second, north_m in enumerate(np.arange(start, end, speed if end > start else -speed)):
        north, east = random.normal((north_m, beside), 2) / _METRES_A_DEGREE
        row = {
            "Time": begun + timedelta(seconds=second),
            "Lat": round(at[0] + north, 6),
            "Lon": round(at[1] + east / cos(radians(at[0])), 6),
            "DL Throughput (Mbps)": round(random.normal(200, 10), 1),
            "PCI": 100,
            "RSRP": round(random.normal(-80, 1), 1),
            "SINR": round(random.normal(20, 1), 1),
        } | columns
        for first_m, last_m, values in troubles:
            row |= values if first_m <= north_m < last_m else {}
        rows.append({name: value for name, value in row.items() if value is not None})
    return write(path, [list(rows[0]), *(row.values() for row in rows)])


def passes(folder, name, *troubles, first_seed=0, **options):
    """One drive for each of the troubles, which may be None."""
    return [
        drive(folder / f"{name}{seed}.csv", *filter(None, [trouble]), seed=seed, **options)
        for seed, trouble in enumerate(troubles, start=first_seed)
    ]
