"""Cells, their handover settings, and which cell a PCI means at a place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import isnan, nan, radians
from typing import Any

import numpy as np

from cellsleuth.drive.geometry import EARTH_RADIUS_M, distance_m
from cellsleuth.drive.log import Floats

# A PCI whose nearest user is further away belongs to a cell that the table lacks.
REACH_M = 15_000
SAME_MAST_M = 30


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
class Settings:
    pci: int
    site: str = ""
    arfcn: float = nan
    a3_offset_db: float = nan
    a3_hysteresis_db: float = nan
    a2_threshold_dbm: float = nan
    a5_serving_dbm: float = nan
    pdcch_symbols: float = nan
    neighbors: frozenset[int] | None = None

    @property
    def a3_margin_db(self) -> float:
        """How much stronger a neighbour must be for a handover."""
        return self.a3_offset_db + (0 if isnan(self.a3_hysteresis_db) else self.a3_hysteresis_db)


class Network:
    """Networks reuse PCIs, so each look-up takes a place and a frequency, which may be NaN."""

    def __init__(self, cells: Sequence[Cell], settings: Sequence[Settings]) -> None:
        self._all = cells
        self._cells: dict[float, list[Cell]] = {}
        self._settings: dict[float, list[Settings]] = {}
        for cell in cells:
            self._cells.setdefault(cell.pci, []).append(cell)
        for entry in settings:
            self._settings.setdefault(entry.pci, []).append(entry)
        self._arfcns = {cell.arfcn for cell in cells}

    def cell(self, pci: float, longitude: float, latitude: float, arfcn: float) -> Cell | None:
        cells = self._cells.get(pci, [])
        # A log may give the SSB's frequency where the table gives the carrier's.
        if arfcn in self._arfcns:
            cells = [cell for cell in cells if not differ(cell.arfcn, arfcn)]
        if not cells:
            return None
        if len(cells) == 1 and _surely_in_reach(cells[0], longitude, latitude):
            return cells[0]
        distances = distance_m(longitude, latitude, *_places(cells))
        nearest_m = np.fmin.reduce(distances)
        if isnan(nearest_m):
            return cells[0] if len(cells) == 1 else None
        mast = list(compress(cells, (distances <= nearest_m + SAME_MAST_M).tolist()))
        return _agreed(mast) if nearest_m <= REACH_M else None

    def pcis_within(self, reach_m: float, longitude: float, latitude: float) -> set[int]:
        near = distance_m(longitude, latitude, *self._all_places) < reach_m
        return {self._all[index].pci for index in np.flatnonzero(near).tolist()}

    @cached_property
    def _all_places(self) -> tuple[Floats, Floats]:
        return _places(self._all)

    def settings(self, pci: float, arfcn: float, site: str) -> Settings | None:
        """None if there are none, or several that the frequency and site do not tell apart."""
        found = self._settings.get(pci, [])
        found = [entry for entry in found if entry.arfcn == arfcn] or found
        found = [entry for entry in found if not (site and entry.site) or entry.site == site]
        return found[0] if len(found) == 1 else None


def _places(cells: Sequence[Cell]) -> tuple[Floats, Floats]:
    return np.array([c.longitude for c in cells]), np.array([c.latitude for c in cells])


def _surely_in_reach(cell: Cell, longitude: float, latitude: float) -> bool:
    """No two places are further apart than their degrees, added up, would be on the equator."""
    degrees = abs(cell.longitude - longitude) + abs(cell.latitude - latitude)
    return radians(degrees) * EARTH_RADIUS_M < REACH_M


def _agreed(cells: Sequence[Cell]) -> Cell:
    """A mast may give its cells on all bands one PCI. Only what they share is then known."""
    if len(cells) == 1:
        return cells[0]
    names = "height_m", "azimuth_deg", "downtilt_deg", "vertical_beamwidth_deg", "arfcn"
    differing: dict[str, Any] = {
        name: nan for name in names if len({getattr(cell, name) for cell in cells}) > 1
    }
    return replace(min(cells, key=repr), **differing)


def differ(a: float, b: float) -> bool:
    """Whether both are known, and not the same."""
    return abs(a - b) > 0


def on_separate_sites(a: Cell, b: Cell) -> bool | None:
    if a.site and b.site:
        return a.site != b.site
    apart_m = float(distance_m(a.longitude, a.latitude, b.longitude, b.latitude))
    return None if isnan(apart_m) else apart_m > SAME_MAST_M
