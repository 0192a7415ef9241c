"""The chance that a verdict on a log is right, by logistic regression on the signs of doubt.

`python -m benchmarks.confidence` fits the weights, and docs/evaluation.md names the data.
"""

from math import exp, isnan, log
from typing import NamedTuple

from cellsleuth.causes.cause import Cause, Found


class Signs(NamedTuple):
    """Each runs from 0 to 1, and is a reason to doubt the verdict."""

    unexplained: float
    """The share of the loss that the cause's path does not carry."""
    unmeasured: float
    """1 if the log lacks the factor that would show that share."""
    thin_margin: float
    few_samples: float
    shallow: float
    """How close the drop's rate stays to the target."""
    rivals: float
    """The profile's probability of the other causes that were checked."""
    unchecked: float
    """Its probability of those that could not be."""
    untried: float
    """1 unless the twin has confirmed the cause."""


_LOG_ODDS = 4.98
_WEIGHTS = Signs(
    unexplained=0.99,
    unmeasured=0.77,
    thin_margin=0.65,
    few_samples=2.64,
    shallow=0.4,
    rivals=1.68,
    unchecked=0.4,
    untried=1.69,
)

# A figure this many near misses past its limit, or a drop of this many samples, leaves no doubt.
_CLEAR_MARGIN = 2
_AMPLE_SAMPLES = 16


def signs(cause: Cause, found: Found, rivals: float, unchecked: float, confirmed: bool) -> Signs:
    def share(value: float) -> float:
        return min(max(value, 0), 1)

    carried, drop = 1 if confirmed else cause.path[-1].carries(found), found.drop
    return Signs(
        0 if isnan(carried) else share(1 - carried),
        float(isnan(carried)),
        share(1 - abs(found.measurement.shortfall) / _CLEAR_MARGIN),
        share(1 - log(max(min(drop.rows.size, drop.seconds), 1), _AMPLE_SAMPLES)),
        share(drop.mean_mbps / found.scenario.threshold_mbps) ** 2,
        rivals,
        unchecked,
        float(not confirmed),
    )


def chance(doubts: Signs) -> float:
    against = sum(weight * doubt for weight, doubt in zip(_WEIGHTS, doubts, strict=True))
    return 1 / (1 + exp(against - _LOG_ODDS))
