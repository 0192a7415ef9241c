"""Mends a log's throughput: an outage becomes zeros however it was logged, and glitches go."""

from dataclasses import replace
from itertools import product
from math import inf

import numpy as np

from cellsleuth.drive import link
from cellsleuth.drive.log import CARRIER_FIELDS, FIELDS, Flags, Floats, Log
from cellsleuth.drive.stretches import Stretches, highest_held
from cellsleuth.errors import InputError
from cellsleuth.readers.resample import HOLD_S

MAX_UNRECORDED_SAMPLES = 1_000_000

_IMPOSSIBLE_MBPS = 15_000
_GLITCH_MBPS, _GLITCH_FACTOR, _GLITCH_SAMPLES = 100, 10, 2
_ONSET_S = 2
_FALL_DB, _FALL_S = 10, 10
_SERVED_MBPS = 0.01
_LONGEST_FADE_S, _LONGEST_OUTAGE_S = 600, 3600
"""After a longer gap on a faded link, or on one that is down, the tester has likely stopped."""


def glitch_limit_mbps(rates: Floats) -> float:
    """A byte counter that wraps or resets gives a sample or two far above all the others."""
    if rates.max() <= _GLITCH_MBPS:
        return inf
    level = highest_held(rates, _GLITCH_SAMPLES + 1)
    if rates.max() > min(_IMPOSSIBLE_MBPS, _GLITCH_FACTOR * level):
        level = max(level, float(np.percentile(rates, 95, method="higher")))
    limit = max(_GLITCH_MBPS, _GLITCH_FACTOR * level)
    # A log that stays over what any phone reaches is in another unit.
    return min(limit, _IMPOSSIBLE_MBPS) if level < _IMPOSSIBLE_MBPS else limit


def with_outages_as_zeros(log: Log) -> Log:
    """Takes a log whose throughput may be blank. A blank that is no outage is no sample."""
    blank = np.isnan(log.throughput_mbps)
    if blank.any():
        outage = _blank_outages(log, blank)
        log = replace(log, throughput_mbps=np.where(outage, 0, log.throughput_mbps))
        log = log.take(outage | ~blank)
    log = _with_service_lost(log)
    return _with_gaps_filled(log) if log.gap_after.any() else log


def _blank_outages(log: Log, blank: Flags) -> Flags:
    """Blanks on a working link only say that nothing was measured."""
    blanks = Stretches.of(blank, log.gap_after)
    faded = link.faded(log)
    fading = blanks.opening(log, _ONSET_S).share(faded) > 0
    broken = fading | (blanks.share(faded) >= 0.5) | link.cell_lost(log, blanks)
    # Before the first rate, no data was flowing that a fade could have stopped.
    broken &= (blanks.first > 0) | (blanks.share(link.down(log)) >= 0.5)
    return blanks[broken].flags(log)


def _with_service_lost(log: Log) -> Log:
    """Most loggers have no word for no service: the cell and its signal vanish, with the data."""
    cell = log.pci if "pci" in log.recorded else log.sinr_db
    unheard = np.isnan(log.rsrp_dbm) & np.isnan(cell) & np.isnan(log.anchor_pci)
    silent = log.throughput_mbps < _SERVED_MBPS
    runs = Stretches.of(unheard & silent, log.gap_after)
    last = runs.first - 1
    vanished = (last >= 0) & ~unheard[last] & ~log.gap_after[last]
    # The columns of one technology also go blank when the phone moves to another.
    vanished &= ~(np.abs(log.generation[runs.first] - log.generation[last]) > 0)
    # Some tools stop measuring on a phone that has been idle for a while.
    in_use = runs.lead_up(log, HOLD_S + _ONSET_S).share(~silent) > 0
    runs = runs[vanished & (in_use | link.down(log)[last])]
    if not runs.first.size:
        return log
    lost = runs.flags(log) | (runs.lead_up(log, HOLD_S).flags(log) & silent)
    return replace(log, generation=np.where(lost, 0, log.generation))


def _with_gaps_filled(log: Log) -> Log:
    """Some loggers write nothing without service. Such a gap begins as the signal fades out."""
    last = np.flatnonzero(log.gap_after & link.faded(log))
    if not last.size:
        return log
    gap_s = log.time_s[last + 1] - log.time_s[last]
    slowed = log.throughput_mbps[last] <= np.percentile(log.throughput_mbps, 90) / 4
    # The rate may hold up to the end if the signal falls fast, as at the mouth of a tunnel.
    earlier = log.time_s.searchsorted(log.time_s[last] - _FALL_S).clip(max=last - 1).clip(0)
    falling = log.rsrp_dbm[last] <= log.rsrp_dbm[earlier] - _FALL_DB
    longest_s = np.where(link.down(log)[last], _LONGEST_OUTAGE_S, _LONGEST_FADE_S)
    lost = (slowed | falling) & (gap_s <= longest_s)
    missing = np.zeros(log.time_s.size, dtype=np.intp)
    missing[last] = (np.round(gap_s / log.step_s) - 1) * lost
    if missing.sum() > MAX_UNRECORDED_SAMPLES:
        raise InputError(
            f"The log's outages come to more than the limit of {MAX_UNRECORDED_SAMPLES:,} "
            "unrecorded samples. Split it."
        )
    rows = np.repeat(np.arange(missing.size), missing + 1)
    steps_since = np.arange(rows.size) - rows.searchsorted(rows)
    filled, added = log.take(rows), steps_since > 0
    # `take` has made copies. Nothing was measured in a gap, but that no data came.
    for name in set(FIELDS) - {"time_s"}:
        getattr(filled, name)[added] = 0 if name == "throughput_mbps" else np.nan
    for carrier, name in product(filled.component_carriers, CARRIER_FIELDS):
        getattr(carrier, name)[added] = np.nan
    return replace(filled, time_s=filled.time_s + steps_since * log.step_s)
