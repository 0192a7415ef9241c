"""Measures how drops recur on real roads, and scores `compare` on pairs with a known outcome."""

import argparse
from collections import Counter
from itertools import combinations
from pathlib import Path

import cellsleuth
from benchmarks.ns3.pairs import Pair
from cellsleuth.campaign.recurrence import LOAD

RIGHT = {"mended": {"fixed"}, "still_faulty": {"still_there"}, "sound_twice": set()}
LEAST_SHARED_KM = 2


def score_pairs(listing: Path) -> None:
    """A pair is right if all its spots have the right status. A sound one must have none."""
    right, total = Counter[str](), Counter[str]()
    # Cases of one seed may share their sound network.
    pairs = {
        (pair.before.read_bytes(), pair.after.read_bytes()): pair
        for pair in map(Pair.model_validate_json, listing.read_text().splitlines())
    }
    for pair in pairs.values():
        found = cellsleuth.compare(
            [pair.before], [pair.after], threshold_mbps=pair.target_mbps, mode="rules"
        )
        statuses = {each.status for each in found.places}
        is_right = statuses == RIGHT[pair.kind] and (pair.kind == "mended" or not found.differs)
        right[pair.kind] += is_right
        total[pair.kind] += 1
        if not is_right:
            print(f"{pair.case}, {pair.kind}: {statuses}, {pair.before_s} to {pair.after_s} s")
    for kind in total:
        print(f"{kind}: {right[kind]} of {total[kind]}")


def measure_repeats(logs: list[Path], target_mbps: float) -> None:
    """For drives of one network in which nothing is known to have changed."""
    scenarios = [cellsleuth.load(log, threshold_mbps=target_mbps) for log in logs]
    failed, passes = Counter[str](), Counter[str]()
    for hit in cellsleuth.diagnose_campaign(scenarios, mode="rules").hits:
        if hit.verdict.belief and (seen := hit.verdict.belief.recurrence):
            kind = "load" if hit.verdict.cause in LOAD else "another cause"
            failed[kind] += seen.failed - 1
            passes[kind] += seen.passes - 1
    for kind in passes:
        print(f"After a drop with {kind}, {failed[kind]} of {passes[kind]} other passes failed")
    calls = Counter[str]()
    for before, after in combinations(scenarios, 2):
        found = cellsleuth.compare([before], [after], mode="rules")
        changed = [each for each in found.places if each.status in ("fixed", "new")]
        calls.update(f"Spots fixed or new, within noise: {each.within_noise}" for each in changed)
        if found.shared_road and found.shared_road.km >= LEAST_SHARED_KM:
            figures = found.shared_road.differences.values()
            calls.update(f"Shared road's figures, within noise: {f.within_noise}" for f in figures)
    for call, count in sorted(calls.items()):
        print(f"{call}: {count}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.campaign", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    pairs = commands.add_parser("pairs", help="score the output of `benchmarks.ns3 pairs`")
    pairs.add_argument("listing", type=Path)
    repeats = commands.add_parser("repeats", help="drives that share roads")
    repeats.add_argument("logs", type=Path, nargs="+")
    repeats.add_argument("--threshold", type=float, required=True)
    options = parser.parse_args()
    if options.command == "pairs":
        score_pairs(options.listing)
    else:
        measure_repeats(options.logs, options.threshold)


if __name__ == "__main__":
    main()
