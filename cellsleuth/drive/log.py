"""A drive's samples, one array for each measurement."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, time, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class Carrier:
    """One component carrier, sample by sample. What is not logged is NaN throughout."""

    generation: int
    """5 for NR, 4 for LTE."""
    index: int
    """0 for the primary cell of its leg, or else the number of the secondary cell."""
    mbps: Floats
    """Of a primary cell, the rate of its whole leg where the log gives no carrier's own."""
    bandwidth_mhz: Floats
    prb: Floats
    mcs: Floats
    rank: Floats
    bler_percent: Floats
    cqi: Floats
    rsrp_dbm: Floats
    rsrq_db: Floats
    sinr_db: Floats
    pci: Floats
    arfcn: Floats
    tx_power_dbm: Floats
    headroom_db: Floats

    def take(self, rows: Rows | Flags | slice) -> Carrier:
        return replace(self, **{name: getattr(self, name)[rows] for name in CARRIER_FIELDS})


@dataclass(frozen=True, eq=False)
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
    """1 where the log itself says that no test ran, or one in the other direction."""
    neighbor_pci: Floats
    neighbor_rsrp_dbm: Floats
    neighbor_arfcn: Floats
    rsrq_db: Floats
    cqi: Floats
    bandwidth_mhz: Floats
    pci_generation: Floats
    """The technology of the cell that `pci` names. On NSA, Android gives the LTE anchor's PCI."""
    tx_power_dbm: Floats
    headroom_db: Floats
    """The phone's transmit power, and how much more it has. Read only for an upload test."""
    component_carriers: tuple[Carrier, ...] = ()
    """NR first, then LTE. Empty for a log with one plain set of columns."""

    def take(self, rows: Rows | Flags | slice) -> Log:
        """The log of these samples alone."""
        carriers = tuple(carrier.take(rows) for carrier in self.component_carriers)
        arrays = {name: getattr(self, name)[rows] for name in FIELDS}
        return Log(**arrays, component_carriers=carriers)

    def clock(self, row: int | np.integer) -> datetime:
        """The time of a sample, on the log's own clock."""
        return clock(float(self.time_s[row]))

    def between(self, start_s: float, end_s: float) -> Rows:
        first, last = self.time_s.searchsorted((start_s - 1e-3, end_s + 1e-3))
        return np.arange(first, last)

    @cached_property
    def recorded(self) -> frozenset[str]:
        """The measurements that hold any value."""
        measured = {*FIELDS, "serving"} - {"pci_generation"}
        return frozenset(name for name in measured if any_known(getattr(self, name)))

    @cached_property
    def serving(self) -> Floats:
        """What tells one serving cell from the next: the PCI, or the cell ID in a log without."""
        return self.pci if any_known(self.pci) else self.cell_id

    @cached_property
    def pcis(self) -> frozenset[float]:
        """Every PCI that serves or is heard."""
        return frozenset(np.union1d(known(self.pci), known(self.neighbor_pci)).tolist())

    @cached_property
    def step_s(self) -> float:
        steps = differences(self.time_s)
        return round(typical(steps[steps > 0]), 3) if steps.any() else 1.0

    @cached_property
    def gap_s(self) -> float:
        """Samples further apart than this have a recording gap between them."""
        return max(5.0, 3 * self.step_s)

    @cached_property
    def gap_after(self) -> Flags:
        return np.append(differences(self.time_s) > self.gap_s, False)

    @cached_property
    def duration_s(self) -> Floats:
        """The time that each sample stands for."""
        steps = differences(np.concatenate([self.time_s, [np.inf]]))
        return np.where(steps > self.gap_s, self.step_s, steps)

    @cached_property
    def handovers_s(self) -> Floats:
        return self.changes_s(self.serving)

    def changes_s(self, values: Floats) -> Floats:
        """When a value differs from the last one known, unless a recording gap lies between."""
        present = ~np.isnan(values)
        times = self.time_s[present]
        changed: Floats = times[1:][
            (differences(values[present]) != 0) & (differences(times) <= self.gap_s)
        ]
        return changed


FIELDS = tuple(field.name for field in fields(Log) if field.name != "component_carriers")
CARRIER_FIELDS = tuple(field.name for field in fields(Carrier))[2:]
"""Like FIELDS, the names of the arrays."""


def make_log(**columns: Floats) -> Log:
    """A log in which every measurement that is not given is missing."""
    samples = columns["time_s"].size
    blank = np.full(samples, np.nan)
    blanks = np.full(columns.get("neighbor_pci", blank[:, None]).shape, np.nan)
    absent = {name: blanks if name.startswith("neighbor") else blank for name in FIELDS}
    return Log(**absent | columns, component_carriers=())


def clock(time_s: float) -> datetime:
    return EPOCH + timedelta(seconds=time_s)


def as_logged(moment: datetime) -> datetime | time:
    """A log with times of day alone is kept in the first days of 1970, which are not shown."""
    return moment.time() if moment.year == EPOCH.year else moment


# A drop has a handful of samples, on which numpy's median, mean and diff spend several times longer
# on their arguments than on the arithmetic. The next few functions do the same without that.


def any_known(values: Floats) -> bool:
    return bool(np.count_nonzero(np.isnan(values)) < values.size)


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def typical(values: Floats) -> float:
    """The median of what is known, or NaN."""
    present = known(values)
    if not present.size:
        return np.nan
    present.sort()
    return float(present.item(present.size // 2) + present.item((present.size - 1) // 2)) / 2


def average(values: Floats | Flags) -> float:
    """The mean, or NaN of nothing."""
    return float(np.add.reduce(values)) / values.size if values.size else np.nan


def differences(values: Floats) -> Floats:
    return values[1:] - values[:-1]


def near(times_s: Floats, marks_s: Floats, before_s: float, after_s: float) -> Flags:
    """For each time, whether it lies this shortly before or after any of the sorted marks."""
    # The millisecond keeps a time at the very edge on one side, whatever the clock reads.
    first = marks_s.searchsorted(times_s - after_s - 1e-3)
    return np.asarray(marks_s.searchsorted(times_s + before_s + 1e-3) > first)
