"""How probable each cause is after each check, by naive Bayes over the checks' outcomes."""

from collections.abc import Mapping, Sequence

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.tools.declare import Result, Unknown

OUTCOMES = "holds", "holds narrowly", "near miss", "clear miss"

Counts = Mapping[str, Mapping[str, Sequence[int]]]
"""For each true cause, and each check, how often it had each of the OUTCOMES."""

_NARROW = 0.5
# Dirichlet priors. A cause's own check holds, one ranked above it does not, and one below may.
_OWN = 4, 0.9, 0.08, 0.02
_ABOVE = 0.02, 0.08, 0.6, 4.3
_BELOW = 0.5, 0.2, 0.3, 2
# Symptoms go together, which naive Bayes would count several times over. So a check's likelihood
# under another cause leans, by this many cases, on that under all causes on the same side of it.
_POOLING = 200
# Every cause may occur, whether or not the cases had it. So may one that no check finds.
_UNSEEN_CASES = 1


def outcome(result: Result) -> int | None:
    if isinstance(result, Unknown):
        return None
    if result.crossed:
        return 0 if result.shortfall < -_NARROW else 1
    return 2 if result.shortfall < _NARROW else 3


class Posterior:
    def __init__(self, order: Sequence[str], cases: Mapping[str, int], counts: Counts) -> None:
        self.causes = (*order, UNDETERMINED)
        self._likelihood = {}
        for step, check in enumerate(order):
            seen = np.array(
                [counts.get(c, {}).get(check, [0] * len(OUTCOMES)) for c in self.causes]
            )
            weights = seen.astype(np.float64)
            weights[step] += _OWN
            for rivals, prior in ((slice(step), _BELOW), (slice(step + 1, None), _ABOVE)):
                pooled = seen[rivals].sum(axis=0) + np.array(prior)
                weights[rivals] += _POOLING * pooled / pooled.sum()
            self._likelihood[check] = weights / weights.sum(axis=1, keepdims=True)
        self._prior = np.array([cases.get(cause, 0) + _UNSEEN_CASES for cause in self.causes])
        self._neutral = np.ones(len(self.causes))

    def walk(
        self, offered: frozenset[str], results: Mapping[str, Result]
    ) -> list[dict[str, float]]:
        """The probability of each offered cause, and of none, after each check in turn."""
        possible = [i for i, c in enumerate(self.causes) if c in offered or c == UNDETERMINED]
        names = [self.causes[index] for index in possible]
        seen = [(self._likelihood[check], outcome(result)) for check, result in results.items()]
        factors = np.array([self._neutral if i is None else table[:, i] for table, i in seen])
        beliefs = (self._prior * factors.cumprod(axis=0))[:, possible]
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        return [dict(zip(names, belief, strict=True)) for belief in beliefs.tolist()]
