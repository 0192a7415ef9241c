"""A drive's samples, one array for each measurement."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Log:
    """Samples in time order. NaN is a missing value; neighbours have one column each."""

    time_s: Floats
    throughput_mbps: Floats
    longitude: Floats
    latitude: Floats
    speed_kmh: Floats
    generation: Floats
    """5 for NR, 4 for LTE, 3, 2, or 0 for no service."""
    pci: Floats
    cell_id: Floats
    arfcn: Floats
    rsrp_dbm: Floats
    sinr_db: Floats
    anchor_pci: Floats
    grants: Floats
    prb: Floats
    mcs: Floats
    rank: Floats
    bler_percent: Floats
    carriers: Floats
    cce_failure: Floats
    """The share of control-channel allocations that failed."""
    paused: Floats
    """1 where the log itself says that no download ran."""
    neighbor_pci: Floats
    neighbor_rsrp_dbm: Floats
    neighbor_arfcn: Floats

    def clock(self, row: int) -> datetime:
        """The time of a sample, on the log's own clock."""
        return clock(float(self.time_s[row]))

    def between(self, start_s: float, end_s: float) -> Rows:
        first, last = np.searchsorted(self.time_s, (start_s - 1e-3, end_s + 1e-3))
        return np.arange(first, last)

    @cached_property
    def recorded(self) -> frozenset[str]:
        """The measurements that hold any value."""
        names = [*FIELDS, "serving"]
        return frozenset(name for name in names if not np.isnan(getattr(self, name)).all())

    @cached_property
    def serving(self) -> Floats:
        """What tells one serving cell from the next: the PCI, or the cell ID in a log without."""
        return self.cell_id if np.isnan(self.pci).all() else self.pci

    @cached_property
    def pcis(self) -> frozenset[float]:
        """Every PCI that serves or is heard."""
        return frozenset(np.union1d(known(self.pci), known(self.neighbor_pci)).tolist())

    @cached_property
    def step_s(self) -> float:
        steps = np.diff(self.time_s)
        return round(float(np.median(steps[steps > 0])), 3) if steps.any() else 1.0

    @cached_property
    def gap_s(self) -> float:
        """Samples further apart than this have a recording gap between them."""
        return max(5.0, 3 * self.step_s)

    @cached_property
    def duration_s(self) -> Floats:
        """The time that each sample stands for."""
        steps = np.diff(self.time_s, append=np.inf)
        return np.where(steps > self.gap_s, self.step_s, steps)

    @cached_property
    def handovers_s(self) -> Floats:
        return self.changes_s(self.serving)

    def changes_s(self, values: Floats) -> Floats:
        """When a value differs from the last one known, unless a recording gap lies between."""
        present = ~np.isnan(values)
        times = self.time_s[present]
        changed: Floats = times[1:][
            (np.diff(values[present]) != 0) & (np.diff(times) <= self.gap_s)
        ]
        return changed


FIELDS = tuple(field.name for field in fields(Log))


def make_log(**columns: Floats) -> Log:
    """A log in which every measurement that is not given is missing."""
    samples = columns["time_s"].size
    blank = np.full(samples, np.nan)
    blanks = np.full(columns.get("neighbor_pci", blank[:, None]).shape, np.nan)
    absent = {name: blanks if name.startswith("neighbor") else blank for name in FIELDS}
    return Log(**absent | columns)


def clock(time_s: float) -> datetime:
    return EPOCH + timedelta(seconds=time_s)


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def typical(values: Floats) -> float:
    """The median of what is known, or NaN."""
    present = np.sort(known(values))
    if not present.size:
        return np.nan
    return float(present[present.size // 2] + present[(present.size - 1) // 2]) / 2


def near(times_s: Floats, marks_s: Floats, before_s: float, after_s: float) -> Flags:
    """For each time, whether it lies this shortly before or after any of the sorted marks."""
    # The millisecond keeps a time at the very edge on one side, whatever the clock reads.
    first = np.searchsorted(marks_s, times_s - after_s - 1e-3)
    return np.asarray(np.searchsorted(marks_s, times_s + before_s + 1e-3) > first)
