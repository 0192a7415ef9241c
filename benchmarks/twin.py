"""Scores the verdicts, the plan and the what-if on drives whose fault and second drives are known.

Each case is a folder with log.csv, cells.csv, config.csv and truth.json, named SEED-FAULT.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import cellsleuth
from cellsleuth.radio.changes import Change

SURE = 0.9
MENDED_SHARE = 0.75
CAUSES = {
    "overshooting": ("overshooting", "overlapping_coverage"),
    "late_handover": ("handover_threshold_high",),
    "ping_pong": ("handover_threshold_low", "frequent_handovers"),
    "cell_load": ("low_prb",),
    "source_throttle": ("insufficient_traffic",),
    "coverage_hole": ("weak_coverage",),
}
"""Any other fault has the name of its cause."""


def outcomes(folder: Path) -> Iterator[tuple[str, bool]]:
    """Each thing that is scored in a case, and whether it came out right."""
    truth = json.loads((folder / "truth.json").read_text())
    scenario = cellsleuth.load(
        folder / "log.csv",
        cells=folder / "cells.csv",
        config=folder / "config.csv",
        threshold_mbps=truth["target_mbps"],
    )
    diagnosis = cellsleuth.diagnose(scenario, mode="rules")
    right, seconds = CAUSES.get(truth["fault"], (truth["fault"],)), Counter[str]()
    for verdict in diagnosis.drops:
        seconds[verdict.cause] += round(verdict.drop.seconds)
        if verdict.belief and (verdict.belief.confidence or 0) >= SURE:
            yield "Verdicts at least 90% sure that name the fault", verdict.cause in right
    if truth["fault"] != "none":
        costliest = max(seconds, key=seconds.__getitem__, default=None)
        yield "Faults that are the cause with the most seconds", costliest in right
    changed = {change.pci for change in diagnosis.plan.changes}
    if truth["undo"]:
        faulty = {change["pci"] for change in truth["undo"]}
        yield "Plans that change a faulty cell and no other", bool(changed) and changed <= faulty
    else:
        advised = any(verdict.fix and verdict.fix.change for verdict in diagnosis.drops)
        yield "Networks with no faulty setting that get no change", not (changed or advised)

    # A change fails if it leaves over a quarter of the time that the fault cost.
    most_s = truth["low_s"] - MENDED_SHARE * (truth["low_s"] - truth["twin_low_s"])
    for tried in truth["tried"]:
        changes = [str(Change(**change)) for change in tried["changes"]]
        changed_scenario = reduce(cellsleuth.what_if, changes, scenario)
        prediction = cellsleuth.diagnose(changed_scenario, mode="rules").what_if
        after_s = prediction.seconds_after if prediction else None
        near = after_s is not None and abs(after_s - tried["low_s"]) <= 1
        yield "What-ifs within 1 s of the second drive", near
        if tried["low_s"] > most_s:
            yield (
                "Failed changes that the what-if foresees",
                after_s is not None and after_s > most_s,
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.twin", description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that holds the cases")
    folders = sorted(path.parent for path in parser.parse_args().cases.glob("*/truth.json"))
    seeds = {folder: int(folder.name.partition("-")[0]) for folder in folders}
    every_other = sorted(set(seeds.values()))[::2]
    scores: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for folder in folders:
        half = "first half" if seeds[folder] in every_other else "second half"
        for figure, right in outcomes(folder):
            scores[figure]["all"].append(right)
            scores[figure][half].append(right)
            if not right:
                print(f"Missed in {folder.name}: {figure}")
    for figure, parts in sorted(scores.items()):
        shares = (f"{part} {sum(flags)} of {len(flags)}" for part, flags in sorted(parts.items()))
        print(f"{figure}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
