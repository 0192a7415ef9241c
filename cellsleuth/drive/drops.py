"""Finds the drops in a log: the low samples that no pause excuses, joined into episodes."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from cellsleuth.drive import link
from cellsleuth.drive.log import Flags, Log, Rows, average, known, near
from cellsleuth.drive.lost_time.conditions import condition_ends
from cellsleuth.drive.lost_time.pauses import excused
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.errors import Argument, InputError

MAX_DROPS = 50_000
RECOVERY_S = 2
SILENT_SHARE = 0.05
"""Throughput under this share of the target is next to no traffic."""

_BRIDGED_PAUSE_S = 10
_EVENT_REACH_S = 1
_FLICKERS = 4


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


@remembered
def find_drops(scenario: Scenario) -> tuple[Drop, ...]:
    log, rows = scenario.log, lost_rows(scenario)
    if not rows.size:
        return ()
    if scenario.question:
        # A question asks for one cause, so all of its low samples are one drop.
        return (_drop(log, rows),)
    ends = _episode_ends(scenario, rows) | _technology_ends(log, rows)
    ends |= condition_ends(log, rows, ends)
    if ends.sum() >= MAX_DROPS:
        raise InputError(
            t"The log has more than the limit of {MAX_DROPS:,} drops. "
            t"Split it, or give a lower target with {Argument('threshold_mbps')}."
        )
    return tuple(_drop(log, part) for part in np.split(rows, np.flatnonzero(ends) + 1))


@remembered
def lost_rows(scenario: Scenario) -> Rows:
    """The samples of all drops."""
    low = scenario.log.throughput_mbps < scenario.threshold_mbps
    if scenario.question:
        return np.flatnonzero(low)
    rows = np.flatnonzero(low & ~excused(scenario).flags)
    return rows[~_noise(scenario, rows)] if rows.size else rows


def place(log: Log, drop: Drop) -> tuple[float, float] | None:
    """The latitude and longitude halfway through a drop."""
    rows = drop.rows[~np.isnan(log.longitude[drop.rows] + log.latitude[drop.rows])]
    if not rows.size:
        return None
    middle = rows[rows.size // 2]
    return float(log.latitude[middle]), float(log.longitude[middle])


def _episode_ends(scenario: Scenario, rows: Rows) -> Flags:
    """For each low sample but the last, whether a recovery, a long pause or a gap follows it."""
    log = scenario.log
    recovered = log.duration_s * (log.throughput_mbps >= scenario.threshold_mbps)
    recovered_s = np.diff(recovered.cumsum()[rows]).round(3)
    apart_s = np.diff(log.time_s[rows])
    gaps_before = np.flatnonzero(log.gap_after).searchsorted(rows)
    return (
        (recovered_s > max(RECOVERY_S, log.step_s) + log.step_s / 2)
        | (apart_s > max(_BRIDGED_PAUSE_S, log.gap_s))
        | (np.diff(gaps_before) > 0)
    )


def _technology_ends(log: Log, rows: Rows) -> Flags:
    """No service is no technology: it stays with a fade before it, and the climb out of it."""
    generation = log.generation[rows]
    served = generation != 0
    last_served = generation[np.maximum.accumulate(np.arange(rows.size) * served)]
    cut_off = ~served[1:] & ~link.weak(log)[rows[:-1]]
    return np.asarray((np.abs(np.diff(last_served)) > 0) | cut_off)


def _noise(scenario: Scenario, rows: Rows) -> Flags:
    """A few lone low samples are noise, unless signalling or a fade shows that the link failed."""
    log = scenario.log
    ends = _episode_ends(scenario, rows)
    episode = np.append(0, ends.cumsum())
    lasting = np.bincount(episode) >= _FLICKERS
    lasting[episode[1:][(np.diff(rows) == 1) & ~ends]] = True

    failures_s = [event.time_s for event in scenario.events or () if event.kind != "release"]
    marks_s = np.sort(np.append(scenario.mobility_s, failures_s))
    reach_s = max(_EVENT_REACH_S, log.step_s) - 0.01
    signalled = near(log.time_s[rows], marks_s, log.step_s + 0.01, reach_s)
    silent = log.throughput_mbps[rows] < SILENT_SHARE * scenario.threshold_mbps
    return ~(lasting[episode] | signalled | (silent & link.faded(log)[rows]))


def _drop(log: Log, rows: Rows) -> Drop:
    span = log.clock(rows[0]), log.clock(rows[-1]), round(float(log.duration_s[rows].sum()), 3)
    mean_mbps = average(log.throughput_mbps[rows])
    counts = Counter(known(log.serving[rows]).tolist())
    if not counts:
        return Drop(rows, *span, mean_mbps, None, rows[:0], None)
    main = int(counts.most_common(1)[0][0])
    pci, cell = (main, f"PCI {main}") if "pci" in log.recorded else (None, f"cell {main}")
    return Drop(rows, *span, mean_mbps, pci, rows[log.serving[rows] == main], cell)
