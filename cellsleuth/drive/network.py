"""Cells, their handover settings, and which cell a PCI means at a place."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from math import acos, cos, isnan, nan
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M, direction, distance_m
from cellsleuth.drive.log import Floats
from cellsleuth.errors import InputError

# A PCI whose nearest user is further away belongs to a cell that the table lacks.
REACH_M = 15_000
SAME_MAST_M = 30
MAX_PCI_USERS = 10_000

_PLACE_FIELDS = "site", "name", "indoor", "longitude", "latitude"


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
    power_dbm: float = nan
    """The total power, or else that of the reference signal. Only differences carry meaning."""
    horizontal_beamwidth_deg: float = nan
    generation: float = nan
    """5 for NR and 4 for LTE, which each have PCIs of their own."""
    name: str = ""
    """The cell's name or ID. The antennas of one cell may have a row each."""
    indoor: bool = False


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
    time_to_trigger_ms: float = nan

    @property
    def a3_margin_db(self) -> float:
        """How much stronger a neighbour must be for a handover."""
        return self.a3_offset_db + (0 if isnan(self.a3_hysteresis_db) else self.a3_hysteresis_db)


@dataclass(frozen=True)
class Unreadable:
    """A value of a cell or configuration table that had to be left blank."""

    pci: int | None
    site: str
    field: str
    line: int
    header: str
    text: str
    reason: str


@dataclass(frozen=True)
class Tables:
    """A network's tables as they were read."""

    cells: tuple[Cell, ...]
    settings: tuple[Settings, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()
    notes: tuple[str, ...] = ()


class Network:
    """Networks reuse PCIs, so each look-up takes a place and a frequency, which may be NaN."""

    def __init__(self, cells: Sequence[Cell], settings: Sequence[Settings]) -> None:
        self._cells, self._entries = cells, settings
        places = np.array([[cell.longitude for cell in cells], [cell.latitude for cell in cells]])
        self._directions = np.ascontiguousarray(direction(*places))
        self._users: dict[tuple[float, float, float], _Group] = {}
        self._by_pci: dict[float, list[int]] = {}
        self._settings: dict[float, list[Settings]] = {}
        for index, cell in enumerate(cells):
            self._by_pci.setdefault(cell.pci, []).append(index)
        for entry in settings:
            self._settings.setdefault(entry.pci, []).append(entry)
        self._arfcns = {cell.arfcn for cell in cells}

    def cell(
        self, pci: float, longitude: float, latitude: float, arfcn: float, generation: float = nan
    ) -> Cell | None:
        # A log may give the SSB's frequency where the table gives the carrier's.
        arfcn = arfcn if not isnan(arfcn) and arfcn in self._arfcns else nan
        key = pci, arfcn, nan if isnan(generation) else generation
        if key not in self._users:
            cells = self._cells
            users = [
                i
                for i in self._by_pci.get(pci, [])
                if not (differ(cells[i].arfcn, arfcn) or differ(cells[i].generation, generation))
            ]
            if len(users) > MAX_PCI_USERS:
                raise InputError(
                    f"More than {MAX_PCI_USERS:,} cells have PCI {pci:g}. "
                    "Check the cell table's PCI column, or cut the table to the drive's region."
                )
            self._users[key] = _Group([cells[i] for i in users], self._directions.take(users, 0))
        return self._users[key].nearest(longitude, latitude)

    def pcis_within(self, reach_m: float, longitude: float, latitude: float) -> set[int]:
        cosines = self._directions @ direction(longitude, latitude)
        near = np.flatnonzero(cosines > cos(reach_m / EARTH_RADIUS_M))
        return {self._cells[index].pci for index in near.tolist()}

    def nearest_site_m(self, longitude: float, latitude: float) -> float:
        cosines = self._directions @ direction(longitude, latitude)
        return acos(min(np.fmax.reduce(cosines), 1)) * EARTH_RADIUS_M

    def settings(self, pci: float, arfcn: float, site: str) -> Settings | None:
        """None if there are none, or several that the frequency and site do not tell apart."""
        found = self._settings.get(pci, [])
        found = [entry for entry in found if entry.arfcn == arfcn] or found
        found = [entry for entry in found if not (site and entry.site) or entry.site == site]
        return found[0] if len(found) == 1 else None


_INDEXES = WeakValueDictionary[tuple[int, int], Network]()


def network_of(cells: tuple[Cell, ...], settings: tuple[Settings, ...]) -> Network:
    """One index for all the scenarios that share these very tables."""
    # A network holds both tuples, so no other takes their identity while it lives.
    key = id(cells), id(settings)
    if (network := _INDEXES.get(key)) is None:
        network = _INDEXES[key] = Network(cells, settings)
    return network


class _Group:
    """The cells that share a PCI. The larger the cosine between two directions, the nearer."""

    def __init__(self, cells: Sequence[Cell], directions: Floats) -> None:
        self._cells, self._directions = cells, directions
        self._masts: dict[bytes, Cell] = {}

    def nearest(self, longitude: float, latitude: float) -> Cell | None:
        if not self._cells:
            return None
        cosines = self._directions.dot(direction(longitude, latitude))
        largest = np.fmax.reduce(cosines)
        if isnan(largest):
            return self._cells[0] if len(self._cells) == 1 else None
        nearest_m = acos(min(max(largest, -1), 1)) * EARTH_RADIUS_M
        if nearest_m > REACH_M:
            return None
        (mast,) = (cosines >= cos((nearest_m + SAME_MAST_M) / EARTH_RADIUS_M)).nonzero()
        if (key := mast.tobytes()) not in self._masts:
            self._masts[key] = _agreed([self._cells[index] for index in mast.tolist()])
        return self._masts[key]


def _agreed(cells: Sequence[Cell]) -> Cell:
    """A mast may give its cells on all bands one PCI. Only what they share is then known."""
    if len(cells) == 1:
        return cells[0]
    names = [field.name for field in fields(Cell) if field.name not in _PLACE_FIELDS]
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
