"""Removes positions that a receiver reported but cannot have measured."""

from dataclasses import replace

import numpy as np

from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import Log
from cellsleuth.drive.trajectory import IMPOSSIBLE_KMH

FROZEN_S = 20
MOVING_KMH = 5
_JUMP_M = 300


def without_false_fixes(log: Log) -> tuple[Log, list[str]]:
    """The log, and notes on what was removed."""
    rows = np.flatnonzero(~np.isnan(log.longitude + log.latitude))
    if rows.size < 3:
        return log, []
    east, north, time_s = log.longitude[rows], log.latitude[rows], log.time_s[rows]
    moved_m = distance_m(east[:-1], north[:-1], east[1:], north[1:])
    # A stay is a run of samples at exactly one position.
    stay = np.concatenate([[0], np.cumsum(moved_m > 0)])
    lasted_s = np.bincount(stay, log.duration_s[rows])
    moving = np.bincount(stay, log.speed_kmh[rows] > MOVING_KMH) > 0.8 * np.bincount(stay)
    frozen = rows[((lasted_s > FROZEN_S) & moving)[stay]]
    leaps = (moved_m > _JUMP_M) & (moved_m > IMPOSSIBLE_KMH / 3.6 * np.diff(time_s))
    jumps = rows[np.append(True, leaps) & np.append(leaps, True)]
    longitude, latitude, speed = log.longitude.copy(), log.latitude.copy(), log.speed_kmh.copy()
    longitude[frozen] = latitude[frozen] = speed[frozen] = np.nan
    longitude[jumps] = latitude[jumps] = np.nan
    notes = []
    if frozen.size:
        notes.append(
            f"GPS stands still for {log.duration_s[frozen].sum():.0f} s while it reports movement. "
            "Position and speed count as missing there."
        )
    if jumps.size:
        notes.append(f"GPS positions far off the route count as missing: {jumps.size}.")
    return replace(log, longitude=longitude, latitude=latitude, speed_kmh=speed), notes
