"""Whether mining finds made-up causes and nothing in shuffled labels, and how long it takes.

Usage: python -m benchmarks.mining [RUNS] [dirty]
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, cycle, islice
from random import Random
from time import process_time

from benchmarks.learning import scored
from benchmarks.own_causes import KINDS, planted
from cellsleuth.diagnosis.mining.mine import learn_with_new_causes, mine
from cellsleuth.diagnosis.profiles.learn import Labelled
from cellsleuth.diagnosis.profiles.profile import default_profile, prior_profile
from cellsleuth.simulate.faults import FAULTS

EACH, FRESH = 8, 40
_FAULTS_A_DRIVE = 4


def labelled(names: Sequence[str], each: int, seed: int, dirty: bool = False) -> list[Labelled]:
    """So many drops of each made-up cause, and the ordinary drops of the same drives."""
    faults, seeds, cases = cycle(FAULTS), count(seed), []
    for name in names:
        own: list[Labelled] = []
        while len(own) < each:
            found = planted(name, list(islice(faults, _FAULTS_A_DRIVE)), next(seeds), dirty)
            own += [case for case in found if case.cause == name]
            cases += [case for case in found if case.cause != name]
        cases += own[:each]
    return cases


def shuffled_runs_with_a_constraint(cases: Sequence[Labelled], runs: int) -> int:
    kept = 0
    for run in range(runs):
        labels = Random(run).sample([case.cause for case in cases], len(cases))
        mixed = [replace(case, cause=label) for case, label in zip(cases, labels, strict=True)]
        kept += bool(mine(mixed, prior_profile())[0].own)
    return kept


def made_up(run: int, dirty: bool) -> None:
    names = [kind[(run + run // 2 * at) % len(kind)].__name__ for at, kind in enumerate(KINDS)]
    seen = labelled(names, EACH, 1000 * run, dirty)
    profile, _, mined = learn_with_new_causes(seen, default_profile())
    print(*mined, sep="\n")
    fresh = labelled(names, FRESH, 1000 * run + 100, dirty)
    right = Counter(c.cause for c, (ok, _) in zip(fresh, scored(fresh, profile), strict=True) if ok)
    ordinary = [case for case in fresh if case.cause not in names]
    before = sum(ok for ok, _ in scored(ordinary, default_profile()))
    print(", ".join(f"{name} {right[name]} of {FRESH}" for name in names), end="; ")
    print(f"ordinary {sum(right[n] for n in FAULTS)} of {len(ordinary)}, and {before} before\n")


def main(runs: int, dirty: bool) -> None:
    for run in range(runs):
        made_up(run, dirty)
    names = [kind[0].__name__ for kind in KINDS]
    kept = shuffled_runs_with_a_constraint(labelled(names, EACH, 0, dirty), 20)
    print(f"shuffled labels: a constraint is kept in {kept} of 20 runs")
    timed(names, dirty)


def timed(names: Sequence[str], dirty: bool) -> None:
    """In CPU time. Ranking and limits come on top of the mining."""
    many = Random(0).sample(labelled(names, 200, 50_000, dirty), 1000)
    started_s = process_time()
    mine(many, prior_profile())
    mined_s = process_time()
    learn_with_new_causes(many, prior_profile())
    print(f"1,000 drops: {mined_s - started_s:.1f} s, or {process_time() - mined_s:.1f} s in all")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4, "dirty" in sys.argv)
