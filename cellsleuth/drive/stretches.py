"""Stretches of consecutive samples, handled all at once so that a long log needs no loop."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Log, Rows


@dataclass(frozen=True)
class Stretches:
    first: Rows
    end: Rows
    """The row after each one's last."""

    @classmethod
    def of(cls, flags: Flags, cut_after: Flags | None = None) -> Self:
        """The runs of flagged samples."""
        joined = flags[:-1] & flags[1:]
        if cut_after is not None:
            joined &= ~cut_after[:-1]
        first = np.flatnonzero(flags & ~np.append(False, joined))
        return cls(first, np.flatnonzero(flags & ~np.append(joined, False)) + 1)

    def __getitem__(self, chosen: Flags) -> Self:
        return type(self)(self.first[chosen], self.end[chosen])

    def opening(self, log: Log, seconds: float) -> Self:
        """The first seconds of each."""
        return type(self)(self.first, np.minimum(self.first + samples_in(log, seconds), self.end))

    def lead_up(self, log: Log, seconds: float) -> Self:
        """The seconds before each."""
        return type(self)(np.maximum(self.first - samples_in(log, seconds), 0), self.first)

    def sequel(self, log: Log, seconds: float) -> Self:
        """The seconds after each."""
        end = np.minimum(self.end + samples_in(log, seconds), log.time_s.size)
        return type(self)(self.end, end)

    def seconds(self, log: Log) -> Floats:
        last = self.end - 1
        return log.time_s[last] + log.duration_s[last] - log.time_s[self.first]

    def share(self, flags: Flags) -> Floats:
        """The share of each stretch's samples that is flagged."""
        rows = np.flatnonzero(flags)
        counts = rows.searchsorted(self.end) - rows.searchsorted(self.first)
        return counts / np.maximum(self.end - self.first, 1)

    def total(self, values: Floats | Flags) -> Floats:
        """The sum of what is known in each."""
        sums: Floats = np.append(0.0, np.nancumsum(values))
        return sums[self.end] - sums[self.first]

    def mean(self, values: Floats) -> Floats:
        """The mean of what is known in each, or NaN."""
        counts = self.total(~np.isnan(values))
        return self.total(values) / np.where(counts > 0, counts, np.nan)

    def rows(self) -> Rows:
        sizes = self.end - self.first
        return np.arange(sizes.sum()) + np.repeat(self.end - sizes.cumsum(), sizes)

    def flags(self, log: Log) -> Flags:
        flags = np.zeros(log.time_s.size, dtype=bool)
        flags[self.rows()] = True
        return flags


def samples_in(log: Log, seconds: float) -> int:
    return max(1, round(seconds / log.step_s))


def highest_held(values: Floats, samples: int) -> float:
    """The highest level that so many samples in a row all reach, or 0."""
    count = values.size - samples + 1
    if count < 1:
        return 0
    lowest = values[:count].copy()
    for shift in range(1, samples):
        np.minimum(lowest, values[shift : shift + count], out=lowest)
    return float(lowest.max())
