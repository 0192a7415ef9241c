"""A healthy ten-second question with a drop on rows 3 to 6, for tests to put a cause into.

The phone stands on the equator, 0.002 degrees (222 m) east of PCI 100, inside its main lobe.
"""

import cellsleuth

OPTIONS = """\
C1: Downtilt is excessive.
C2: The cell overshoots, beyond 1 km.
C3: A neighbour gives higher throughput.
C4: There is overlapping coverage.
C5: There are frequent handovers.
C6: PCI mod 30 is shared.
C7: The vehicle speed is over 40 km/h.
C8: Mean RBs are under 160."""

LOG = {
    "time": ("Time", [f"2026-03-14 09:30:0{second}" for second in range(10)]),
    "lon": ("Longitude", 10.002),
    "lat": ("Latitude", 0),
    "speed": ("Speed (km/h)", 20),
    "pci": ("Serving PCI", 100),
    "rsrp": ("Serving RSRP (dBm)", -80.5),
    "sinr": ("Serving SINR (dB)", 15),
    "mbps": ("Throughput (Mbps)", [900] * 3 + [300] * 4 + [900] * 3),
    "prb": ("RBs", 200),
    "neighbor": ("Neighbor 1 PCI", 201),
    "neighbor_rsrp": ("Neighbor 1 RSRP (dBm)", -100.5),
}

CELLS = {
    "site": ("gNodeB ID", ["007", "007", "008"]),
    "pci": ("PCI", [100, 201, 302]),
    "lon": ("Longitude", [10, 10, 10.005]),
    "lat": ("Latitude", 0),
    "height": ("Height", 31.5),
    "tilt": ("Mechanical Downtilt", 2),
    "digital": ("Digital Tilt", 4),
    "beam": ("Beam Scenario", "DEFAULT"),
}


def during(usual, *low):
    """A column with one value outside the drop, and one or four inside it."""
    return [usual] * 3 + list(low * 4)[:4] + [usual] * 3


def table(columns, rows, changes):
    """A change of None removes the column."""
    kept = {name: changes.get(key, usual) for key, (name, usual) in columns.items()}
    kept = {n: v if isinstance(v, list) else [v] * rows for n, v in kept.items() if v is not None}
    lines = [kept, *zip(*kept.values(), strict=True)]
    return "\n".join("|".join(map(str, line)) for line in lines)


def question(options=OPTIONS, cells=None, **log):
    cell_table = "" if cells is False else table(CELLS, 3, cells or {})
    return (
        f"Why is throughput below 600 Mbps?\n\n{options}\n\n"
        f"Drive:\n{table(LOG, 10, log)}\n\nCells:\n{cell_table}\n"
    )


def verdict(text, **settings):
    return cellsleuth.diagnose(text, **{"mode": "rules"} | settings).drops[0]


def check(text, cause):
    return next(check for check in verdict(text).checks if check.cause.name == cause)
