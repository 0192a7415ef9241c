"""A trouble spot: the drops that share a place or a cell, and every pass through it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellsleuth.campaign.passes import WHOLE_SHARE, Pass
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.log import Rows, average

_DIRECTED = (
    *("handover_threshold_high", "handover_interruption", "missing_neighbor", "better_neighbor"),
    "inter_frequency_threshold",
)
"""These depend on the cell that the phone comes from, so the way back does not test them."""
_MAIN_SHARE = 1 / 3
"""Of the longest failure at a place. To repeat a shorter one is not to pass the place."""


@dataclass(frozen=True)
class Hit:
    """A drop, or the part of a long one that lies in a spot."""

    log: int
    verdict: Verdict
    seconds: float
    row: int
    """One of its samples there."""
    points: Rows | None = None
    """Those of a place's stretch of road that it covers."""

    @property
    def is_directed(self) -> bool:
        return self.verdict.cause in _DIRECTED


@dataclass(frozen=True, eq=False)
class Spot:
    name: str
    hits: Sequence[Hit]
    """The longest first."""
    visits: Sequence[Pass]
    """All that came near, even if only across it or along a part."""
    place: tuple[float, float] | None
    """Latitude and longitude."""
    is_place: bool = True
    """If not, it is a cell, and a pass is a stay on it."""

    @cached_property
    def failed(self) -> frozenset[Pass]:
        # A long drop may run through this spot and belong to the next.
        return frozenset(v for v in self.visits if v in self._hits_of or v.lost_share >= 0.5)

    @cached_property
    def passes(self) -> list[Pass]:
        """The visits that failed, and those that would have shown the trouble.

        A place at a junction takes in several streets, and a visit has to repeat only one failure.
        """
        if not self.is_place:
            return list(self.visits)
        same_way = costliest(self.hits).is_directed
        lost = {visit: _points(hits) for visit, hits in self._hits_of.items()}
        least = _MAIN_SHARE * max(points.size for points in lost.values())
        return [
            visit
            for visit in self.visits
            if visit in self.failed
            or any(
                points.size >= least
                and _cover([visit], points)
                and visit.goes_like(other, same_way)
                for other, points in lost.items()
            )
        ]

    def is_covered_by(self, visits: Sequence[Pass]) -> bool:
        """Whether together they drove enough of it to show that it is sound."""
        return bool(visits) and (not self.is_place or _cover(visits, _points(self.hits)))

    def visit_of(self, hit: Hit) -> Pass:
        return next(visit for visit in self._by_log[hit.log] if hit.row in visit.rows)

    @cached_property
    def _by_log(self) -> dict[int, list[Pass]]:
        visits = defaultdict(list)
        for visit in self.visits:
            visits[visit.log].append(visit)
        return visits

    @cached_property
    def _hits_of(self) -> dict[Pass, list[Hit]]:
        hits = defaultdict(list)
        for hit in self.hits:
            hits[self.visit_of(hit)].append(hit)
        return hits


def _points(hits: Sequence[Hit]) -> Rows:
    return np.concatenate([hit.points for hit in hits if hit.points is not None])


def _cover(visits: Sequence[Pass], points: Rows) -> bool:
    driven = np.logical_or.reduce([visit.along.driven[points] for visit in visits if visit.along])
    return average(driven) >= WHOLE_SHARE


def costliest(hits: Sequence[Hit]) -> Hit:
    """The longest drop of the cause that cost most. One that did not recur comes last."""
    seconds: dict[str, float] = defaultdict(float)
    for hit in hits:
        seconds[hit.verdict.cause] += hit.seconds
    return max(
        hits, key=lambda hit: (seconds[hit.verdict.cause], not hit.verdict.is_one_off, hit.seconds)
    )
