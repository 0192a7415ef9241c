"""How probable each cause is after each check, by naive Bayes over the checks' outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.measurement import Result, Unknown
from cellsleuth.drive.log import Floats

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
# Another network has symptoms that these cases lacked, so that prior keeps this much weight.
_ELSEWHERE = 0.3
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
        # By step, outcome and cause. A check that could not be made favours no cause.
        self._likelihood = np.ones((len(order), len(OUTCOMES) + 1, len(self.causes)))
        for step, check in enumerate(order):
            seen = np.array(
                [counts.get(c, {}).get(check, [0] * len(OUTCOMES)) for c in self.causes]
            )
            weights = seen.astype(np.float64)
            weights[step] += _OWN
            for rivals, prior in ((slice(step), _BELOW), (slice(step + 1, None), _ABOVE)):
                pooled = seen[rivals].sum(axis=0) + np.array(prior)
                usual = pooled / pooled.sum()
                if prior is _BELOW:
                    usual += _ELSEWHERE * np.array(prior) / sum(prior)
                weights[rivals] += _POOLING * usual / usual.sum()
            self._likelihood[step, :-1] = (weights / weights.sum(axis=1, keepdims=True)).T
        self._prior = np.array([cases.get(cause, 0) + _UNSEEN_CASES for cause in self.causes])

    def walk(self, offered: frozenset[str], results: Sequence[Result]) -> Walk:
        """`results` are those of every check, in order."""
        possible = [cause in offered or cause == UNDETERMINED for cause in self.causes]
        # The check of a cause that a question does not offer says nothing of those that it does.
        seen = (outcome(result) if possible[step] else None for step, result in enumerate(results))
        outcomes = [-1 if index is None else index for index in seen]
        factors = self._likelihood[np.arange(len(outcomes)), outcomes]
        beliefs = (self._prior * factors.cumprod(axis=0)).compress(possible, axis=1)
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        return Walk(tuple(compress(self.causes, possible)), beliefs)


@dataclass(frozen=True, eq=False)
class Walk:
    """The probability of each offered cause, and of none, after each check in turn."""

    causes: tuple[str, ...]
    beliefs: Floats

    def __getitem__(self, step: int) -> dict[str, float]:
        return dict(zip(self.causes, self.beliefs[step].tolist(), strict=True))
