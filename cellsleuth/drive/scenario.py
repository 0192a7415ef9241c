"""What every reader produces and every tool reads."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from math import isnan, nan
from typing import Any, Concatenate, Literal

import numpy as np

from cellsleuth.drive.log import Floats, Log, Rows, known
from cellsleuth.drive.network import Cell, Network, Settings, Unreadable, network_of

Direction = Literal["downlink", "uplink"]


@dataclass(frozen=True)
class Option:
    """An answer that a question offers, in the question's own words."""

    label: str
    text: str


@dataclass(frozen=True, order=True)
class Event:
    time_s: float
    kind: str
    """A key under [events] in columns.toml."""
    name: str


@dataclass(frozen=True)
class Source:
    """How a file was read."""

    name: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """For each measurement, the header and the unit that it was read in."""
    start_s: float = nan
    end_s: float = nan
    mean_mbps: float = nan
    target: str = "given"
    """Where the throughput target came from, in words."""
    target_is_derived: bool = False
    changes: tuple[str, ...] = ()
    """The what-ifs, as in 455:downtilt_deg=4, that make the scenario hypothetical."""
    unread: tuple[str, ...] = ()
    """The headers of the columns that were not read, or that hold no value."""
    utc_offset_s: float = nan
    """How far the log's clock is ahead of UTC, if it says."""
    unreadable: tuple[Unreadable, ...] = ()
    direction: Direction = "downlink"
    """Of the log's throughput, and of its grants, PRBs, MCS, rank and BLER."""


@dataclass(frozen=True)
class Rates:
    time_s: Floats
    throughput_mbps: Floats
    paused: Floats


@dataclass(frozen=True)
class Scenario:
    log: Log
    cells: tuple[Cell, ...]
    threshold_mbps: float
    settings: tuple[Settings, ...] = ()
    events: tuple[Event, ...] | None = None
    """In time order. None if no signalling was recorded."""
    options: tuple[Option, ...] = ()
    question: str = field(default="", repr=False)
    """The whole text of a question. Empty for a log."""
    notes: tuple[str, ...] = ()
    source: Source = Source()
    unmended: Rates | None = field(default=None, repr=False)
    """A log's throughput before glitches were left out and outages filled in."""
    driven: Scenario | None = field(default=None, repr=False)
    """Of a what-if, the scenario with the settings that the log was recorded under."""

    def cell(self, pci: float, row: int, arfcn: float | None = None) -> Cell | None:
        """The nearest cell with this PCI at a sample, on the serving frequency by default."""
        log = self.log
        frequency = log.arfcn.item(row) if arfcn is None else arfcn
        # Several tools ask about the same cells at the same sample. NaN is no use as a key.
        key = pci, row, None if isnan(frequency) else frequency
        if key not in self._found:
            place = log.longitude.item(row), log.latitude.item(row)
            self._found[key] = self.network.cell(
                pci, *place, frequency, log.pci_generation.item(row)
            )
        return self._found[key]

    @property
    def is_uplink(self) -> bool:
        return self.source.direction == "uplink"

    @property
    def rate_scale(self) -> float:
        """What is a fair rate in its direction, against the downlink's."""
        return 0.25 if self.is_uplink else 1

    def settings_of(self, pci: float, row: int) -> Settings | None:
        cell = self.cell(pci, row)
        return self.network.settings(pci, self.log.arfcn[row], cell.site if cell else "")

    def events_between(self, start_s: float, end_s: float) -> tuple[Event, ...]:
        first, last = self._events_s.searchsorted((start_s - 1e-3, end_s + 1e-3))
        return (self.events or ())[first:last]

    @cached_property
    def good_speeds_kmh(self) -> Floats:
        return np.sort(known(self.log.speed_kmh[self.good_rows]))

    @cached_property
    def good_rows(self) -> Rows:
        return np.flatnonzero(self.log.throughput_mbps >= self.threshold_mbps)

    @cached_property
    def served_generation(self) -> float:
        """The oldest technology on which throughput is usually good, or else the newest seen."""
        generation, good = self.log.generation, self.log.throughput_mbps >= self.threshold_mbps
        seen = np.unique(known(generation))
        usual = (kind for kind in seen if good[generation == kind].mean() >= 0.5)
        return float(next(usual, seen[-1] if seen.size else nan))

    @cached_property
    def mobility_s(self) -> Floats:
        """The time of every handover, of the serving cell or of its LTE anchor."""
        signalled = [event.time_s for event in self.events or () if event.kind == "handover"]
        anchor = self.log.changes_s(self.log.anchor_pci)
        return np.sort(np.concatenate([self.log.handovers_s, anchor, signalled]))

    @cached_property
    def recorded(self) -> frozenset[str]:
        """The log's measurements that hold any value, and the tables that are present."""
        tables = {"cells": self.cells, "settings": self.settings}
        return self.log.recorded | {name for name, present in tables.items() if present}

    @cached_property
    def network(self) -> Network:
        return network_of(self.cells, self.settings)

    @cached_property
    def worked_out(self) -> dict[Hashable, Any]:
        """The results of `remembered` functions."""
        return {}

    @cached_property
    def _events_s(self) -> Floats:
        return np.array([event.time_s for event in self.events or ()])

    @cached_property
    def _found(self) -> dict[tuple[float, int, float | None], Cell | None]:
        return {}


def remembered[**P, R](
    function: Callable[Concatenate[Scenario, P], R],
) -> Callable[Concatenate[Scenario, P], R]:
    """Works a result out once for each scenario, which keeps it. Callers must not change it."""

    @wraps(function)
    def once(scenario: Scenario, /, *args: P.args, **kwargs: P.kwargs) -> R:
        results, key = scenario.worked_out, (once, *args, *kwargs.items())
        if (result := results.get(key)) is None:
            result = results[key] = function(scenario, *args, **kwargs)
        return result

    return once
