"""Replays which cell serves: event A3 (TS 38.331, 5.5.4.4), neighbour lists and link failure."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.network import Settings

MEASUREMENT_PERIOD_S = 0.2
# The out-of-sync indications and then timer T310, at their usual values.
_FAILURE_S = 2.2


@dataclass(frozen=True)
class Mobility:
    """What the tables do not say about handovers, and the log has to show."""

    lag_s: float = 0.5
    """How far the phone's filtered measurements trail the levels."""
    flutter_db: float = 0.4
    """Fading within a sample, which its mean hides, lets a neighbour pass the margin this early."""
    failure_db: float = -5
    """The link fails when the serving cell stays this far under all others together."""
    margin_db: float = 3
    time_to_trigger_ms: float = 320
    """These two stand for a cell whose settings are not given."""


@dataclass(frozen=True)
class Replay:
    """A row for each sample, and a column for each of the measurements within it."""

    serving: Rows
    switches: Flags
    """Where a handover or a re-establishment interrupts the data."""


class Measurements:
    """The moments within a stretch's samples at which the phone measures."""

    def __init__(self, time_s: Floats, step_s: float) -> None:
        count = max(round(step_s / MEASUREMENT_PERIOD_S), 1)
        self.shape = time_s.size, count
        self.period_s = step_s / count
        self._time_s = time_s - time_s[0]
        # A sample is the mean of its interval, and so stands for the middle of it.
        within_s = (np.arange(count) - (count - 1) / 2) * self.period_s
        self._moments_s = (self._time_s[:, None] + within_s).ravel()

    def of(self, values: Floats, lag_s: float = 0) -> Floats:
        """Values that have a row for each sample, at each moment."""
        position = np.interp(self._moments_s - lag_s, self._time_s, np.arange(len(values)))
        before = position.astype(np.intp)
        after = np.minimum(before + 1, len(values) - 1)
        return np.asarray(
            values[before] + (position - before)[:, None] * (values[after] - values[before])
        )


def replay(
    levels_dbm: Floats,
    pcis: Rows,
    settings: Sequence[Settings | None],
    first: int,
    moments: Measurements,
    mobility: Mobility,
) -> Replay:
    """`first` is the column of the cell that serves at the start."""
    measured = moments.of(levels_dbm, mobility.lag_s)
    total_mw = (10 ** (measured / 10)).sum(axis=1)
    serving = np.empty(len(measured), dtype=np.intp)
    switches = np.zeros(len(measured), dtype=bool)
    exits: dict[int, list[_Exit]] = {}
    cell, arrival = first, None
    while True:
        if cell not in exits:
            exits[cell] = [
                _a3(measured, cell, pcis, settings[cell], moments.period_s, mobility),
                _failure(measured, cell, total_mw, moments.period_s, mobility),
            ]
        serving[arrival:] = cell
        leaving = [found for way in exits[cell] if (found := way.first_after(arrival))]
        if not leaving:
            return Replay(serving.reshape(moments.shape), switches.reshape(moments.shape))
        arrival, cell = min(leaving)
        switches[arrival] = True


@dataclass(frozen=True)
class _Exit:
    """One way of leaving a cell: the moments at which it is open, and the cell that it leads to."""

    moments: Rows
    targets: Rows
    wait: int
    """The measurements that its condition must last."""

    def first_after(self, arrival: int | None) -> tuple[int, int] | None:
        index = 0 if arrival is None else self.moments.searchsorted(arrival + self.wait)
        if index == self.moments.size:
            return None
        return int(self.moments[index]), int(self.targets[index])


def _a3(
    measured: Floats,
    cell: int,
    pcis: Rows,
    settings: Settings | None,
    period_s: float,
    mobility: Mobility,
) -> _Exit:
    own = settings or Settings(int(pcis[cell]))
    margin_db = mobility.margin_db if isnan(own.a3_margin_db) else own.a3_margin_db
    margin_db -= mobility.flutter_db
    wait_ms = own.time_to_trigger_ms
    wait_s = (mobility.time_to_trigger_ms if isnan(wait_ms) else wait_ms) / 1000
    listed = np.array([own.neighbors is None or pci in own.neighbors for pci in pcis.tolist()])
    listed[cell] = False
    wait = 1 + round(wait_s / period_s)
    triggered = _lasting((measured > measured[:, cell, None] + margin_db) & listed, wait)
    moments = np.flatnonzero(triggered.any(axis=1))
    targets = np.where(triggered[moments], measured[moments], -np.inf).argmax(axis=1)
    return _Exit(moments, targets, wait)


def _failure(
    measured: Floats, cell: int, total_mw: Floats, period_s: float, mobility: Mobility
) -> _Exit:
    """After a radio link failure the phone selects the strongest cell, listed or not."""
    own_mw = 10 ** (measured[:, cell] / 10)
    out_of_sync = own_mw < 10 ** (mobility.failure_db / 10) * (total_mw - own_mw)
    wait = max(round(_FAILURE_S / period_s), 1)
    moments = np.flatnonzero(_lasting(out_of_sync[:, None], wait))
    return _Exit(moments, measured[moments].argmax(axis=1), wait)


def _lasting(condition: Flags, wait: int) -> Flags:
    """Where a condition has held for this many measurements on end."""
    held = condition.cumsum(axis=0)
    held[wait:] -= held[:-wait].copy()
    return np.asarray(held >= wait)
