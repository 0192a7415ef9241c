"""The chance that a verdict on a log is right, by logistic regression on the signs of doubt.

`python -m benchmarks.confidence` fits the weights, and docs/evaluation.md names the data.
"""

from math import exp, isnan, log
from typing import NamedTuple


class Signs(NamedTuple):
    """Each runs from 0 to 1, and is a reason to doubt the verdict."""

    unexplained: float
    """The share of the loss that the cause's path does not carry."""
    unmeasured: float
    """1 if the log lacks the factor that would show that share."""
    thin_margin: float
    few_samples: float
    rivals: float
    """The profile's probability of the other causes that were checked."""
    unchecked: float
    """Its probability of those that could not be."""


_LOG_ODDS = 4.0
_WEIGHTS = Signs(2.0, 1.5, 1.0, 1.0, 1.0, 0.5)

# A figure this many near misses past its limit, or a drop of this many samples, leaves no doubt.
_CLEAR_MARGIN = 2
_AMPLE_SAMPLES = 32


def signs(carried: float, shortfall: float, samples: int, rivals: float, unchecked: float) -> Signs:
    def share(value: float) -> float:
        return min(max(value, 0), 1)

    return Signs(
        0 if isnan(carried) else share(1 - carried),
        float(isnan(carried)),
        share(1 - abs(shortfall) / _CLEAR_MARGIN),
        share(1 - log(samples, _AMPLE_SAMPLES)),
        rivals,
        unchecked,
    )


def chance(doubts: Signs) -> float:
    against = sum(weight * doubt for weight, doubt in zip(_WEIGHTS, doubts, strict=True))
    return 1 / (1 + exp(against - _LOG_ODDS))
