"""Small logs written for a test: a healthy minute at 1 Hz, with what the test changes."""

import cellsleuth

START = "2026-03-14 09:30:"

HEALTHY = {
    "DL Throughput (Mbps)": 200.5,
    "PCI": 100,
    "RSRP": -80.5,
    "SINR": 20,
}


def over(usual, **stretches):
    """A column of 60 values. s10_15=3 puts 3 on seconds 10 to 14."""
    values = [usual] * 60
    for name, value in stretches.items():
        first, end = map(int, name[1:].split("_"))
        values[first:end] = [value] * (end - first)
    return values


def rows(mbps=None, **columns):
    """Underscores in a keyword become spaces in its header. None removes the column."""
    table = {"Time": [f"{START}{second:02}" for second in range(60)]} | HEALTHY
    table |= {name.replace("_", " "): value for name, value in columns.items()}
    table |= {"DL Throughput (Mbps)": mbps} if mbps else {}
    full = {n: v if isinstance(v, list) else [v] * 60 for n, v in table.items() if v is not None}
    return [list(full), *map(list, zip(*full.values(), strict=True))]


def write(path, table, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in table))
    return path


def diagnose(path, **reading):
    return cellsleuth.diagnose(cellsleuth.load(path, **reading), mode="rules")


def spans(items):
    return [(item.start.second, item.end.second) for item in items]
