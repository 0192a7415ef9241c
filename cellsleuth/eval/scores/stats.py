"""The few formulas that the scores need."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    right: float
    questions: int
    share: float
    low: float
    high: float


def rate(scores: Sequence[float]) -> Rate | None:
    """One score from 0 to 1 for each question, with Wilson's 95% interval.

    Samples of one question are not independent, so they count as one.
    """
    if not scores:
        return None
    count, share = len(scores), sum(scores) / len(scores)
    pull = _Z**2 / count
    middle = (share + pull / 2) / (1 + pull)
    half = _Z * sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return Rate(sum(scores), count, share, max(0, middle - half), min(1, middle + half))


def majority_score(votes: Sequence[str | None], answer: str | None) -> float:
    """An answer with no box casts no vote. A tie scores what a fair draw would on average."""
    counts = Counter(filter(None, votes))
    leaders = [label for label, count in counts.items() if count == max(counts.values())]
    return 1 / len(leaders) if answer in leaders else 0


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value. On right-or-wrong pairs, this is McNemar's test."""
    n = wins + losses
    tail = sum(
        exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * log(2))
        for k in range(min(wins, losses) + 1)
    )
    return min(1, 2 * tail)
