"""Finds where a long drop passes from one radio condition to another, and so may change cause."""

from math import nan

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Log, Rows, known
from cellsleuth.drive.stretches import Stretches

AMPLE_SINR_DB = 12
"""Above this, a fall in SINR leaves enough for a high MCS."""
NOISE_DOUBLED_DB = 3

_QUIET_PERCENTILE = 10
_WEAK_RSRP_DBM = -105
_LASTING_S = 10
_CHANGE_DB = 3
_SMOOTHING_S = 5
_UNMEASURED = 0


def noise_floor_dbm(rsrp_dbm: Floats, sinr_db: Floats) -> float:
    """Noise and interference are RSRP less SINR. This is their level where a log is quietest."""
    floors = known(rsrp_dbm - sinr_db)
    return float(np.percentile(floors, _QUIET_PERCENTILE)) if floors.size else nan


def condition_ends(log: Log, rows: Rows, episode_ends: Flags) -> Flags:
    """For each low sample but the last, whether one lasting condition gives way to another."""
    ends = np.zeros_like(episode_ends)
    episode = np.append(0, episode_ends.cumsum())
    if np.bincount(episode, log.duration_s[rows]).max() < 2 * _LASTING_S:
        return ends
    condition = _conditions(log, rows)
    changes = np.diff(condition) != 0
    runs = Stretches.of(np.ones(rows.size, bool), np.append(episode_ends | changes, True))
    lasting = runs[runs.total(log.duration_s[rows]) >= _LASTING_S]
    first = lasting.first
    # A steady signal close to a limit crosses it back and forth, and nothing has changed.
    steps_db = [np.diff(lasting.mean(values[rows])) for values in (log.rsrp_dbm, log.sinr_db)]
    steady = np.fmax.reduce(np.abs(steps_db)) < _CHANGE_DB
    changed = (np.diff(episode[first]) == 0) & (np.diff(condition[first]) != 0) & ~steady
    # An outage stays with what led to it.
    ends[first[1:][changed & (condition[first[1:]] != _UNMEASURED)] - 1] = True
    return ends


def _conditions(log: Log, rows: Rows) -> Rows:
    """What most of the samples around each one show: an outage, or a clean, weak or noisy link."""
    rsrp, sinr, time_s = log.rsrp_dbm[rows], log.sinr_db[rows], log.time_s[rows]
    rise_db = rsrp - sinr - noise_floor_dbm(log.rsrp_dbm, log.sinr_db)
    noisy = (rise_db >= NOISE_DOUBLED_DB) & (sinr < AMPLE_SINR_DB)
    weak = ~noisy & (rsrp < _WEAK_RSRP_DBM)
    around = Stretches(
        time_s.searchsorted(time_s - _SMOOTHING_S), time_s.searchsorted(time_s + _SMOOTHING_S)
    )
    kinds = np.isnan(rsrp), ~noisy & (rsrp >= _WEAK_RSRP_DBM), weak, noisy
    return np.asarray(np.argmax([around.share(kind) for kind in kinds], axis=0))
