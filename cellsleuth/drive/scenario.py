"""What every reader produces and every tool reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from cellsleuth.drive.geometry import distance_m

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Log:
    """Samples in time order. NaN is a missing value; neighbours have one column each."""

    time_s: Floats
    throughput_mbps: Floats
    longitude: Floats
    latitude: Floats
    speed_kmh: Floats
    pci: Floats
    rsrp_dbm: Floats
    sinr_db: Floats
    prb: Floats
    neighbor_pci: Floats
    neighbor_rsrp_dbm: Floats

    def clock(self, row: int) -> datetime:
        """The time of a sample, on the log's own clock."""
        return EPOCH + timedelta(seconds=float(self.time_s[row]))


@dataclass(frozen=True)
class Cell:
    pci: int
    site: str = ""
    longitude: float = nan
    latitude: float = nan
    height_m: float = nan
    azimuth_deg: float = nan
    downtilt_deg: float = nan
    vertical_beamwidth_deg: float = nan
    arfcn: float = nan


@dataclass(frozen=True)
class Option:
    """An answer that a question offers, in the question's own words."""

    label: str
    text: str


@dataclass(frozen=True)
class Scenario:
    log: Log
    cells: tuple[Cell, ...]
    threshold_mbps: float
    options: tuple[Option, ...] = ()
    question: str = field(default="", repr=False)
    notes: tuple[str, ...] = ()

    def cell(self, pci: float, row: int) -> Cell | None:
        """The cell that a PCI means at a sample: networks reuse PCIs, so the nearest one."""
        cells = self._cells_by_pci.get(pci, [])
        if len(cells) < 2:
            return cells[0] if cells else None
        here = self.log.longitude[row], self.log.latitude[row]
        distances = [float(distance_m(*here, cell.longitude, cell.latitude)) for cell in cells]
        if any(map(isnan, distances)):
            return None
        return cells[distances.index(min(distances))]

    @cached_property
    def good_rows(self) -> Rows:
        return np.flatnonzero(self.log.throughput_mbps >= self.threshold_mbps)

    @cached_property
    def recorded(self) -> frozenset[str]:
        """The log's fields that hold any value, and "cells" if there is a cell table."""
        fields = {name for name, values in vars(self.log).items() if not np.isnan(values).all()}
        return frozenset(fields | {"cells"} if self.cells else fields)

    @cached_property
    def _cells_by_pci(self) -> Mapping[float, list[Cell]]:
        index: dict[float, list[Cell]] = {}
        for cell in self.cells:
            index.setdefault(cell.pci, []).append(cell)
        return index
