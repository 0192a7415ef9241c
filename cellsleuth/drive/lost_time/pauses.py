"""The time in a log that is not lost, however low the throughput: no test was loading the link."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from cellsleuth.drive import link
from cellsleuth.drive.log import Flags, Floats, Log, Rows, near, typical
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.drive.stretches import Stretches, samples_in

BACKGROUND_MBPS = 1
"""A phone's own background traffic stays under this."""
TRAFFIC_S = 3
"""So many seconds of traffic, within twice as long, are a test."""

_SLOW_TEST_SHARE = 0.1
_BURST_MBPS = 10
_RETURN_SHARE, _SCHEDULED_SHARE = 0.25, 0.5
_NEW_RECORDING_S = 60
_BREAK_S = 2
# A link failure is declared only when its timers have run out.
_DECLARED_S = 5
_BORNE_S, _BORNE_DB = 4, 3
_CRAWL_MBPS, _CRAWL_S, _CRAWL_SHARE = 0.1, 20, 0.75
_MARKED_S = 10
_RAMP_S, _GROWTH_S, _GROWTH, _RAMP_DIP = 16, 3, 1.1, 0.7
_SCRIPTED_PAUSES, _REGULAR_SHARE, _SIZE_SHARE, _LONG_FACTOR = 3, 0.25, 0.1, 3
_CYCLE_S = 10
"""A script takes at least this long to connect, download and wait. Anything faster is flapping."""


@dataclass(frozen=True)
class Pause:
    kind: Literal["idle", "test_pause", "ramp", "recording_gap"]
    start: datetime
    end: datetime
    seconds: float


@dataclass(frozen=True)
class Excused:
    """Low samples that are no fault, by the kind of pause. No sample is of two kinds."""

    idle: Flags
    test_pause: Flags
    ramp: Flags

    @property
    def flags(self) -> Flags:
        return self.idle | self.test_pause | self.ramp


def find_pauses(scenario: Scenario) -> tuple[Pause, ...]:
    if scenario.question:
        return ()
    log, found = scenario.log, excused(scenario)
    gap_after = log.gap_after
    pauses = []
    for kind in "idle", "test_pause", "ramp":
        runs = Stretches.of(getattr(found, kind), gap_after)
        spans = zip(runs.first, runs.end - 1, runs.seconds(log).round(3).tolist(), strict=True)
        pauses += [Pause(kind, log.clock(a), log.clock(b), seconds) for a, b, seconds in spans]
    for row in np.flatnonzero(gap_after).tolist():
        missing_s = float(log.time_s[row + 1] - log.time_s[row]) - log.step_s
        pauses.append(Pause("recording_gap", log.clock(row), log.clock(row + 1), missing_s))
    return tuple(sorted(pauses, key=lambda pause: pause.start))


@remembered
def excused(scenario: Scenario) -> Excused:
    log = scenario.log
    low = log.throughput_mbps < scenario.threshold_mbps
    down = link.down(log)
    marked = (log.paused > 0) & ~down
    if not traffic(scenario).any():
        # Where nothing ever flows, only the signal tells a dead link from one that nobody used.
        idle = low & ~marked & (link.weak(log).mean() <= 0.5)
        return Excused(idle, low & marked, np.zeros_like(low))

    last_of_recording = np.diff(log.time_s, append=np.inf) > max(_NEW_RECORDING_S, log.gap_s)
    silences = Stretches.of(~traffic(scenario), last_of_recording)
    leading, trailing = last_of_recording[silences.first - 1], last_of_recording[silences.end - 1]
    within = ~leading & ~trailing
    faded = link.faded(log)
    failing = _failing(log, silences, faded, down, low)
    stopped = ~_broke(scenario, silences, failing)
    healthy = within & stopped & (silences.share(failing) < 0.5)

    before_test = leading & (silences.share(down) < 0.5)
    after_test = trailing & ~leading & stopped
    between_tests = healthy & _released(scenario, silences)
    idle = _with_last_byte(log, silences[before_test | after_test | between_tests], low)
    idle &= ~(silences[before_test].flags(log) & _crawling(scenario, faded))
    scheduled = _scheduled(scenario) & ~marked
    idle &= ~scheduled

    marked_share = silences.share(marked)
    at_mark = (marked_share >= 0.5) | ((marked_share > 0) & (silences.seconds(log) <= _MARKED_S))
    pausing = (healthy & at_mark) | _scripted(scenario, silences, healthy & ~at_mark)
    paused = (_with_last_byte(log, silences[pausing], low) & ~scheduled) | (low & marked)

    # After a download that was slow to its end, a slow start is the same trouble going on.
    was_good = silences.lead_up(log, TRAFFIC_S).share(~low) > 0
    starts = silences.end[(before_test | between_tests | (pausing & was_good)) & ~trailing]
    ramp = _ramps(log, starts, low & ~down) | _opening_ramp(log, low & ~faded)
    return Excused(idle, paused & ~idle, ramp & ~paused & ~idle)


@remembered
def traffic(scenario: Scenario) -> Flags:
    """The samples that carry a test's data, as opposed to background traffic or none."""
    log, target = scenario.log, scenario.threshold_mbps
    floor = min(BACKGROUND_MBPS * scenario.rate_scale, target)
    bursts = log.throughput_mbps >= max(_BURST_MBPS, target)
    sustained = _sustained(log, floor)
    # A test that is slow at its best may crawl at the level of background traffic.
    if _SLOW_TEST_SHARE * target < floor and sustained.any():
        first, last = log.time_s[sustained][[0, -1]]
        # Before it and after it, that is background traffic unless the link explains it.
        in_test = ((first <= log.time_s) & (log.time_s <= last)) | link.marginal(log)
        sustained = _sustained(log, _SLOW_TEST_SHARE * target) & in_test
    return bursts | sustained | _returns(log, sustained, floor)


def _returns(log: Log, sustained: Flags, floor_mbps: float) -> Flags:
    """Once a test has begun, a rate of its order is its data, however briefly it flows."""
    begun = np.logical_or.accumulate(sustained)
    usual_mbps = typical(log.throughput_mbps[sustained])
    return begun & (log.throughput_mbps >= max(floor_mbps, _RETURN_SHARE * usual_mbps))


def _scheduled(scenario: Scenario) -> Flags:
    """Silence in which the cell goes on granting as it does in the test, so data is waiting.

    PRBs show nothing: they are a mean over the grants, and some tools repeat the last value.
    """
    log, flowing = scenario.log, traffic(scenario)
    granted = (log.grants > 0) & (log.grants >= _SCHEDULED_SHARE * typical(log.grants[flowing]))
    runs = Stretches.of(granted & ~flowing, log.gap_after)
    return runs[runs.seconds(log) >= _BREAK_S].flags(log)


def _sustained(log: Log, floor_mbps: float) -> Flags:
    flowing = log.throughput_mbps >= floor_mbps
    times_s = log.time_s[flowing]
    needed = min(samples_in(log, TRAFFIC_S), flowing.size)
    groups = max(times_s.size - needed + 1, 0)
    close = times_s[needed - 1 :] - times_s[:groups] <= 2 * TRAFFIC_S
    in_group = np.zeros(times_s.size, dtype=bool)
    for member in range(needed):
        in_group[member : member + groups] |= close
    flowing[flowing] = in_group
    return flowing


def _crawling(scenario: Scenario, faded: Flags) -> Flags:
    """A trickle that never lets up, on a link too poor for more. Background packets come and go."""
    log, silent = scenario.log, ~traffic(scenario)
    trickle = silent & (log.throughput_mbps >= _CRAWL_MBPS * scenario.rate_scale)
    runs = Stretches.of(silent & near(log.time_s, log.time_s[trickle], 1, 1), log.gap_after)
    steady = (runs.seconds(log) >= _CRAWL_S) & (runs.share(trickle) >= _CRAWL_SHARE)
    return runs[steady & (runs.share(faded & ~(log.sinr_db >= 0)) >= 0.5)].flags(log)


def _broke(scenario: Scenario, silences: Stretches, failing: Flags) -> Flags:
    """Whether the link failed as the data stopped, and not only later, while it was idle."""
    log = scenario.log
    jammed = failing | (log.cce_failure > 0.5)
    lost = near(log.time_s[silences.first], _events_s(scenario, "loss"), _DECLARED_S, _BREAK_S)
    return (
        (silences.opening(log, _BREAK_S).share(jammed) >= 0.5)
        | lost
        | link.cell_lost(log, silences)
    )


def _failing(log: Log, silences: Stretches, faded: Flags, down: Flags, low: Flags) -> Flags:
    """A weak signal explains no silence if data flows on it too, and it stays usable."""
    before, onset = silences.lead_up(log, _BORNE_S), silences.opening(log, _BORNE_S)
    borne = before.share(faded) == 1
    for flowing in before, silences.sequel(log, _BORNE_S):
        falls_db = [flowing.mean(db) - onset.mean(db) for db in (log.rsrp_dbm, log.sinr_db)]
        borne |= (np.fmax.reduce(falls_db) < _BORNE_DB) & (flowing.share(~low) >= 0.5)
    return faded & ~silences[borne & (silences.share(down) < 0.5)].flags(log)


def _released(scenario: Scenario, silences: Stretches) -> Flags:
    """Whether the network released the phone for inactivity. An NSA phone then gives up NR."""
    log = scenario.log
    left_nr = np.append(False, (log.generation[:-1] == 5) & (log.generation[1:] == 4))
    released = left_nr & np.append(False, ~np.isnan(log.anchor_pci[:-1]))
    rows = log.time_s.searchsorted(_events_s(scenario, "release"), side="right") - 1
    released[rows.clip(0)] = True
    return silences.share(released) > 0


def _events_s(scenario: Scenario, kind: str) -> Floats:
    return np.array([event.time_s for event in scenario.events or () if event.kind == kind])


def _scripted(scenario: Scenario, silences: Stretches, healthy: Flags) -> Flags:
    """Silences of one length that recur after downloads of one duration, or of one size."""
    log = scenario.log
    seconds = silences.seconds(log)
    if healthy.sum() < _SCRIPTED_PAUSES:
        return np.zeros_like(healthy)
    pause_s = float(np.median(seconds[healthy]))
    alike = healthy & _about(seconds, pause_s, log)
    if alike.sum() < _SCRIPTED_PAUSES:
        return np.zeros_like(healthy)
    downloads = Stretches(np.append(0, silences.end), np.append(silences.first, log.time_s.size))
    lengths_s = downloads.total(log.duration_s)
    sizes_mbit = downloads.total(log.throughput_mbps * log.duration_s)
    # The log may open partway through a download.
    whole = np.append(alike, False) & (downloads.first > 0)
    length_s, size_mbit = float(np.median(lengths_s[whole])), np.median(sizes_mbit[whole])
    one_length = _about(lengths_s[whole], length_s, log)
    one_size = np.isclose(sizes_mbit[whole], size_mbit, rtol=_SIZE_SHARE)
    unbroken = (lengths_s > _LONG_FACTOR * length_s) & (sizes_mbit > _LONG_FACTOR * size_mbit)
    is_script = (
        length_s >= 2 * log.step_s
        and length_s + pause_s >= _CYCLE_S
        and max(one_length.mean(), one_size.mean()) > 2 / 3
        # A script pauses all through its test, and a fault only for a part of it.
        and lengths_s[unbroken].sum() < lengths_s.sum() / 2
        # Evenly spaced sites make evenly spaced handovers.
        and near(log.time_s[silences.first[alike]], scenario.mobility_s, 1, 1).mean() <= 0.5
    )
    return alike & is_script


def _about(seconds: Floats, usual_s: float, log: Log) -> Flags:
    return np.abs(seconds - usual_s) <= max(_REGULAR_SHARE * usual_s, log.step_s, 1) + 1e-3


def _with_last_byte(log: Log, silences: Stretches, low: Flags) -> Flags:
    """A download ends partway through a sample, which is low for that reason alone."""
    flags = silences.flags(log)
    last = silences.first[silences.first > 1] - 1
    flags[last[~low[last - 1]]] = True
    return flags & low


def _ramps(log: Log, starts: Rows, low: Flags) -> Flags:
    """TCP's ramp lasts from the first byte until the rate meets the target or stops growing."""
    length, ahead = samples_in(log, _RAMP_S), samples_in(log, _GROWTH_S)
    rows = np.minimum(starts[:, None] + np.arange(length + ahead), low.size - 1)
    highest = np.maximum.accumulate(log.throughput_mbps[rows], axis=1)
    growing = low[rows[:, :length]] & (highest[:, ahead:] >= _GROWTH * highest[:, :length])
    return Stretches(starts, starts + growing.cumprod(axis=1).sum(axis=1)).flags(log)


def _opening_ramp(log: Log, low: Flags) -> Flags:
    """With no silence before it to mark the first byte, a ramp must double and hardly dip."""
    ramp = _ramps(log, np.zeros(1, dtype=np.intp), low)
    rates = log.throughput_mbps[ramp]
    rising = rates >= _RAMP_DIP * np.maximum.accumulate(rates)
    return ramp & (rates.size > 1 and rates[-1] > 2 * rates[0] and rising.all())
