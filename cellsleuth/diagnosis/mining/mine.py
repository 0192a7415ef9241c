"""Mines a constraint for each new name among the labels, and tests it on drops left out."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.diagnosis.chain import build_chain
from cellsleuth.diagnosis.mining.own_cause import MAX_OWN_CAUSES, Definition
from cellsleuth.diagnosis.mining.quantities import surroundings
from cellsleuth.diagnosis.mining.search import (
    CHANCE,
    Sample,
    best_constraint,
    by_chance,
    held_out,
    measured,
)
from cellsleuth.diagnosis.mining.terms import Constraint, in_words
from cellsleuth.diagnosis.profiles.learn import MIN_CASES, Labelled, learn
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.drive.log import Flags
from cellsleuth.errors import InputError

LEAST_SHARE = 0.7
"""Of P and of R."""

_OUTRANKED_COST = 0.25
_RARELY = 0.1


@dataclass(frozen=True)
class Mined:
    name: str
    drops: int
    others: int
    constraint: Constraint = ()
    """Empty if none was kept."""
    precision: float = 0
    """Like the recall, on drops that were left out of the search."""
    recall: float = 0

    def __str__(self) -> str:
        figures = f"P is {self.precision:.2f} and R is {self.recall:.2f}"
        if self.constraint:
            return (
                f"{self.name} is a new cause, from {self.drops} drops: {in_words(self.constraint)}."
                f" On drops left out of the search, {figures}."
            )
        if min(self.drops, self.others) < MIN_CASES:
            why = (
                f"a new cause needs {MIN_CASES} labelled drops, and {MIN_CASES} of other causes. "
                f"There are {self.drops} and {self.others}"
            )
        else:
            few = min(self.precision, self.recall) >= LEAST_SHARE
            why = (
                f"nothing separates its {self.drops} drops from the other {self.others}. "
                f"On drops left out of the search, {figures}, "
                + ("which so few can give by chance" if few else f"and each needs {LEAST_SHARE}")
            )
        return f"No constraint is kept for {self.name}: {why}."


def learn_with_new_causes(
    cases: Sequence[Labelled],
    start: Profile,
    progress: Callable[[Sequence[Cause]], Iterable[Cause]] = iter,
) -> tuple[Profile, list[Labelled], list[Mined]]:
    """Also gives the cases that were learned from: those of a name that failed are left out."""
    widened, mined = mine(cases, start)
    cases = [case for case in cases if case.cause in (*widened.by_name, UNDETERMINED)]
    try:
        return learn(cases, widened, progress), cases, mined
    except InputError as error:
        raise InputError(" ".join(map(str, [*mined, error]))) from None


def mine(cases: Sequence[Labelled], start: Profile) -> tuple[Profile, list[Mined]]:
    """The profile with the new causes in its order, and how each new name fared."""
    labels = np.array([case.cause for case in cases])
    names = [n for n in dict.fromkeys(labels.tolist()) if n not in (*start.by_name, UNDETERMINED)]
    if not names:
        return start, []
    if len(names) + len(start.own) > MAX_OWN_CAUSES:
        raise InputError(f"The labels have more than the limit of {MAX_OWN_CAUSES} new names.")
    values = measured([surroundings(case.scenario, case.drop) for case in cases])
    logs = [id(case.scenario) for case in cases]
    is_right = np.array([bool(_holding(case, start, case.cause)) for case in cases])
    profile, results = start, []
    for name in names:
        wanted = labels == name
        mined = Mined(name, int(wanted.sum()), int((~wanted).sum()))
        if min(mined.drops, mined.others) >= MIN_CASES:
            ours = (case for case in cases if case.cause == name)
            rivals = Counter(rival for case in ours for rival in _holding(case, start))
            usual = [rival for rival, count in rivals.items() if count > _RARELY * mined.drops]
            # A cause that does not hold on these drops can rank above, and so keep its own.
            outranked = is_right & ~np.isin(labels, usual)
            sample = Sample(values, wanted, np.where(outranked, _OUTRANKED_COST, 1))
            mined = _tested(mined, sample, held_out(sample, logs), outranked)
            if mined.constraint:
                profile = _placed(Definition(name, mined.constraint), rivals, profile)
        results.append(mined)
    return profile, results


def _holding(case: Labelled, profile: Profile, only: str | None = None) -> list[str]:
    chain = build_chain(case.scenario, case.drop, profile, twin=False)
    asked = (cause for cause in chain.causes if only in (None, cause.name))
    return [cause.name for cause in asked if chain.check(cause).status == "holds"]


def _placed(definition: Definition, rivals: Container[str], profile: Profile) -> Profile:
    """No higher than its drops need, so that it takes few from other causes."""
    widened = profile.with_own([definition])
    new, *others = widened.order
    # The last cause is what is left when nothing else holds.
    at = next((i for i, cause in enumerate(others) if cause.name in rivals), len(others) - 1)
    return replace(widened, order=(*others[:at], new, *others[at:]))


def _tested(mined: Mined, sample: Sample, held: Flags, outranked: Flags) -> Mined:
    hits, named = int((held & sample.wanted).sum()), int((held & ~outranked).sum())
    mined = replace(mined, precision=hits / max(named, 1), recall=hits / mined.drops)
    is_sound = min(mined.precision, mined.recall) >= LEAST_SHARE
    if is_sound and by_chance(held, sample.wanted) <= CHANCE:
        return replace(mined, constraint=best_constraint(sample))
    return mined
