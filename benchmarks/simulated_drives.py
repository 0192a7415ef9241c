"""Faults found, and false drops, on simulated hour-long drives that are read back from files.

Usage: python benchmarks/simulated_drives.py FIRST_SEED DRIVES
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import cellsleuth
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.log import clock
from cellsleuth.simulate.drives import Drive, long_drive
from cellsleuth.simulate.write import cell_table, log_table, settings_table


def diagnosed(drive: Drive) -> tuple[Verdict, ...]:
    """With the target that the log itself gives."""
    with TemporaryDirectory() as folder:
        log, cells, config = (Path(folder, f"{name}.csv") for name in ("log", "cells", "config"))
        for path, table in ((log, log_table), (cells, cell_table), (config, settings_table)):
            path.write_text(table(drive.scenario, ","), encoding="utf-8")
        scenario = cellsleuth.load(log, cells=cells, config=config)
    return cellsleuth.diagnose(scenario, mode="rules").drops


def outcomes(drive: Drive) -> list[tuple[str, str]]:
    """Each injected fault, and the cause of the longest drop in its block."""
    verdicts, found = diagnosed(drive), []
    for fault, start_s, end_s in drive.faults:
        inside = [
            v for v in verdicts if v.drop.end >= clock(start_s) and v.drop.start <= clock(end_s)
        ]
        found.append(
            (fault, max(inside, key=lambda v: v.drop.seconds).cause if inside else "no drop")
        )
    return found


def main(first_seed: int, drives: int) -> None:
    seeds = range(first_seed, first_seed + drives)
    results = [pair for seed in seeds for pair in outcomes(long_drive(seed, 60, 30, 5000))]
    misses = Counter(pair for pair in results if pair[0] != pair[1])
    print(f"right cause: {len(results) - misses.total()} of {len(results)}")
    for (fault, cause), count in misses.most_common():
        print(f"  {fault} read as {cause}: {count}")
    false_drops = [len(diagnosed(long_drive(seed, 60, 0, 5000))) for seed in seeds]
    print(f"drops in each healthy hour: {false_drops}")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
