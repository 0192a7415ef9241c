"""The state of the radio link at each sample, whatever traffic it carries."""

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Log, known
from cellsleuth.drive.stretches import Stretches, highest_held

FADE_DB = 10

_WEAK_RSRP_DBM, _WEAK_SINR_DB = -110, 0
_MARGINAL_RSRP_DBM, _MARGINAL_SINR_DB = -105, 5
_MARGINAL_BLER_PERCENT = 20
"""Twice what link adaptation aims at (TS 38.214, 5.2.2.1)."""
_DOWN_RSRP_DBM = -120
_BEST_SAMPLES = 3
"""The best signal held this long, or a tenth of the time, as fast fading lifts single samples."""
_NOTICED_S = 4
"""A sample keeps the last measurement for three seconds, so a lost cell shows only after them."""


def weak(log: Log) -> Flags:
    """Too poor a signal for a good rate."""
    return (log.rsrp_dbm < _WEAK_RSRP_DBM) | (log.sinr_db < _WEAK_SINR_DB) | (log.generation == 0)


def marginal(log: Log) -> Flags:
    """Poor enough to explain a low rate. MCS is no guide, as small packets get a low one."""
    faint = (log.rsrp_dbm < _MARGINAL_RSRP_DBM) & np.isnan(log.sinr_db)
    noisy = (log.sinr_db < _MARGINAL_SINR_DB) | (log.bler_percent > _MARGINAL_BLER_PERCENT)
    return weak(log) | faint | noisy


def down(log: Log) -> Flags:
    """No service, or next to none. An NR leg that fades out leaves its LTE anchor."""
    gone = (log.rsrp_dbm < _DOWN_RSRP_DBM) & ~(log.sinr_db >= _WEAK_SINR_DB)
    return (gone & np.isnan(log.anchor_pci)) | (log.generation == 0)


def faded(log: Log) -> Flags:
    """Down, or weak and far under the best signal in the log."""
    return (
        down(log)
        | _far_under(log.rsrp_dbm, _WEAK_RSRP_DBM)
        | _far_under(log.sinr_db, _WEAK_SINR_DB)
    )


def cell_lost(log: Log, stretches: Stretches) -> Flags:
    """Whether the phone stops hearing its cell, or falls back from it, as each stretch begins."""
    before = np.maximum(stretches.first - 1, 0)
    after = stretches.opening(log, _NOTICED_S).end - 1
    unheard = np.isnan(log.rsrp_dbm[after]) & ~np.isnan(log.rsrp_dbm[before])
    return np.asarray(unheard | (log.generation[after] < log.generation[before]))


def _far_under(values: Floats, weak_level: float) -> Flags:
    under = values < weak_level
    if under.any():
        measured = known(values)
        held = highest_held(measured, min(_BEST_SAMPLES, measured.size))
        under &= values <= max(held, float(np.percentile(measured, 90))) - FADE_DB
    return under
