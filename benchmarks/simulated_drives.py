"""Scores the rules on simulated drives that are written to files and read back.

Usage: python benchmarks/simulated_drives.py FIRST_SEED DRIVES [--dirty] [--highway] [--minutes N]
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cellsleuth
from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.log import clock
from cellsleuth.simulate.block import HIGHWAY, TOWN
from cellsleuth.simulate.drives import SimulatedDrive, long_drive
from cellsleuth.simulate.write import drive_tables

SURE = 0.9
NO_DROP = "no drop"
CELLS = 5000


@dataclass(frozen=True)
class Outcome:
    """What became of one faulty block."""

    faults: tuple[str, ...]
    cause: str
    """Of the block's longest drop."""
    right: bool
    sure: bool


def diagnosed(drive: SimulatedDrive) -> tuple[Verdict, ...]:
    """With the target that the log itself gives."""
    with TemporaryDirectory() as folder:
        paths = {}
        for role, text in drive_tables(drive).items():
            paths[role] = Path(folder, f"{role}.csv")
            paths[role].write_text(text, encoding="utf-8")
        scenario = cellsleuth.load(
            paths["log"], cells=paths.get("cells"), config=paths.get("config")
        )
    return cellsleuth.diagnose(scenario, mode="rules").drops


def outcomes(drive: SimulatedDrive) -> list[Outcome]:
    """Of two faults in one block, either is right."""
    verdicts, found = diagnosed(drive), []
    for block in drive.faults:
        start, end = clock(block.start_s), clock(block.end_s)
        inside = [v for v in verdicts if v.drop.end >= start and v.drop.start <= end]
        if not inside:
            found.append(Outcome(block.causes, NO_DROP, right=False, sure=False))
            continue
        verdict = max(inside, key=lambda v: v.drop.seconds)
        accepted = set(block.causes)
        if "low_prb" in accepted and "prb" not in drive.scenario.recorded:
            # Without PRBs, this verdict stands for load or traffic.
            accepted.add("insufficient_traffic")
        found.append(Outcome(block.causes, verdict.cause, verdict.cause in accepted, sure(verdict)))
    return found


def sure(verdict: Verdict) -> bool:
    if verdict.cause == UNDETERMINED or verdict.belief is None:
        return False
    return (verdict.belief.confidence or 0) >= SURE


def main(arguments: Namespace) -> None:
    def driven(seed: int, faults: int) -> SimulatedDrive:
        region = HIGHWAY if arguments.highway else TOWN
        return long_drive(seed, arguments.minutes, faults, CELLS, region, arguments.dirty)

    seeds = range(arguments.first_seed, arguments.first_seed + arguments.drives)
    results = [one for seed in seeds for one in outcomes(driven(seed, arguments.minutes // 2))]
    misses = [one for one in results if not one.right]
    unnamed = Counter(one.cause for one in misses if one.cause in (UNDETERMINED, NO_DROP))
    confident = [one.right for one in results if one.sure]
    print(f"faulty blocks: {len(results)}, {sum(len(one.faults) > 1 for one in results)} with two")
    print(f"named: {len(results) - len(misses)}")
    print(f"named wrongly: {len(misses) - unnamed.total()}")
    print(f"undetermined: {unnamed[UNDETERMINED]}")
    print(f"no drop found: {unnamed[NO_DROP]}")
    print(f"right when at least {SURE:.0%} sure: {sum(confident)} of {len(confident)}")
    for (faults, cause), count in Counter((one.faults, one.cause) for one in misses).most_common():
        print(f"  {' with '.join(faults)} read as {cause}: {count}")
    false = [verdict for seed in seeds for verdict in diagnosed(driven(seed, 0))]
    print(f"drops in {len(seeds)} healthy drives: {len(false)}, {sum(map(sure, false))} sure")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("drives", type=int)
    parser.add_argument("--minutes", type=int, default=60, help="a drive has a fault every two")
    parser.add_argument("--dirty", action="store_true")
    parser.add_argument("--highway", action="store_true")
    main(parser.parse_args())
