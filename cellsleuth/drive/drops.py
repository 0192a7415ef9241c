"""Finds the drops in a log, and the pauses that only look like drops."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Literal

import numpy as np

from cellsleuth.drive.log import Flags, Log, Rows, average, known, typical
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.errors import InputError

MAX_DROPS = 50_000
TARGET_SHARE = 0.5
"""The default target, as a share of the good level."""
RECOVERY_S = 2
IDLE_S = 10
SILENT_SHARE = 0.05
"""Throughput under this share of the target is next to no traffic."""

_EVENT_REACH_S = 1
_TRICKLE_SHARE = 0.005
_POOR_RSRP_DBM, _POOR_SINR_DB, _FADE_DB = -100, 0, 3


@dataclass(frozen=True, eq=False)
class Drop:
    rows: Rows
    """The low samples. They need not be adjacent."""
    start: datetime
    end: datetime
    seconds: float
    """The time that the low samples stand for."""
    mean_mbps: float
    pci: int | None
    """The cell that served most of the low samples; of equals, the one that served first."""
    served_rows: Rows
    """The low samples on that cell."""
    cell: str | None
    """That cell in words, by its PCI or else its cell ID."""


@dataclass(frozen=True)
class Pause:
    kind: Literal["idle", "test_pause", "recording_gap"]
    start: datetime
    end: datetime
    seconds: float


def good_level_mbps(log: Log) -> float:
    """The upper quartile of throughput while data flows."""
    rates = known(log.throughput_mbps[~(log.paused > 0)])
    flowing = rates[rates > 0.02 * np.percentile(rates, 95)] if rates.size else rates
    return float(np.percentile(flowing, 75)) if flowing.size else 0


@remembered
def find_drops(scenario: Scenario) -> tuple[Drop, ...]:
    log = scenario.log
    low = log.throughput_mbps < scenario.threshold_mbps
    if scenario.question:
        # A question asks for one cause, so all of its low samples are one drop.
        return (_drop(log, np.flatnonzero(low)),) if low.any() else ()
    paused = low & (log.paused > 0)
    episodes = _episodes(log, low & ~paused & ~_idle(scenario), skipped=paused)
    lasting = (rows for episode in episodes if (rows := _without_noise(scenario, episode)).size)
    kept = list(islice(lasting, MAX_DROPS + 1))
    if len(kept) > MAX_DROPS:
        raise InputError(
            f"The log has more than the limit of {MAX_DROPS:,} drops. "
            "Split it, or give a lower target with --threshold."
        )
    return tuple(_drop(log, rows) for rows in kept)


def find_pauses(scenario: Scenario) -> tuple[Pause, ...]:
    if scenario.question:
        return ()
    log = scenario.log
    low = log.throughput_mbps < scenario.threshold_mbps
    idle = _idle(scenario)
    pauses = [
        Pause("idle" if flags is idle else "test_pause", *_span(log, rows))
        for flags in (idle, low & (log.paused > 0) & ~idle)
        for rows in _runs(log, flags)
    ]
    for row in np.flatnonzero(np.diff(log.time_s) > log.gap_s).tolist():
        missing_s = float(log.time_s[row + 1] - log.time_s[row]) - log.step_s
        pauses.append(Pause("recording_gap", log.clock(row), log.clock(row + 1), missing_s))
    return tuple(sorted(pauses, key=lambda pause: pause.start))


def place(log: Log, drop: Drop) -> tuple[float, float] | None:
    """The latitude and longitude halfway through a drop."""
    rows = drop.rows[~np.isnan(log.longitude[drop.rows] + log.latitude[drop.rows])]
    if not rows.size:
        return None
    middle = rows[rows.size // 2]
    return float(log.latitude[middle]), float(log.longitude[middle])


def _runs(log: Log, flags: Flags) -> list[Rows]:
    rows = np.flatnonzero(flags)
    breaks = (np.diff(rows) > 1) | (np.diff(log.time_s[rows]) > log.gap_s)
    return np.split(rows, np.flatnonzero(breaks) + 1) if rows.size else []


def _episodes(log: Log, low: Flags, skipped: Flags) -> list[Rows]:
    """Low samples, joined across brief recoveries, but not across gaps or changes of technology."""
    rows = np.flatnonzero(low)
    recovered_s = np.diff(np.cumsum(log.duration_s * (~low & ~skipped))[rows]).round(3)
    gaps = np.cumsum(np.diff(log.time_s, prepend=log.time_s[0]) > log.gap_s)
    breaks = (
        (recovered_s > max(RECOVERY_S, log.step_s))
        | (np.diff(gaps[rows]) > 0)
        | (np.abs(np.diff(log.generation[rows])) > 0)
    )
    return np.split(rows, np.flatnonzero(breaks) + 1) if rows.size else []


def _without_noise(scenario: Scenario, rows: Rows) -> Rows:
    """Where no two low samples are adjacent, only those at a handover or an event count."""
    if (np.diff(rows) == 1).any():
        return rows
    log = scenario.log
    reach_s = max(_EVENT_REACH_S, log.step_s) - 0.01

    def signalled(time_s: float) -> bool:
        window = time_s - reach_s, time_s + log.step_s + 0.01
        first, last = np.searchsorted(scenario.mobility_s, window)
        return bool(last > first or scenario.events_between(*window))

    return rows[[signalled(time_s) for time_s in log.time_s[rows]]]


@remembered
def _idle(scenario: Scenario) -> Flags:
    """No traffic on a working link: before the test, after it, or for long within it."""
    log = scenario.log
    low = log.throughput_mbps < scenario.threshold_mbps
    idle = np.zeros(low.size, dtype=bool)
    silent = log.throughput_mbps < SILENT_SHARE * scenario.threshold_mbps
    good = scenario.good_rows
    floors = [
        (values, float(np.fmin(floor, typical(values[good]) - _FADE_DB)))
        for values, floor in ((log.rsrp_dbm, _POOR_RSRP_DBM), (log.sinr_db, _POOR_SINR_DB))
    ]
    for rows in _runs(log, low):
        quiet = rows[silent[rows]]
        at_edge = rows[0] == 0 or rows[-1] == low.size - 1
        if log.duration_s[quiet].sum() < (log.step_s if at_edge else IDLE_S):
            continue
        start_s, end_s = log.time_s[quiet[[0, -1]]]
        trickle = _TRICKLE_SHARE * (4 if at_edge else 1) * scenario.threshold_mbps
        unheard = "rsrp_dbm" in log.recorded and np.isnan(log.rsrp_dbm[quiet]).mean() > 0.5
        faulty = (
            typical(log.throughput_mbps[quiet]) > trickle
            or any(event.kind == "loss" for event in scenario.events_between(start_s - 2, end_s))
            or any(typical(values[quiet]) < floor for values, floor in floors)
            or (unheard and not at_edge)
            # An idle NSA phone gives up NR, but it does not leave LTE.
            or typical(log.generation[quiet]) < min(scenario.served_generation, 4)
            or typical(log.cce_failure[quiet]) > 0.5
        )
        if not faulty and 2 * quiet.size > quiet[-1] - quiet[0]:
            # With the moments on either side, in which the traffic stops or starts.
            ramp_s = max(RECOVERY_S, log.step_s)
            idle[np.intersect1d(rows, log.between(start_s - ramp_s, end_s + ramp_s))] = True
    return idle


def _span(log: Log, rows: Rows) -> tuple[datetime, datetime, float]:
    return log.clock(rows[0]), log.clock(rows[-1]), round(float(log.duration_s[rows].sum()), 3)


def _drop(log: Log, rows: Rows) -> Drop:
    mean_mbps = average(log.throughput_mbps[rows])
    counts = Counter(known(log.serving[rows]).tolist())
    if not counts:
        return Drop(rows, *_span(log, rows), mean_mbps, None, rows[:0], None)
    main = int(counts.most_common(1)[0][0])
    pci, cell = (main, f"PCI {main}") if "pci" in log.recorded else (None, f"cell {main}")
    return Drop(rows, *_span(log, rows), mean_mbps, pci, rows[log.serving[rows] == main], cell)
