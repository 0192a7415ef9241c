"""Fits the weights of a verdict's confidence, and scores them on logs that they were not fitted to.

Usage: python -m benchmarks.confidence DATA, the folder that holds windows/ and ns3/
"""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import cellsleuth
from benchmarks.learning import calibration_error
from benchmarks.twin import CAUSES as NS3_CAUSES
from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.diagnosis.chain import build_chain
from cellsleuth.diagnosis.confidence import Signs
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.log import Floats, clock
from cellsleuth.drive.scenario import Scenario
from cellsleuth.simulate.block import HIGHWAY, TOWN
from cellsleuth.simulate.drives import long_drive

FOLDS = 6
SURE = 0.9
SHARES = {"real logs": 0.6, "ns-3": 0.2, "simulated": 0.2}
"""Of the fit's whole weight, whatever the number of verdicts."""
LABELS = {
    "weak_coverage": (1, 2, 9, 21, 22),
    "interference": (4, 6, 16),
    "handover": (3, 5, 10, 11, 12, 13, 19),
    "lost_5g": (17,),
    "fewer_carriers": (20,),
    "load_or_traffic": (8, 14, 15),
    "connection_loss": (18,),
}
"""For each label of a real log's window, the numbers of the causes that it stands for."""

# A few hundred verdicts cannot settle each weight, so each is drawn toward 1.
_PRIOR_WEIGHT, _PRIOR_STRENGTH = 1, 0.002
_LEAST_WEIGHT = 0.4


@dataclass(frozen=True)
class Judged:
    source: str
    log: str
    signs: Signs
    right: bool


type Truth = Callable[[Verdict], bool | None]
"""None for a drop that has no label."""


def judged(source: str, log: str, scenario: Scenario, truth: Truth) -> Iterator[Judged]:
    for verdict in cellsleuth.diagnose(scenario, mode="rules").drops:
        if (
            verdict.belief
            and verdict.cause != UNDETERMINED
            and (right := truth(verdict)) is not None
        ):
            chain = build_chain(scenario, verdict.drop, default_profile())
            doubts = chain.doubts(verdict.checks, verdict.belief.posteriors[-1])
            yield Judged(source, log, doubts, right)


def real_logs(folder: Path) -> Iterator[Judged]:
    for window in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        start, end = (datetime.fromisoformat(window[key]) for key in ("start", "end"))
        numbers = [number for label in window["accept"] for number in LABELS.get(label, ())]
        log = cellsleuth.load(folder / "logs" / window["log"], threshold_mbps=window["target_mbps"])
        yield from judged("real logs", window["log"], log, _labelled([(start, end, numbers)]))


def ns3_drives(folder: Path) -> Iterator[Judged]:
    for path in sorted(folder.glob("*/truth.json")):
        truth, case = json.loads(path.read_text()), path.parent
        drive, cells, config = (case / f"{name}.csv" for name in ("log", "cells", "config"))
        log = cellsleuth.load(
            drive, cells=cells, config=config, threshold_mbps=truth["target_mbps"]
        )
        names = NS3_CAUSES.get(truth["fault"], (truth["fault"],))
        numbers = [BY_NAME[name].number for name in names if name in BY_NAME]
        whole = datetime.min, datetime.max, numbers
        yield from judged("ns-3", case.name.partition("-")[0], log, _labelled([whole]))


def simulated_drives() -> Iterator[Judged]:
    for seed in range(7000, 7012):
        drive = long_drive(seed, 20, 20, 100, (TOWN, TOWN, HIGHWAY)[seed % 3], seed % 4 > 0)
        spans = []
        for block in drive.faults:
            names = set(block.causes)
            if "low_prb" in names and "prb" not in drive.scenario.recorded:
                names.add("insufficient_traffic")
            numbers = [BY_NAME[name].number for name in names]
            spans.append((clock(block.start_s), clock(block.end_s), numbers))
        yield from judged("simulated", str(seed), drive.scenario, _labelled(spans))


def _labelled(spans: list[tuple[datetime, datetime, list[int]]]) -> Truth:
    def truth(verdict: Verdict) -> bool | None:
        drop = verdict.drop
        for start, end, numbers in spans:
            shared = min(end, drop.end) - max(start, drop.start)
            if 2 * shared >= min(end - start, drop.end - drop.start):
                return BY_NAME[verdict.cause].number in numbers
        return None

    return truth


def fitted(verdicts: list[Judged]) -> Floats:
    """The log odds, then the weights. Each has a floor, so that every doubt counts."""
    sources = [verdict.source for verdict in verdicts]
    shares = np.array([SHARES[source] / sources.count(source) for source in sources])
    sign = np.array([1 if verdict.right else -1 for verdict in verdicts])

    def loss(weights: Floats) -> float:
        misfit = -shares @ log_expit(sign * log_odds(verdicts, weights))
        return float(misfit + _PRIOR_STRENGTH * np.sum((weights[1:] - _PRIOR_WEIGHT) ** 2))

    start = np.ones(len(Signs._fields) + 1)
    return np.asarray(minimize(loss, start, bounds=[(_LEAST_WEIGHT, None)] * start.size).x)


def log_odds(verdicts: list[Judged], weights: Floats) -> Floats:
    return np.asarray(weights[0] - np.array([verdict.signs for verdict in verdicts]) @ weights[1:])


def main(data: Path) -> None:
    verdicts = [*real_logs(data / "windows"), *ns3_drives(data / "ns3"), *simulated_drives()]
    logs = sorted({verdict.log for verdict in verdicts})
    scores: dict[str, list[tuple[bool, float]]] = {source: [] for source in SHARES}
    for fold in range(FOLDS):
        held_out = [v for v in verdicts if v.log in logs[fold::FOLDS]]
        weights = fitted([v for v in verdicts if v.log not in logs[fold::FOLDS]])
        for verdict, chance in zip(held_out, expit(log_odds(held_out, weights)), strict=True):
            scores[verdict.source].append((verdict.right, chance))
    for source, own in scores.items():
        sure, unsure = ([r for r, chance in own if (chance >= SURE) == side] for side in (1, 0))
        print(
            f"{source}: right on {sum(sure)} of {len(sure)} sure verdicts, and on {sum(unsure)} of "
            f"{len(unsure)} others; calibration error {calibration_error(own):.3f}"
        )
    odds, *weights_of_signs = fitted(verdicts).round(2).tolist()
    print(f"log odds {odds}, {Signs(*weights_of_signs)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
