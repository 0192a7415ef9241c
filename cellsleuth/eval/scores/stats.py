"""The few formulas that the scores need."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import gcd, sqrt
from statistics import NormalDist, fmean, variance

import numpy as np

_Z = NormalDist().inv_cdf(0.975)
_STEPS = 120
"""Leads are counted in these parts of a question, which is exact for 1 to 6, 8 or 10 samples."""

type Scores = Mapping[str, float]
"""For each question's ID, a score from 0 to 1."""


@dataclass(frozen=True)
class Rate:
    right: float
    questions: int
    share: float
    low: float
    high: float
    segments: int


def rate(scores: Scores, segments: Mapping[str, Hashable]) -> Rate | None:
    """With Wilson's 95% interval, on as many independent questions as the scores are worth.

    Samples of one question are not independent, so they count as one.
    """
    if not scores:
        return None
    right = sum(scores.values())
    share, count = right / len(scores), _effective_count(scores, segments)
    pull = _Z**2 / count
    middle = (share + pull / 2) / (1 + pull)
    half = _Z * sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    low, high = max(0, middle - half), min(1, middle + half)
    return Rate(right, len(scores), share, low, high, len({segments[id_] for id_ in scores}))


def _effective_count(scores: Scores, segments: Mapping[str, Hashable]) -> float:
    """The questions, divided by the design effect: the variance by segment over that by question.

    It is held between the number of segments and the number of questions. Equal scores do not show
    how alike a segment's questions are, so each segment then counts once.
    """
    share = fmean(scores.values())
    residuals = {id_: score - share for id_, score in scores.items()}
    totals = segment_totals(residuals, segments)
    if len(totals) == 1 or len(set(scores.values())) == 1:
        return len(totals)
    effect = _variance(totals) / _variance(list(residuals.values()))
    return max(len(totals), len(scores) / max(1, effect))


def _variance(residuals: Sequence[float]) -> float:
    """Of their sum."""
    return len(residuals) * variance(residuals)


def segment_totals(scores: Scores, segments: Mapping[str, Hashable]) -> list[float]:
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for id_, score in scores.items():
        totals[segments[id_]] += score
    return list(totals.values())


def majority_score(votes: Sequence[str | None], answer: str | None) -> float:
    """An answer with no box casts no vote. A tie scores what a fair draw would on average."""
    counts = Counter(filter(None, votes))
    leaders = [label for label, count in counts.items() if count == max(counts.values())]
    return 1 / len(leaders) if answer in leaders else 0


def paired_test(leads: Sequence[float]) -> float:
    """The exact two-sided p-value of the sum of leads, were each as likely to have the other sign.

    On single right-or-wrong pairs, this is McNemar's test.
    """
    steps = [round(_STEPS * lead) for lead in leads]
    unit = gcd(*steps) or 1
    sizes = [abs(step) // unit for step in steps if step]
    # The chance of each total of the positive leads. It is symmetric, so one tail is enough.
    rarer = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0)) // unit
    chances = np.zeros(rarer + 1)
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1, 2 * float(chances.sum()))
