"""Chooses new PCIs. Each choice counts the earlier ones, so all can be applied together."""

from itertools import permutations

import numpy as np
from scipy.spatial import KDTree

from cellsleuth.audit.inventory import Inventory, keyed
from cellsleuth.audit.tables.borders import Borders
from cellsleuth.drive.log import Rows

LTE_PCIS, NR_PCIS = 504, 1008  # TS 36.211, 6.11 and TS 38.211, 7.4.2.1
# A PCI that none of so many nearest cells has is several tiers from its next use.
_NEAREST_CELLS = 250
_ANY_REUSE_M = 100_000
_ALL = np.arange(NR_PCIS)


class PciPlan:
    def __init__(self, inventory: Inventory, borders: Borders) -> None:
        self._inventory = inventory
        self.pci = inventory.pci.copy()
        """With the changes that are proposed so far."""
        self._pcis: list[int] = self.pci.tolist()
        self._changed: dict[int, dict[int, int]] = {}
        self._placed = np.flatnonzero(inventory.placed)
        self._points = keyed(inventory.xyz_m, inventory.layer)
        self._tree = KDTree(self._points[self._placed])
        self._opposite: list[list[int]] = [[] for _ in inventory.cells]
        for one, other in borders.facing.listed() + borders.co_sited.listed():
            self._opposite[one].append(other)
            self._opposite[other].append(one)
        self._of_nr = (inventory.generation == 5) | (
            np.isnan(inventory.generation) & (np.mean(self.pci >= LTE_PCIS) > 0.1)
        )

    def is_changed(self, *cells: int) -> bool:
        return not self._changed.keys().isdisjoint(cells)

    def proposed(self, *cells: int) -> dict[int, int]:
        """The new PCIs of these cells, with those of any sectors that they change places with."""
        return {
            sector: pci for cell in cells for sector, pci in self._changed.get(cell, {}).items()
        }

    def renumber(self, cell: int, clear_of_mod3: bool = False) -> int | None:
        """A PCI that no cell nearby has, and that adds no mod 3 or mod 30 conflict.

        It shares its remainder with fewer opposite cells if that can be. With `clear_of_mod3`
        it must share it with none.
        """
        opposite = [self._pcis[other] for other in self._opposite[cell]]
        taken = {pci % 3 for pci in opposite}
        remainders = [
            r for r in ((self._pcis[cell] + step) % 3 for step in range(3)) if r not in taken
        ]
        if not self._inventory.placed[cell] or (clear_of_mod3 and not remainders):
            return None
        free = np.zeros(NR_PCIS, dtype=bool)
        first = remainders[0] if remainders else self._pcis[cell] % 3
        free[first : NR_PCIS if self._of_nr[cell] else LTE_PCIS : 3] = True
        for pci in opposite:
            free[pci % 30 :: 30] = False
        near = self._near(cell)
        # An old PCI stays reserved, since the change that frees it may not be made.
        used = np.concatenate([self.pci[near], self._inventory.pci[near]])
        free[used[used < NR_PCIS]] = False
        if (settings := self._inventory.settings[cell]) and settings.neighbors:
            free[[pci for pci in settings.neighbors if pci < NR_PCIS]] = False
        if not (choices := _ALL[free]).size:
            return None
        # Starting at the old PCI spreads the choices, and keeps them within an operator's range.
        return self._assign({cell: int(choices[np.abs(choices - self._pcis[cell]).argmin()])})[cell]

    def exchange(self, cell: int, other: int) -> dict[int, int]:
        """Reorders the PCIs of the cell's mast, if that parts it from the other at no new cost."""
        sectors = self._inventory.sectors[self._inventory.mast[cell]]
        if len(sectors) > 4 or self.is_changed(*sectors):
            return {}
        allowed = self._conflicts({sector: self._pcis[sector] for sector in sectors})
        allowed -= {(cell, other, 3), (cell, other, 30)}
        for order in permutations(self._pcis[sector] for sector in sectors):
            trial = dict(zip(sectors, order, strict=True))
            if (trial[cell] - self._pcis[other]) % 3 and self._conflicts(trial) <= allowed:
                return self._assign({s: pci for s, pci in trial.items() if pci != self._pcis[s]})
        return {}

    def _near(self, cell: int) -> Rows:
        apart_m, nearest = self._tree.query(
            self._points[cell], _NEAREST_CELLS, distance_upper_bound=_ANY_REUSE_M
        )
        found: Rows = nearest[np.isfinite(apart_m)]
        return self._placed[found]

    def _conflicts(self, trial: dict[int, int]) -> set[tuple[int, int, int]]:
        return {
            (cell, other, modulus)
            for cell, pci in trial.items()
            for other in self._opposite[cell]
            for modulus in (3, 30)
            if (pci - trial.get(other, self._pcis[other])) % modulus == 0
        }

    def _assign(self, pcis: dict[int, int]) -> dict[int, int]:
        for cell, pci in pcis.items():
            self.pci[cell] = self._pcis[cell] = pci
        self._changed |= dict.fromkeys(pcis, pcis)
        return pcis
