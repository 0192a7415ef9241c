"""Learns a chain of constraints from selections. It knows nothing of what is being selected.

A case offers candidates, of which some were selected. A constraint keeps some candidates and
discards the rest. This follows "Knowledge-powered Explainable Artificial Intelligence (XAI) for
Network Automation Towards 6G".
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log

import numpy as np

Precedence = Mapping[tuple[str, str], float]
"""For two constraints, the number of cases in which the first overruled the second."""

# A case is mislabelled, or is an exception, one time in ten. So each is worth this many nats.
_CASE = log(9)
# The prior's pull on each pair of constraints. One case outweighs it for a few pairs.
_PAIR = 0.4
# The odds that a prior limit is right, and how far off it is if not, as a share of the range.
_LIMIT_ODDS, _LIMIT_SPREAD = 10, 0.1


@dataclass(frozen=True)
class Selection[T: Hashable]:
    candidates: frozenset[T]
    selected: frozenset[T]
    keep: Callable[[str, frozenset[T]], frozenset[T]]
    """What the named constraint keeps of some of this case's candidates."""

    def walk(self, order: Sequence[str]) -> Iterator[frozenset[T]]:
        """The candidates left after each step."""
        left = self.candidates
        for name in order:
            yield (left := self.keep(name, left))

    def explained_by(self, name: str) -> bool:
        return self.keep(name, self.candidates) == self.selected != self.candidates


@dataclass(frozen=True)
class Step:
    constraint: str
    precision: float
    """P: the share of the candidates left that were selected."""
    recall: float
    """R: the share of the selected ones that are left."""


def precedence[T: Hashable](
    cases: Sequence[Selection[T]], names: Sequence[str]
) -> Counter[tuple[str, str]]:
    """A constraint that accounts for a selection overrules any that would discard from it."""
    counts: Counter[tuple[str, str]] = Counter()
    for case in cases:
        losers = [name for name in names if not case.selected <= case.keep(name, case.candidates)]
        winners = [name for name in names if case.explained_by(name)]
        counts.update((winner, loser) for winner in winners for loser in losers)
    return counts


def log_odds(first: str, second: str, prior: Sequence[str], counts: Precedence) -> float:
    """That one constraint comes before another.

    An order's posterior is proportional to the exponential of half the sum of these over its
    pairs: a Mallows prior around the prior order, times the likelihood of the cases.
    """
    evidence = counts.get((first, second), 0) - counts.get((second, first), 0)
    return _CASE * evidence + (_PAIR if prior.index(first) < prior.index(second) else -_PAIR)


def probability(odds: float) -> float:
    return 1 / (1 + exp(-max(odds, -50)))


def likeliest_order(prior: Sequence[str], counts: Precedence) -> list[str]:
    """Moves one constraint at a time to its best place, until no move raises the posterior."""
    order, moved = list(prior), True
    while moved:
        moved = False
        for name in prior:
            others = [other for other in order if other != name]
            scores = np.cumsum([0, *(log_odds(other, name, prior, counts) for other in others)])
            best = int(scores.argmax())
            if scores[best] > scores[order.index(name)] + 1e-9:
                order, moved = [*others[:best], name, *others[best:]], True
    return order


def likeliest_limit(size: int, prior: int, must: Sequence[int], must_not: Sequence[int]) -> int:
    """Chooses among `size` limits, ordered from loose to strict, by its index.

    A case is given as the number of limits under which the constraint holds for it. The
    prior limit stays unless the cases speak clearly against it.
    Otherwise the posterior's median is taken, which keeps clear of the cases on either side.
    """
    limits = np.arange(size)[:, None]
    errors = np.sum(limits >= np.array(must), axis=1) + np.sum(limits < np.array(must_not), axis=1)
    likelihood = np.exp(-_CASE * (errors - errors.min()))
    spread = 1 / (1 + ((np.arange(size) - prior) / (_LIMIT_SPREAD * size)) ** 2)
    posterior = np.cumsum(likelihood * spread / spread.sum())
    if _LIMIT_ODDS * likelihood[prior] >= posterior[-1]:
        return prior
    return int(np.searchsorted(posterior, posterior[-1] / 2))


def steps[T: Hashable](cases: Sequence[Selection[T]], order: Sequence[str]) -> list[Step]:
    """P and R after each step, averaged over the cases."""
    shares = [
        [
            (
                len(left & case.selected) / max(len(left), 1),
                len(left & case.selected) / len(case.selected),
            )
            for left in case.walk(order)
        ]
        for case in cases
    ]
    means = np.mean(shares, axis=0).tolist()
    return [Step(name, *mean) for name, mean in zip(order, means, strict=True)]
