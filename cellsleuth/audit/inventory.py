"""A cell table as arrays: each cell's layer, mast and settings.

A layer is one technology on one frequency. Only cells of one layer interfere or share PCIs.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from cellsleuth.drive.earth import EARTH_RADIUS_M, direction
from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.network import Cell, Settings
from cellsleuth.radio.antenna import HORIZONTAL_BEAMWIDTH_DEG
from cellsleuth.radio.geometry import offset_m, turn_deg

# The sectors of a rooftop site stand on its corners.
ROOF_M = 60
# More cells of one layer in one place have a stand-in for a position.
MOST_SECTORS = 12
_OMNI_DEG, _STREET_LEVEL_M, _SAME_AIM_DEG = 180, 8, 10
_FURTHER_THAN_ANY_PLACE_M = 1e8


class Inventory:
    """Every array has one entry for each cell."""

    def __init__(
        self,
        cells: Sequence[Cell],
        entries: Sequence[Settings],
        corrected: Mapping[int, tuple[float, float] | None] | None = None,
    ) -> None:
        """`corrected` has the misplaced rows, with their true longitude and latitude if known."""
        self.cells, self.entries = cells, entries
        self.pci = np.array([cell.pci for cell in cells], dtype=np.intp)
        self.longitude, self.latitude = self.column("longitude"), self.column("latitude")
        for index, place in (corrected or {}).items():
            if place:
                self.longitude[index], self.latitude[index] = place
        self.arfcn, self.generation = self.column("arfcn"), self.column("generation")
        self.placed = ~np.isnan(self.longitude + self.latitude)
        self.xyz_m = position_m(self.longitude, self.latitude)
        self.layer = numbered(np.nan_to_num(self.generation), np.nan_to_num(self.arfcn, nan=-1))
        self.place = _places(self.xyz_m, self.placed)
        """The same number for all cells that stand together, on any layer. -1 if not placed."""

        width, azimuth = self.column("horizontal_beamwidth_deg"), self.column("azimuth_deg")
        omni = (width >= _OMNI_DEG) | np.isnan(azimuth)
        stack = numbered(self.place, self.layer)
        size = np.bincount(stack)[stack]
        # Site sheets give an indoor system an azimuth of 0 on every cell.
        zeros = (size > 1) & (np.bincount(stack, azimuth != 0)[stack] == 0)
        low = self.column("height_m") < _STREET_LEVEL_M
        self.small: Flags = (self.column("indoor") > 0) | zeros | (low & (omni | (azimuth == 0)))
        """Indoor and street-level cells, which lie under the macro grid and are no part of it."""
        self.azimuth_deg = np.where(omni | self.small, np.nan, azimuth)
        """NaN for a cell that has no direction."""
        self.beamwidth_deg = np.where(width > 0, width, HORIZONTAL_BEAMWIDTH_DEG)
        macro = self.placed & ~self.small
        self.heaped: Flags = macro & (np.bincount(stack, macro)[stack] > MOST_SECTORS)
        self.adrift: Flags = ~self.placed | self.heaped
        """Cells whose true position is not known."""
        self.adrift[[index for index, place in (corrected or {}).items() if not place]] = True

        on_mast = macro & ~self.heaped
        self.mast = np.full(len(cells), -1)
        """The macro cells of one place and layer share a number. -1 for any other cell."""
        self.mast[on_mast] = numbered(stack[on_mast])
        self.sectors: list[list[int]] = [[] for _ in range(self.mast.max() + 1)]
        """The cells of each mast."""
        for index in np.flatnonzero(on_mast).tolist():
            self.sectors[self.mast[index]].append(index)

    def column(self, field: str) -> Floats:
        return np.array([getattr(cell, field) for cell in self.cells], dtype=float)

    def bearing_deg(self, start: Rows, end: Rows) -> Floats:
        longitude, latitude = self.longitude, self.latitude
        east, north = offset_m(longitude[start], latitude[start], longitude[end], latitude[end])
        return np.asarray(np.degrees(np.arctan2(east, north)))

    def apart_m(self, one: Rows | int, other: Rows | int) -> Floats:
        return np.asarray(np.linalg.norm(self.xyz_m[one] - self.xyz_m[other], axis=-1))

    def are_one_cell(self, one: int, other: int) -> bool:
        """Whether two rows with one PCI and layer are antennas or remote radios of one cell."""
        a, b = self.cells[one], self.cells[other]
        together = self.place[one] == self.place[other]
        if a.name and b.name:
            return a.name == b.name and a.site == b.site
        if not together:
            return bool(a.site) and a.site == b.site
        return not abs(turn_deg(*self.azimuth_deg[[one, other]])) > _SAME_AIM_DEG

    @cached_property
    def mixed(self) -> Flags:
        """Cells with no frequency, in a table whose masts plainly carry several."""
        one, other = self.co_sited
        same_aim = abs(turn_deg(self.azimuth_deg[one], self.azimuth_deg[other])) <= _SAME_AIM_DEG
        undirected = np.isnan(self.azimuth_deg[one]) & (self.pci[one] == self.pci[other])
        stacked = np.zeros(len(self.cells))
        stacked[one[same_aim | undirected]] = stacked[other[same_aim | undirected]] = 1
        share = np.bincount(self.layer, stacked + self.heaped) / np.bincount(self.layer)
        return np.asarray(np.isnan(self.arfcn) & (share[self.layer] > 0.25))

    def standing_with(self, cell: int) -> tuple[Cell, ...]:
        """The cells of its site that stand in its place, on any layer."""
        indexes = np.flatnonzero(self.place == self.place[cell]).tolist()
        together = (self.cells[index] for index in indexes)
        return tuple(other for other in together if other.site == self.cells[cell].site)

    @cached_property
    def of_site(self) -> dict[str, list[int]]:
        sites: dict[str, list[int]] = {}
        for index, cell in enumerate(self.cells):
            if cell.site:
                sites.setdefault(cell.site, []).append(index)
        return sites

    @cached_property
    def pcis_in_place(self) -> set[tuple[int, int]]:
        return set(zip(self.place.tolist(), self.pci.tolist(), strict=True))

    @cached_property
    def co_sited(self) -> tuple[Rows, Rows]:
        """Each pair of cells on one mast, once."""
        masts = np.arange(len(self.sectors))
        one, other, _ = self.cell_pairs(masts, masts)
        return one[one < other], other[one < other]

    def cell_pairs(self, masts: Rows, others: Rows) -> tuple[Rows, Rows, Rows]:
        """For pairs of masts, each cell of one with each of the other, and which pair it is of."""
        sizes = np.bincount(self.mast[self.mast >= 0], minlength=len(self.sectors))
        by_mast = np.argsort(self.mast, kind="stable")
        starts = np.count_nonzero(self.mast < 0) + np.cumsum(sizes) - sizes
        counts = sizes[masts] * sizes[others]
        pair = np.repeat(np.arange(masts.size), counts)
        within = np.arange(pair.size) - (np.cumsum(counts) - counts)[pair]
        first, second = np.divmod(within, sizes[others][pair])
        return by_mast[starts[masts][pair] + first], by_mast[starts[others][pair] + second], pair

    @cached_property
    def settings(self) -> list[Settings | None]:
        """None where there are none, or where a row could as well be another cell's."""
        sites, arfcns = any(cell.site for cell in self.cells), set(self.arfcn.tolist())
        rows: dict[tuple[int, str, float | None], list[Settings]] = {}
        for entry in self.entries:
            key = entry.pci, entry.site * sites, entry.arfcn if entry.arfcn in arfcns else None
            rows.setdefault(key, []).append(entry)
        found: list[Settings | None] = []
        claims: dict[int, set[tuple[str, int]]] = {}
        for cell, place in zip(self.cells, self.place.tolist(), strict=True):
            keys = product([cell.pci], (cell.site, ""), (cell.arfcn, None))
            own = next((rows[key] for key in keys if key in rows), [])
            found.append(own[0] if len(own) == 1 else None)
            claims.setdefault(id(found[-1]), set()).add((cell.site, -1 if cell.site else place))
        return [entry if len(claims[id(entry)]) == 1 else None for entry in found]


def position_m(longitude: Floats, latitude: Floats) -> Floats:
    """From the Earth's centre. Over a cell's range, a chord is as long as its arc."""
    return EARTH_RADIUS_M * direction(longitude, latitude)


def keyed(xyz_m: Floats, *keys: Rows | Floats) -> Floats:
    """Points for a tree in which only places with the same keys are near each other."""
    return np.column_stack([xyz_m, *(key * _FURTHER_THAN_ANY_PLACE_M for key in keys)])


def numbered(*columns: Rows | Floats) -> Rows:
    """The same number for rows that agree in every column, counting from 0."""
    numbers = np.zeros(columns[0].size, dtype=np.intp)
    for column in columns:
        codes = np.unique_inverse(column).inverse_indices
        numbers = np.unique_inverse(numbers * column.size + codes).inverse_indices
    return numbers


def _places(xyz_m: Floats, placed: Flags) -> Rows:
    # Rounding first keeps the pairs few, however many rows share a place.
    spots, spot = np.unique((xyz_m[placed] / 10).round() * 10, axis=0, return_inverse=True)
    pairs = KDTree(spots).query_pairs(ROOF_M, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), (len(spots), len(spots)))
    place = np.full(placed.size, -1)
    place[placed] = connected_components(links, directed=False)[1][spot]
    return place
