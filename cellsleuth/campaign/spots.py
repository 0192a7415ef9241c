"""A trouble spot: the drops that share a place or a cell, and every pass through it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cellsleuth.campaign.passes import Pass
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.log import Rows

_DIRECTED = (
    *("handover_threshold_high", "handover_interruption", "missing_neighbor", "better_neighbor"),
    "inter_frequency_threshold",
)
"""These depend on the cell that the phone comes from, so the way back does not test them."""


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
        rows = defaultdict(list)
        for hit in self.hits:
            rows[hit.log].append(hit.row)
        # A long drop may run through this spot and belong to the next.
        return frozenset(
            visit
            for visit in self.visits
            if any(row in visit.rows for row in rows[visit.log]) or visit.lost_share >= 0.5
        )

    @cached_property
    def passes(self) -> list[Pass]:
        """The visits that failed, and those that would have shown the trouble."""
        same_way = costliest(self.hits).is_directed
        return [
            visit
            for visit in self.visits
            if visit in self.failed
            or (visit.is_whole and any(visit.goes_like(other, same_way) for other in self.failed))
        ]


def costliest(hits: Sequence[Hit]) -> Hit:
    """The longest drop of the cause that cost most. One that did not recur comes last."""
    seconds: dict[str, float] = defaultdict(float)
    for hit in hits:
        seconds[hit.verdict.cause] += hit.seconds
    return max(
        hits, key=lambda hit: (seconds[hit.verdict.cause], not hit.verdict.is_one_off, hit.seconds)
    )
