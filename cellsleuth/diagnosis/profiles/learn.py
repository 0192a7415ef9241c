"""Learns a profile from labelled drops: each cause's limit, the order, and the likelihoods."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.causes.limits import Limit
from cellsleuth.diagnosis.chain import Chain, Check, build_chain
from cellsleuth.diagnosis.posterior import OUTCOMES, outcome
from cellsleuth.diagnosis.profiles import learner
from cellsleuth.diagnosis.profiles.profile import INTENT_CASES, Profile
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError

MIN_CASES = 5

_GRID = 160
_ROUNDS = 3


@dataclass(frozen=True)
class Labelled:
    scenario: Scenario
    drop: Drop
    cause: str


def learn(
    cases: Sequence[Labelled],
    start: Profile,
    progress: Callable[[Sequence[Cause]], Iterable[Cause]] = iter,
) -> Profile:
    """Adds the cases to what `start` has seen. Limits that an intent set are left alone."""
    cases = [case for case in cases if case.cause not in start.ignored]
    seen = Counter(start.cases) + Counter(case.cause for case in cases)
    if not cases or seen.total() < MIN_CASES or len(seen) < 2:
        raise InputError(
            f"Learning needs at least {MIN_CASES} labelled drops, of two or more causes. "
            f"There are {len(cases)}, of {len({case.cause for case in cases})}."
        )
    start = replace(start, precedence=with_edits(start, INTENT_CASES))
    labels = {case.cause for case in cases}
    tuned = [
        c
        for c in start.chain
        if c.learned_limit and c.name in labels and not start.limits.is_stated(c.learned_limit)
    ]
    chains = [build_chain(case.scenario, case.drop, start, twin=False) for case in cases]
    reach = {cause: [_reach(chain, cause, start) for chain in chains] for cause in progress(tuned)}
    profile = start
    # A limit is judged on the cases that reach its step, and the order on the limits.
    for _ in range(_ROUNDS):
        limits = dict(_fitted(cause, reach[cause], cases, start, profile) for cause in tuned)
        fitted = replace(profile, limits=start.limits.changed(limits))
        chains = [build_chain(case.scenario, case.drop, fitted, twin=False) for case in cases]
        checks = [[chain.check(cause) for cause in chain.causes] for chain in chains]
        selections = [
            c.as_case(own, case.cause) for c, own, case in zip(chains, checks, cases, strict=True)
        ]
        names = [cause.name for cause in start.order]
        counts = Counter(start.precedence) + learner.precedence(selections, names)
        order = tuple(start.by_name[name] for name in learner.likeliest_order(names, counts))
        settled, profile = order == profile.order, replace(fitted, order=order, precedence=counts)
        if settled:
            break
    outcomes = {
        cause: {k: list(v) for k, v in own.items()} for cause, own in start.outcomes.items()
    }
    for case, own in zip(cases, checks, strict=True):
        for check in own:
            if (index := outcome(check.result)) is not None:
                table = outcomes.setdefault(case.cause, {})
                table.setdefault(check.cause.name, [0] * len(OUTCOMES))[index] += 1
    return replace(profile, cases=seen, outcomes=outcomes)


def with_edits(start: Profile, lead: int) -> Counter[tuple[str, str]]:
    """Where the order is not the one that its own counts give, the operator has overruled them,
    by as many cases as `lead`."""
    counts, names = Counter(start.precedence), [cause.name for cause in start.order]
    learned = learner.likeliest_order(names, counts)
    for first, second in combinations(names, 2):
        if learned.index(first) > learned.index(second):
            counts[first, second] = lead + counts[second, first]
    return counts


def chain_steps(cases: Sequence[Labelled], profile: Profile) -> list[learner.Step]:
    """P and R after each step that any of the cases reaches."""
    chains = [
        (build_chain(case.scenario, case.drop, profile, twin=False), case.cause) for case in cases
    ]
    selections = [
        chain.as_case([chain.check(cause) for cause in chain.causes], cause)
        for chain, cause in chains
        if cause != UNDETERMINED
    ]
    if not selections:
        return []
    offered = {name for selection in selections for name in selection.candidates}
    return learner.steps(selections, [c.name for c in profile.chain if c.name in offered])


@cache
def _limits(limit: Limit, prior: float) -> tuple[float, ...]:
    """The limits to choose from, from loose to strict, in round figures and with the prior."""
    assert limit.learned
    ends = loose, strict = limit.learned
    wide = min(ends) > 0 and max(ends) > 20 * min(ends)
    values = np.geomspace(*ends, _GRID) if wide else np.linspace(*ends, _GRID)
    rounded = {
        float(f"{value:.2g}") if wide else round(value, 1 if np.ptp(ends) > 2 else 2)
        for value in values.tolist()
    }
    return tuple(sorted(rounded | {prior}, reverse=loose > strict))


def _reach(chain: Chain, cause: Cause, start: Profile) -> int | None:
    """Under how many of the limits the cause holds. None if the case says nothing of them."""
    assert cause.learned_limit
    name = cause.learned_limit.name
    limits = _limits(cause.learned_limit, start.limits.values[name])

    def status(limit: float) -> str:
        # As if stated, so that the limit is judged on its own and not on the good samples.
        stated = replace(chain, limits=chain.limits.stating({name: limit})).check(cause)
        return Check(cause, chain.traced(cause, stated.result)).status

    loosest = status(limits[0]) if chain.label(cause) else "unknown"
    if loosest != "holds":
        return None if loosest == "unknown" else 0
    return bisect_left(limits, True, key=lambda limit: status(limit) != "holds")


def _fitted(
    cause: Cause,
    reach: list[int | None],
    cases: Sequence[Labelled],
    start: Profile,
    profile: Profile,
) -> tuple[str, float]:
    assert cause.learned_limit
    name, prior = cause.learned_limit.name, start.limits.values[cause.learned_limit.name]
    limits = _limits(cause.learned_limit, prior)
    above = {rival.name for rival in profile.order[: profile.order.index(cause)]}
    known = [(case.cause, r) for case, r in zip(cases, reach, strict=True) if r is not None]
    must = [r for label, r in known if label == cause.name]
    must_not = [r for label, r in known if label != cause.name and label not in above]
    # The earlier cases are not kept, so they speak for the limit that they gave.
    earlier = start.cases.get(cause.name, 0)
    must += [limits.index(prior) + 1] * earlier
    must_not += [limits.index(prior)] * earlier
    return name, limits[learner.likeliest_limit(len(limits), limits.index(prior), must, must_not)]
