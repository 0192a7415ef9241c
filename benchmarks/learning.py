"""How well learned profiles do on cases that they did not learn from.

Usage: python benchmarks/learning.py [QUESTIONS TARGETS]
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from cellsleuth import load
from cellsleuth.diagnosis.chain import build_chain
from cellsleuth.diagnosis.profiles.learn import Labelled, learn
from cellsleuth.diagnosis.profiles.profile import Profile, default_profile, prior_profile
from cellsleuth.diagnosis.rules import decide
from cellsleuth.drive.drops import find_drops
from cellsleuth.eval.labelled import read_labelled
from cellsleuth.simulate.block import HIGHWAY
from cellsleuth.simulate.drives import drive
from cellsleuth.simulate.faults import FAULTS

FOLDS = 6

Scores = list[tuple[bool, float]]
"""For each case, whether the verdict is right, and its confidence."""


def scored(cases: Sequence[Labelled], profile: Profile) -> Scores:
    verdicts = [decide(build_chain(c.scenario, c.drop, profile), {}, lambda _: None) for c in cases]
    return [
        (verdict.cause == case.cause, (verdict.belief and verdict.belief.confidence) or 0)
        for verdict, case in zip(verdicts, cases, strict=True)
    ]


def errors(scores: Scores) -> int:
    return sum(not right for right, _ in scores)


def calibration_error(scores: Scores) -> float:
    """Expected calibration error, in ten bins of equal width."""
    right, confidence = np.array(scores).T
    bins = np.minimum(10 * confidence, 9).astype(int)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(scores))


def cross_validated(
    cases: Sequence[Labelled], start: Profile, per_cause: int | None = None
) -> Scores:
    """Questions that start at one time share a stretch of road, and so a fold."""
    segments = sorted({case.scenario.log.time_s[0] for case in cases})
    folds = [segments.index(case.scenario.log.time_s[0]) % FOLDS for case in cases]
    scores = []
    for fold in range(FOLDS):
        by_cause = defaultdict(list)
        for case in (case for case, own in zip(cases, folds, strict=True) if own != fold):
            by_cause[case.cause].append(case)
        random = Random(fold)
        seen = [c for own in by_cause.values() for c in random.sample(own, per_cause or len(own))]
        unseen = [case for case, own in zip(cases, folds, strict=True) if own == fold]
        scores += scored(unseen, learn(seen, start))
    return scores


def highway_cases(first_seed: int, count: int) -> list[Labelled]:
    cases = []
    for seed in range(first_seed, first_seed + count):
        fault = list(FAULTS)[seed % len(FAULTS)]
        scenario = drive([fault], seed, region=HIGHWAY).scenario
        if drops := find_drops(scenario):
            cases.append(Labelled(scenario, max(drops, key=lambda drop: drop.seconds), fault))
    return cases


def show(name: str, scores: Scores) -> None:
    error = calibration_error(scores)
    print(f"{name}: {errors(scores)} errors in {len(scores)}, calibration error {error:.3f}")


def main(files: list[Path]) -> None:
    unseen = highway_cases(5000, 220)
    show("highway, shipped profile", scored(unseen, default_profile()))
    show("highway, 100 cases", scored(unseen, learn(highway_cases(0, 100), prior_profile())))
    if files:
        cases, _ = read_labelled(files[0], files[1], load)
        prior = prior_profile()
        show("questions, shipped profile", scored(cases, default_profile()))
        show("questions, cross-validated", cross_validated(cases, prior))
        show("questions, five cases a cause", cross_validated(cases, prior, 5))
        # The prior was chosen with these questions in view, so also start from one that is wrong.
        backwards = Profile(prior.order[::-1], prior.limits)
        show("from the reversed order, cross-validated", cross_validated(cases, backwards))
        show("from the reversed order, five cases a cause", cross_validated(cases, backwards, 5))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
