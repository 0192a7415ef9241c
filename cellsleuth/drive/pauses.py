"""The time in a log that is not lost, however low the throughput: no test was loading the link."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from cellsleuth.drive import link
from cellsleuth.drive.log import Flags, Floats, Log, Rows, near
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.drive.stretches import Stretches, samples_in

BACKGROUND_MBPS = 1
"""A phone's own background traffic stays under this."""
TRAFFIC_S = 3
"""So many seconds of traffic, within twice as long, are a test."""

_SLOW_TEST_SHARE = 0.1
_BURST_MBPS = 10
_NEW_RECORDING_S = 60
_BREAK_S = 2
# A link failure is declared only when its timers have run out.
_DECLARED_S = 5
_BORNE_S = 4
_MARKED_S = 10
_RAMP_S, _GROWTH_S, _GROWTH, _RAMP_DIP = 16, 3, 1.1, 0.7
_SCRIPTED_PAUSES, _DOWNLOAD_S, _REGULAR_SHARE, _SIZE_SHARE = 3, 4, 0.25, 0.1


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
    failing = _failing(log, silences, faded, down)
    stopped = ~_broke(scenario, silences, failing)
    healthy = within & stopped & (silences.share(failing) < 0.5)

    before_test = leading & (silences.share(down) < 0.5)
    after_test = trailing & ~leading & stopped
    between_tests = healthy & _released(scenario, silences)
    idle = _with_last_byte(log, silences[before_test | after_test | between_tests], low)

    marked_share = silences.share(marked)
    at_mark = (marked_share >= 0.5) | ((marked_share > 0) & (silences.seconds(log) <= _MARKED_S))
    pausing = (healthy & at_mark) | _scripted(scenario, silences, healthy)
    paused = _with_last_byte(log, silences[pausing], low) | (low & marked)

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
        sustained = _sustained(log, _SLOW_TEST_SHARE * target)
    return bursts | sustained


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


def _failing(log: Log, silences: Stretches, faded: Flags, down: Flags) -> Flags:
    """A weak signal explains no silence if data flowed on it until then, and it stays usable."""
    borne = (silences.lead_up(log, _BORNE_S).share(faded) == 1) & (silences.share(down) < 0.5)
    return faded & ~silences[borne].flags(log)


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
    seconds, starts_s = silences.seconds(log), log.time_s[silences.first]
    if healthy.sum() < _SCRIPTED_PAUSES:
        return np.zeros_like(healthy)
    pause_s = float(np.median(seconds[healthy]))
    alike = healthy & _about(seconds, pause_s, log)
    if alike.sum() < _SCRIPTED_PAUSES:
        return np.zeros_like(healthy)
    spacings_s = np.diff(starts_s[alike])
    spacing_s = float(np.median(spacings_s))
    sizes_mbit = np.diff((log.throughput_mbps * log.duration_s).cumsum()[silences.first[alike]])
    one_size = np.isclose(sizes_mbit, np.median(sizes_mbit), rtol=_SIZE_SHARE)
    is_script = (
        spacing_s - pause_s >= max(_DOWNLOAD_S, 2 * log.step_s)
        and max(_about(spacings_s, spacing_s, log).mean(), one_size.mean()) > 2 / 3
        # Evenly spaced sites make evenly spaced handovers.
        and near(starts_s[alike], scenario.mobility_s, 1, 1).mean() <= 0.5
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
