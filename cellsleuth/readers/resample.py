"""Brings sparse rows to one rate: that of the throughput, on a grid of the log's own clock.

A sample takes the mean of the rows in its interval. Without any, it keeps the last value, but
not for long, and never from before a change of cell. Where the throughput stays blank while
other rows go on, the samples go on too, with no throughput.
"""

from dataclasses import dataclass

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.stretches import Stretches
from cellsleuth.readers.carriers import Columns
from cellsleuth.readers.samples import rate_column

HOLD_S = 3

_BLANK_SAMPLES = 3
"""Fewer blank samples in a row are a logger's jitter, and never an outage."""
_STEPS_S = np.array([0.5, 1, 2, 3, 4, 5, 10, 15, 30, 60])
_IDENTITIES = "pci", "cell_id", "arfcn", "generation", "lte_pci", "lte_arfcn"
_PLACE = "longitude", "latitude", "speed_kmh"
_NEVER_HELD = "_mbps", "paused"


def resample(time_s: Floats, columns: Columns) -> tuple[Floats, Columns]:
    grid = _Grid(time_s, _any(rate_column(columns)))
    stays = {leg: grid.stays(columns, leg) for leg in ("", "lte_")}
    lists = [_any(values) for name, values in columns.items() if name.startswith("neighbor")]
    heard = np.asarray(np.any(lists, axis=0))
    sampled = {}
    for name, values in columns.items():
        stay = stays["lte_" if name.startswith("lte_") else ""]
        field = name.partition(" ")[0]
        if name == "part_mbps":
            sampled[name] = np.column_stack([grid.mean(one, None) for one in values.T])
        elif name.startswith("neighbor"):
            sampled[name] = grid.neighbors(values, heard, stay)
        elif field.endswith(_NEVER_HELD):
            sampled[name] = grid.mean(values, None)
        elif field in _IDENTITIES or name in _PLACE:
            sampled[name] = grid.last(values, stay if "arfcn" in name else None)
        else:
            mean = grid.mean(values, stay)
            empty = np.isnan(mean)
            sampled[name] = np.where(empty, grid.last(values, stay), mean) if empty.any() else mean
    return grid.time_s, sampled


def _any(values: Floats) -> Flags:
    columns = values.reshape(len(values), -1).T
    return np.asarray(~np.all([np.isnan(column) for column in columns], axis=0))


def _long_blanks(intervals: Floats, with_rate: Floats) -> Rows:
    """The first row of each interval that lies in a run of several without throughput."""
    bounds = np.concatenate([[intervals[0] - 1], with_rate, [intervals[-1] + 1]])
    before = np.flatnonzero(np.diff(bounds) > _BLANK_SAMPLES)
    first = intervals.searchsorted(bounds[before], side="right")
    rows = Stretches(first, intervals.searchsorted(bounds[before + 1])).rows()
    return rows[np.diff(intervals[rows], prepend=-np.inf) > 0]


@dataclass(frozen=True)
class _Stays:
    numbers: Rows
    """For each row, a number that rises with every change of serving cell."""
    of_samples: Rows
    """That of each sample's last row."""
    counted: Flags
    """The rows that are on their sample's cell."""


class _Grid:
    """One sample for each interval with throughput, or with rows amid a long lack of it."""

    def __init__(self, row_time_s: Floats, has_rate: Flags) -> None:
        steps = np.diff(np.unique(row_time_s[has_rate]))
        usual_s = np.median(steps) if steps.size else 1
        step_s = _STEPS_S[np.abs(np.log(_STEPS_S / usual_s)).argmin()]
        intervals = np.floor(row_time_s / step_s + 1e-4)
        kept, first = np.unique(intervals[has_rate], return_index=True)
        self.time_s: Floats = row_time_s[has_rate][first]
        if (blank := _long_blanks(intervals, kept)).size:
            places = kept.searchsorted(intervals[blank])
            kept = np.insert(kept, places, intervals[blank])
            self.time_s = np.insert(self.time_s, places, row_time_s[blank])
        self._row_time_s = row_time_s
        self._hold_s = max(HOLD_S, 1.5 * step_s)
        self._first_row = np.searchsorted(intervals, kept)
        self._last_row = np.searchsorted(intervals, kept, side="right") - 1
        self._sample = np.searchsorted(kept, intervals).clip(max=kept.size - 1)
        self._inside = kept[self._sample] == intervals
        self._row_each = kept.size == row_time_s.size

    def stays(self, columns: Columns, leg: str) -> _Stays:
        changes = np.zeros(self._row_time_s.size, dtype=np.intp)
        for name in ("lte_pci",) if leg else ("pci", "cell_id", "generation"):
            if name in columns:
                rows = np.flatnonzero(~np.isnan(columns[name]))
                changes[rows[1:][np.diff(columns[name][rows]) != 0]] = 1
        numbers = changes.cumsum()
        at_end = numbers[self._last_row]
        return _Stays(numbers, at_end, self._inside & (numbers == at_end[self._sample]))

    def mean(self, values: Floats, stay: _Stays | None) -> Floats:
        if self._row_each:
            return values
        rows = np.flatnonzero((self._inside if stay is None else stay.counted) & ~np.isnan(values))
        samples = self._sample[rows]
        totals = np.bincount(samples, values[rows], self.time_s.size)
        counts = np.bincount(samples, minlength=self.time_s.size)
        return np.where(counts > 0, totals / counts.clip(1), np.nan)

    def last(self, values: Floats, stay: _Stays | None) -> Floats:
        present = ~np.isnan(values)
        if self._row_each and present.all():
            return values
        rows, usable = self._latest(present, stay)
        return np.where(usable, values[rows], np.nan)

    def neighbors(self, values: Floats, heard: Flags, stay: _Stays) -> Floats:
        """A list of neighbours is kept whole: a slot that it leaves blank has no cell in it."""
        rows, usable = self._latest(heard, stay)
        if self._row_each:
            return np.where(usable[:, None], values[rows], np.nan)
        since = np.minimum(rows, self._first_row)
        slots = []
        for slot in values.T:
            own, present = self._latest(~np.isnan(slot), stay)
            slots.append(np.where(usable & present & (own >= since), slot[own], np.nan))
        return np.column_stack(slots)

    def _latest(self, present: Flags, stay: _Stays | None) -> tuple[Rows, Flags]:
        filled = np.flatnonzero(present)
        rows = np.append(-1, filled)[filled.searchsorted(self._last_row, side="right")]
        usable = (rows >= 0) & (self.time_s - self._row_time_s[rows] <= self._hold_s)
        if stay is not None:
            usable &= stay.numbers[rows] == stay.of_samples
        return rows, usable
