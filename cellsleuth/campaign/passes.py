"""Each time that a test drove along a stretch of road, and how it went."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import NamedTuple

import numpy as np

from cellsleuth.campaign.roads import Roads, squared_distances, within
from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.track import Track

ROAD_M = 40
"""Two drives this close are on one road: it allows for GPS error and a dual carriageway."""

WHOLE_SHARE = 0.75
"""Of a stretch: so much of it must be driven to show that it is sound."""

_SHIFT_M = 100
"""One fault's drop starts this much sooner or later from pass to pass."""
_BLUR_M = 8
_END_M = 20
_DETOUR_M = 100
_CROSSING_COSINE = 0.5


class Along(NamedTuple):
    """For each point of a stretch."""

    driven: Flags
    near_drop: Flags
    mbps: Floats


@dataclass(frozen=True, eq=False)
class Pass:
    log: int
    rows: range
    seconds_lost: float
    lost_share: float
    """Of the stretch's length that it drove."""
    mbps: float
    rsrp_dbm: float
    sinr_db: float
    heading: Floats | None = None
    """A unit vector, or None at rest."""
    along: Along | None = None

    def goes_like(self, other: Pass, same_way: bool) -> bool:
        """Whether both follow one road and do not merely cross."""
        if self.heading is None or other.heading is None:
            return True
        cosine = float(self.heading @ other.heading)
        return (cosine if same_way else abs(cosine)) > _CROSSING_COSINE


def passes_along(
    stretch_m: Floats, weights: Floats, roads: Roads, tracks: Sequence[Track]
) -> Iterator[Pass]:
    near = roads.index.around(stretch_m, ROAD_M)
    for own in np.split(near, np.flatnonzero(np.diff(roads.log[near])) + 1):
        points = own[within(roads.points_m[own], stretch_m, ROAD_M)]
        if points.size:
            straight_m = np.linalg.norm(np.diff(roads.points_m[points], axis=0), axis=1)
            came_back = np.diff(roads.odometer_m[points]) > straight_m + _DETOUR_M
            for visit in np.split(points, np.flatnonzero(came_back) + 1):
                yield _measured(visit, stretch_m, weights, roads, tracks[roads.log[visit[0]]])


def _measured(visit: Rows, stretch_m: Floats, weights: Floats, roads: Roads, track: Track) -> Pass:
    """Each point of the stretch takes the values of the samples abreast of it."""
    rows, seconds = roads.row[visit], roads.seconds[visit]
    apart = squared_distances(roads.points_m[visit], stretch_m)
    least = apart.min(axis=0)
    # A test that stopped short of a point did not pass it, however near it came.
    closest: Rows = apart.argmin(axis=0)
    at_end: Flags = roads.at_end[visit[closest]]
    reach_m: Floats = np.where(at_end, float(_END_M), float(ROAD_M))
    driven: Flags = least <= reach_m**2
    abreast = seconds[:, None] * np.exp((least - apart) / (2 * _BLUR_M**2))
    abreast /= abreast.sum(axis=0)
    shares = abreast @ (weights * driven)
    near_drop = (apart[track.lost[rows]] <= _SHIFT_M**2).any(axis=0)
    moved_m = roads.points_m[visit[-1]] - roads.points_m[visit[0]]
    length_m = np.linalg.norm(moved_m)
    return replace(
        pass_of(int(roads.log[visit[0]]), track, rows, seconds, shares),
        heading=moved_m / length_m if length_m > ROAD_M / 2 else None,
        along=Along(driven, near_drop, track.log.throughput_mbps[rows] @ abreast),
    )


def pass_of(log: int, track: Track, rows: Rows, seconds: Floats, weights: Floats) -> Pass:
    """`seconds` and `weights` have one entry for each of the rows."""

    def mean(values: Floats | Flags) -> float:
        known = ~np.isnan(values[rows])
        total = weights[known].sum()
        return float(values[rows][known] @ weights[known] / total) if total else nan

    return Pass(
        log,
        range(rows[0], rows[-1] + 1),
        float(seconds[track.lost[rows]].sum()),
        mean(track.lost),
        mean(track.log.throughput_mbps),
        mean(track.log.rsrp_dbm),
        mean(track.log.sinr_db),
    )
