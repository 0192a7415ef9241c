"""Where the tests of several logs ran, as points along the road that can be found by position."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.track import Track

SPACING_M = 15
"""A sample that covers more road becomes several points, so that speed does not matter."""


@dataclass(frozen=True)
class Roads:
    """One entry for each point, by log and then by time."""

    log: Rows
    row: Rows
    points_m: Floats
    odometer_m: Floats
    seconds: Floats
    metres: Floats
    at_end: Flags
    """Whether the test, or its GPS, starts or stops here."""

    @cached_property
    def index(self) -> PointIndex:
        return PointIndex(self.points_m)


def roads_of(tracks: Sequence[Track]) -> Roads:
    parts = [_points(number, track) for number, track in enumerate(tracks)]
    return Roads(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def _points(number: int, track: Track) -> tuple[Rows, Rows, Floats, Floats, Floats, Floats, Flags]:
    route = track.trajectory
    counted = track.testing & ~np.isnan(route.points_m[:, 0]) & (track.log.duration_s > 0)
    driven_m = np.diff(route.odometer_m, append=route.odometer_m[-1])
    steps_m = np.diff(route.points_m, axis=0, append=route.points_m[-1:])
    # The odometer stands still across a jump or a recording gap.
    goes_on = np.linalg.norm(steps_m, axis=1) <= driven_m + SPACING_M
    steps_m[~goes_on] = driven_m[~goes_on] = 0
    counts = counted * np.maximum(np.ceil(driven_m / SPACING_M), 1).astype(np.intp)
    rows = np.repeat(np.arange(counts.size), counts)
    along = (np.arange(rows.size) - rows.searchsorted(rows)) / counts[rows]
    joined = counted[:-1] & counted[1:] & goes_on[:-1]
    return (
        np.full(rows.size, number),
        rows,
        route.points_m[rows] + along[:, None] * steps_m[rows],
        route.odometer_m[rows] + along * driven_m[rows],
        track.log.duration_s[rows] / counts[rows],
        driven_m[rows] / counts[rows],
        ~(np.append(False, joined) & np.append(joined, False))[rows],
    )


class PointIndex:
    """Points in order along the axis on which they spread most, so a search reads a thin slice."""

    def __init__(self, points_m: Floats) -> None:
        self._axis = int(points_m.var(axis=0).argmax()) if points_m.size else 0
        self._order = points_m[:, self._axis].argsort()
        self._sorted = np.ascontiguousarray(points_m[self._order].T)

    def around(self, others_m: Floats, reach_m: float) -> Rows:
        """In their first order, the points in a box that holds all within reach of the others."""
        low, high = others_m.min(axis=0) - reach_m, others_m.max(axis=0) + reach_m
        first, end = self._sorted[self._axis].searchsorted((low[self._axis], high[self._axis]))
        sliced = self._sorted[:, first:end]
        inside = ((sliced >= low[:, None]) & (sliced <= high[:, None])).all(axis=0)
        return np.sort(self._order[first:end][inside])


def squared_distances(points_m: Floats, others_m: Floats) -> Floats:
    """One row for each point, and one column for each of the others."""
    a, b = points_m - others_m[0], others_m - others_m[0]
    return np.asarray((a * a).sum(axis=1)[:, None] - 2 * a @ b.T + (b * b).sum(axis=1))


def within(points_m: Floats, others_m: Floats, reach_m: float) -> Flags:
    return np.asarray(squared_distances(points_m, others_m).min(axis=1) <= reach_m**2)
