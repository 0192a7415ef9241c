"""Which masts border each other, and which of their sectors meet at the border.

No distance is fixed: two masts are adjacent if no third stands between them, in a city or not.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from cellsleuth.audit.inventory import Inventory, keyed, numbered
from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.network import REACH_M
from cellsleuth.radio.geometry import turn_deg

_LOOKED_AT = 10
# The nearest mast to the midpoint of two others, as a share of their own distance to it. On a
# hexagonal grid it is 1 for the first tier, and 0.58 or less for the second.
_CLEAR, _ADJACENT = 0.95, 0.65
# Two towns do not border each other across the empty land between them.
_MOST_SPACINGS = 2.5
# On a hexagonal grid, masts are 1.7 or 2 spacings apart across a missing site.
_HOLE_SPACINGS = 1.5
# Within this share of a beamwidth from boresight, the gain is at most 4.3 dB under its peak.
_FACING_BEAMWIDTHS = 0.6
_MEETING_DEG = 75


@dataclass(frozen=True)
class Pairs:
    """Pairs of cells, each once."""

    one: Rows
    other: Rows

    def where(self, chosen: Flags) -> Pairs:
        return Pairs(self.one[chosen], self.other[chosen])

    def listed(self) -> list[tuple[int, int]]:
        return list(zip(self.one.tolist(), self.other.tolist(), strict=True))


class Borders:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        first = np.array([sectors[0] for sectors in inventory.sectors], dtype=np.intp)
        points = keyed(inventory.xyz_m[first], inventory.layer[first])
        self.tree = KDTree(points)
        """Of the masts, keyed by layer."""
        apart_m, nearest = self.tree.query(points, _LOOKED_AT + 1, distance_upper_bound=REACH_M)
        in_reach = np.isfinite(apart_m)
        self.spacing_m: Floats = np.where(in_reach, apart_m, 0)[:, :4].max(axis=1)
        """From each mast to its third nearest, or to the last that is in reach."""
        in_reach[:, 0] = False
        in_reach[(inventory.mixed | inventory.adrift)[first]] = False
        ends = np.sort([np.nonzero(in_reach)[0], nearest[in_reach]], axis=0)
        one, other = np.divmod(np.unique(ends[0] * first.size + ends[1]), max(first.size, 1))
        length_m = inventory.apart_m(first[one], first[other])
        clearance = self.tree.query((points[one] + points[other]) / 2)[0] / (length_m / 2)
        spacing_m = np.maximum(self.spacing_m[one], self.spacing_m[other])
        adjacent = (clearance >= _ADJACENT) & (length_m <= _MOST_SPACINGS * spacing_m)
        # A site of unknown position leaves a hole, and the masts around it do not meet.
        roomy = length_m > _HOLE_SPACINGS * np.maximum(apart_m[one, 1], apart_m[other, 1])
        adjacent[adjacent & roomy] = ~_list_one_adrift(
            inventory, Pairs(one, other).where(adjacent & roomy)
        )
        self._masts = one[adjacent], other[adjacent]
        self._clear = clearance[adjacent] >= _CLEAR
        self.around: list[set[int]] = [set() for _ in first]
        """The masts that are adjacent to each."""
        for a, b in Pairs(*self._masts).listed():
            self.around[a].add(b)
            self.around[b].add(a)

    @cached_property
    def co_sited(self) -> Pairs:
        """The sectors of one mast that lie side by side."""
        inventory = self._inventory
        one, other = inventory.co_sited
        turn = turn_deg(inventory.azimuth_deg[one], inventory.azimuth_deg[other])
        few = np.bincount(inventory.mast + 1)[inventory.mast[one] + 1] <= 3
        # Of more than three sectors, only the next on each side is a neighbour.
        sides = numbered(
            np.concatenate([one, other]), np.concatenate([turn > 0, turn <= 0]).astype(np.intp)
        )
        beside = _least(np.abs(np.tile(turn, 2)), sides).reshape(2, -1).all(axis=0)
        return Pairs(one, other).where((few | beside) & ~inventory.mixed[one])

    @cached_property
    def nearby(self) -> Pairs:
        """Every cell of a mast with every cell of an adjacent one."""
        return self._across[0]

    @cached_property
    def meeting(self) -> Pairs:
        """Across a clear border, the sector of each mast that points most nearly at the other."""
        pairs, border, off_deg = self._across
        best = _least(off_deg.sum(axis=0), border) & (off_deg <= _MEETING_DEG).all(axis=0)
        return pairs.where(best & self._clear[border])

    @cached_property
    def facing(self) -> Pairs:
        """Across a clear border, sectors that each have the other in the main beam."""
        pairs, border, off_deg = self._across
        beam_deg = self._inventory.beamwidth_deg[np.array([pairs.one, pairs.other])]
        in_beam = (off_deg <= _FACING_BEAMWIDTHS * beam_deg).all(axis=0)
        return pairs.where(in_beam & self._clear[border])

    @cached_property
    def _across(self) -> tuple[Pairs, Rows, Floats]:
        """With each pair's border, and how far each of the two points away from the other."""
        inventory = self._inventory
        one, other, border = inventory.cell_pairs(*self._masts)
        bearing, azimuth = inventory.bearing_deg(one, other), inventory.azimuth_deg
        off_deg = np.abs([turn_deg(bearing, azimuth[one]), turn_deg(bearing + 180, azimuth[other])])
        # An omni cell alone on its mast points every way. Sectors without an azimuth are unknown.
        ends = np.array([one, other])
        omni = (inventory.beamwidth_deg[ends] >= 180) & np.isnan(off_deg)
        return Pairs(one, other), border, np.where(omni, 0, off_deg)


def _list_one_adrift(inventory: Inventory, masts: Pairs) -> Flags:
    """Whether two masts both list a cell whose position is unknown."""
    adrift = set(inventory.pci[inventory.adrift & ~inventory.small].tolist())
    if not adrift:
        return np.zeros(masts.one.size, dtype=bool)
    lists = [(entry and entry.neighbors) or frozenset() for entry in inventory.settings]
    listed = [{pci for cell in cells for pci in lists[cell]} for cells in inventory.sectors]
    shared = [not adrift.isdisjoint(listed[a] & listed[b]) for a, b in masts.listed()]
    return np.array(shared, dtype=bool)


def _least(values: Floats, group: Rows) -> Flags:
    least = np.full(group.max(initial=0) + 1, np.inf)
    np.fmin.at(least, group, values)
    return np.asarray(values == least[group])
