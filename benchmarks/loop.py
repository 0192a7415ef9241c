"""How much of what a wrong order costs is won back by changing, driving again and learning.

Usage: python -m benchmarks.loop [ROUNDS] [advice|settings|plan]

The plan's changes are made. Where a fix is no setting, the engineer follows its `advice`, which
removes the fault if the verdict was right; or tries other `settings`, the first of `other_changes`;
or keeps to the `plan` alone.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from benchmarks.learning import errors, scored
from cellsleuth.campaign.compare.comparison import compare
from cellsleuth.campaign.compare.record import comparison_record
from cellsleuth.diagnosis.profiles.learn import Labelled
from cellsleuth.diagnosis.profiles.loop import Intervention, observed, updated
from cellsleuth.diagnosis.profiles.profile import Profile, default_profile
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.diagnosis.scenarios import by_rules, diagnose_scenario
from cellsleuth.drive.drops import find_drops
from cellsleuth.eval.revisits import revisited
from cellsleuth.simulate.drives import SimulatedDrive, drive
from cellsleuth.simulate.faults import FAULTS

FAULTS_A_ROUND = 4
_FRESH = 5 * len(FAULTS)


def fresh_cases(count: int) -> list[Labelled]:
    cases = []
    for seed, fault in enumerate(islice(cycle(FAULTS), count), start=10_000):
        scenario = drive([fault], seed).scenario
        if drops := find_drops(scenario):
            cases.append(Labelled(scenario, max(drops, key=lambda drop: drop.seconds), fault))
    return cases


def one_round(profile: Profile, faults: Sequence[str], seed: int, acts: str) -> Profile:
    """The learner sees the comparison and the changes, and never the faults."""
    first = drive(faults, seed)
    before = diagnose_scenario(first.scenario, by_rules, profile)
    changes = list(before.plan.changes)
    advised = [v for v in before.drops if v.fix and not v.fix.change]
    if acts == "advice":
        others = [Intervention(verdict.cause, verdict.drop.pci) for verdict in advised]
        again = drive(faults, seed, changes=changes, repaired=_repaired(first, advised))
    else:
        tried = [v.other_changes for v in advised if v.other_changes and acts == "settings"]
        changes += [next(iter(other.values())) for other in tried]
        others, again = [], drive(faults, seed, changes=changes)
    after = diagnose_scenario(again.scenario, by_rules, profile)
    places = revisited(comparison_record(compare([before], [after])))
    return updated(profile, observed(places, [*changes, *others], profile))


def _repaired(simulated: SimulatedDrive, advised: Sequence[Verdict]) -> list[int]:
    """The blocks in which the advice fits the fault."""
    time_s = simulated.scenario.log.time_s
    return [
        number
        for number, block in enumerate(simulated.faults)
        for verdict in advised
        if block.start_s <= time_s[verdict.drop.rows[0]] <= block.end_s
        and verdict.cause == block.causes[0]
    ]


def looped(start: Profile, rounds: int, acts: str) -> Profile:
    faults = cycle(FAULTS)
    for seed in range(rounds):
        start = one_round(start, list(islice(faults, FAULTS_A_ROUND)), seed, acts)
    return start


def main(rounds: int, acts: str) -> None:
    right, fresh = default_profile(), fresh_cases(_FRESH)
    orders = {
        "reversed": right.order[::-1],
        "shuffled": tuple(Random(0).sample(right.order, len(right.order))),
    }
    least = errors(scored(fresh, right))
    for name, order in orders.items():
        wrong = replace(right, order=order)
        learned = looped(wrong, rounds, acts)
        before, after = errors(scored(fresh, wrong)), errors(scores := scored(fresh, learned))
        missed = {case.cause for case, (hit, _) in zip(fresh, scores, strict=True) if not hit}
        print(
            f"{name}: {before} errors in {len(fresh)}, then {after}, against {least} in the right "
            f"order: {(before - after) / (before - least):.0%} won back. Still missed: "
            + (", ".join(sorted(missed)) or "none")
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50, sys.argv[2] if sys.argv[2:] else "advice")
