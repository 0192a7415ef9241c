"""Searches a table of drops by quantities for the constraint that sets some of the drops apart."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import comb, floor, log10

import numpy as np
from numpy.typing import NDArray

from cellsleuth.diagnosis.mining.quantities import QUANTITIES, Quantity, Surroundings
from cellsleuth.diagnosis.mining.terms import Constraint, Term
from cellsleuth.drive.log import Flags, Floats, Rows, typical

MINED = tuple(q for q in QUANTITIES.values() if q.near_miss or q.sureness)
CHANCE = 0.002
"""A constraint whose hits chance gives more often than this is not kept."""

_COLUMNS = {quantity.name: column for column, quantity in enumerate(MINED)}
_SHARES = np.array([0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1])
"""The shares of the wanted drops that a term's limit is tried at."""
_FIRST_TERMS = 100
_OFF_CAP = 0.05
_FOLDS = 8
_LOGS_FOR_FOLDS = 4
_WITNESSES = 10
"""A quantity that hardly any other drop has tells the logs' formats apart, and not the causes."""
# A second term must raise F1 by this much, and by what this many more drops would.
_SECOND_GAIN, _SECOND_DROPS = 0.03, 1.25
# Between terms that separate about equally well, the one with the wider margin wins.
_MARGIN_WORTH, _MARGIN_DROPS = 0.02, 0.9


@dataclass(frozen=True)
class Sample:
    """Drops, of which some are wanted. Each of the others has a cost, if a constraint holds."""

    values: Floats
    """A row for each drop, and a column for each quantity of MINED."""
    wanted: Flags
    cost: Floats

    def take(self, rows: Flags) -> Sample:
        return Sample(self.values[rows], self.wanted[rows], self.cost[rows])

    def holds(self, constraint: Constraint) -> Flags:
        held = np.ones(self.wanted.size, dtype=bool)
        for term in constraint:
            held &= term.holds(self.values[:, _COLUMNS[term.name]])
        return held


def measured(drops: Sequence[Surroundings]) -> Floats:
    return np.array([[quantity.of(around) for quantity in MINED] for around in drops])


def best_constraint(sample: Sample) -> Constraint:
    """By F1, the harmonic mean of P and R. Empty if no term is on offer."""
    offered = [each for column in range(len(MINED)) for each in _offered(sample, column)]
    if not offered:
        return ()
    terms, margins = [term for term, _ in offered], np.array([margin for _, margin in offered])
    held = np.array([term.holds(sample.values[:, _COLUMNS[term.name]]) for term in terms])
    ours, others = (held[:, rows].astype(np.float32) for rows in (sample.wanted, ~sample.wanted))
    count, costly = ours.shape[1], others * sample.cost[~sample.wanted].astype(np.float32)
    worth = max(_MARGIN_WORTH, _MARGIN_DROPS / (2 * count))

    def f1(hits: NDArray[np.floating], misses: NDArray[np.floating]) -> Floats:
        return np.asarray(2 * hits / (hits + misses + count))

    alone = f1(ours.sum(axis=1), costly.sum(axis=1)) + worth * margins
    # A first term is of use as far as it keeps the wanted drops, since a second only removes.
    firsts = np.argsort(-alone * ours.mean(axis=1) ** 2, kind="stable")[:_FIRST_TERMS]
    paired = f1(ours[firsts] @ ours.T, costly[firsts] @ others.T)
    paired += worth * (margins[firsts, None] + margins) / 2
    if paired.max() < alone.max() + max(_SECOND_GAIN, _SECOND_DROPS / count):
        return _as_cap(terms[alone.argmax()], terms, sample)
    first, second = np.unravel_index(paired.argmax(), paired.shape)
    one = _widened(terms[firsts[first]], terms[second], sample)
    return one, _widened(terms[second], one, sample)


def _as_cap(term: Term, offered: Sequence[Term], sample: Sample) -> Constraint:
    """A slow server gives a flat rate too. So where the drops share a level, it is named."""
    cap = next((each for each in offered if each.name == "cap_mbps"), None)
    if term.name != "spread_percent" or cap is None:
        return (term,)
    capped = sample.holds((cap,))
    if (sample.holds((term,)) & sample.wanted & ~capped).mean() > _OFF_CAP * sample.wanted.mean():
        return (term,)
    return (cap, _widened(term, cap, sample)) if (capped & ~sample.wanted).any() else (cap,)


def held_out(sample: Sample, logs: Sequence[Hashable]) -> Flags:
    """For each drop, whether the constraint holds that a search without that drop finds."""
    folds = _folds(sample.wanted, logs)
    held = np.zeros_like(sample.wanted)
    for out in (folds == fold for fold in np.unique(folds)):
        if constraint := best_constraint(sample.take(~out)):
            held[out] = sample.take(out).holds(constraint)
    return held


def by_chance(held: Flags, wanted: Flags) -> float:
    """Fisher's exact test: that as many drops, drawn blindly, have this many wanted ones."""
    drawn, ours, others = int(held.sum()), int(wanted.sum()), int((~wanted).sum())
    hits = range(int((held & wanted).sum()), min(drawn, ours) + 1)
    return sum(comb(ours, k) * comb(others, drawn - k) for k in hits) / comb(ours + others, drawn)


def _folds(wanted: Flags, logs: Sequence[Hashable]) -> Rows:
    """A log's drops are alike in many ways, so whole logs are left out where there are enough."""
    ours = dict.fromkeys(log for log, own in zip(logs, wanted, strict=True) if own)
    groups = logs if len(ours) >= _LOGS_FOR_FOLDS else range(len(logs))
    dealt = dict.fromkeys(groups[row] for row in np.argsort(~wanted, kind="stable").tolist())
    count = min(_FOLDS, len({groups[row] for row in np.flatnonzero(wanted).tolist()}))
    fold = {group: number % count for number, group in enumerate(dealt)}
    return np.array([fold[group] for group in groups])


def _offered(sample: Sample, column: int) -> Iterator[tuple[Term, float]]:
    """A quantity's terms, each with its margin from 0 to 1."""
    quantity, values = MINED[column], sample.values[:, column]
    ours, others = values[sample.wanted], values[~sample.wanted]
    others, count = others[~np.isnan(others)], ours.size
    if others.size < min(_WITNESSES, (values.size - count) / 2):
        return
    ours = ours[np.isfinite(ours)]
    if quantity.sureness and ours.size:
        yield _equal(quantity, ours), quantity.sureness
    if quantity.near_miss:
        places = sorted({int(n) - 1 for n in np.ceil(_SHARES * count) if n <= ours.size})
        for relation in "<>":
            sign = 1 if relation == "<" else -1
            limits = _limits(np.sort(sign * ours), _signed(others, sign), places, quantity)
            for limit, margin in limits.items():
                yield Term(quantity.name, relation, sign * limit + 0.0), margin


def _equal(quantity: Quantity, ours: Floats) -> Term:
    alike = np.abs(ours[:, None] - ours) <= quantity.tolerance * np.abs(ours)
    value = typical(ours[alike[:, alike.sum(axis=0).argmax()]])
    slack = quantity.tolerance * abs(value) / 5
    return Term(quantity.name, "=", _roundest(value, slack) if slack else value)


def _signed(values: Floats, sign: int) -> Floats:
    """In order, so that a term holds on the lowest. It never holds on what is infinite."""
    return np.sort(np.where(np.isinf(values), np.inf, sign * values))


def _limits(
    ours: Floats, others: Floats, places: Sequence[int], quantity: Quantity
) -> dict[float, float]:
    """Each lies halfway from a wanted value to the next higher one of the others."""
    limits = {}
    edges = ours[list(places)]
    nexts = others.searchsorted(edges, "right").tolist()
    for at, edge in dict(zip(nexts, edges.tolist(), strict=True)).items():
        if at == others.size:
            continue
        beyond, usual = others.item(at), others.item((at + others.size) // 2)
        if beyond == np.inf:
            beyond = edge + abs(edge) + 4 * quantity.near_miss
        gap = beyond - edge
        scatter = (edge - ours.item(0)) / 2 + (usual - beyond if usual < np.inf else 0) / 2
        limits[_roundest(edge + gap / 2, gap / 8)] = gap / (gap + scatter + quantity.near_miss)
    return limits


def _widened(term: Term, beside: Term, sample: Sample) -> Term:
    """With its limit clear of the wanted drops, as far as the drops that the other term leaves."""
    if term.relation == "=":
        return term
    left = sample.take(sample.holds((beside,)))
    values, sign = left.values[:, _COLUMNS[term.name]], 1 if term.relation == "<" else -1
    ours = np.sort(sign * values[left.wanted & term.holds(values)])
    others = _signed(values[~left.wanted & ~np.isnan(values)], sign)
    limits = _limits(ours, others, [ours.size - 1], term.quantity)
    return next((Term(term.name, term.relation, sign * limit + 0.0) for limit in limits), term)


def _roundest(value: float, slack: float) -> float:
    """The number with fewest digits that is this near."""
    digits = -floor(log10(slack)) - 2
    while abs(round(value, digits) - value) > slack:
        digits += 1
    return round(value, digits)
