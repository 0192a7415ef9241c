"""The road that a log follows: a position for each sample, and the distance driven to it."""

from dataclasses import dataclass
from math import dist

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M, direction
from cellsleuth.drive.log import Floats, Log, Rows

IMPOSSIBLE_KMH = 600

_JITTER_M = 10
"""A receiver at rest wanders this far."""
_LONGEST_LEG_M = 1000
"""Between two fixes that are further apart, the road cannot be guessed."""
_STALE_S = 2


@dataclass(frozen=True)
class Trajectory:
    points_m: Floats
    """One row for each sample, from the Earth's centre. NaN where the position is not known."""
    odometer_m: Floats


def follow(log: Log) -> Trajectory:
    """Samples between two fixes are spread along the line between them.

    That places the samples of a receiver that reports every ten seconds, and those of an outage.
    """
    points_m = EARTH_RADIUS_M * direction(log.longitude, log.latitude)
    fixes = _moves(points_m)
    if fixes.size < 2:
        return Trajectory(points_m, np.zeros(log.time_s.size))
    fixes_s = log.time_s[fixes]
    legs_m = np.linalg.norm(np.diff(points_m[fixes], axis=0), axis=1)
    recorded_s = np.diff(np.append(0, log.duration_s.cumsum())[fixes])
    driven = legs_m <= IMPOSSIBLE_KMH / 3.6 * np.maximum(recorded_s, _STALE_S)
    unbroken = np.diff(fixes_s) - recorded_s <= log.gap_s
    odometer_m = np.append(0, (legs_m * (driven & unbroken)).cumsum())

    is_line = np.append(driven & unbroken & (legs_m <= _LONGEST_LEG_M), False)
    between = is_line[fixes_s.searchsorted(log.time_s, side="right") - 1]
    lines = [np.interp(log.time_s[between], fixes_s, axis) for axis in points_m[fixes].T]
    points_m[between] = np.column_stack(lines)
    return Trajectory(points_m, np.interp(log.time_s, fixes_s, odometer_m))


def latitude_longitude(points_m: Floats) -> Floats:
    x, y, z = points_m.T
    return np.asarray(np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T)


def _moves(points_m: Floats) -> Rows:
    """The samples at which the position has moved by more than it wanders."""
    rows = np.flatnonzero(~np.isnan(points_m.sum(axis=1)))
    moves, last = [], None
    for row, point in zip(rows.tolist(), points_m[rows].tolist(), strict=True):
        if last is None or dist(point, last) > _JITTER_M:
            moves.append(row)
            last = point
    return np.array(moves, dtype=np.intp)
