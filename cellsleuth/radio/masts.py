"""The cells of a table by where they stand."""

from collections.abc import Sequence
from math import cos, isnan

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M, direction
from cellsleuth.drive.network import REACH_M, SAME_MAST_M, Cell
from cellsleuth.drive.scenario import Scenario, remembered

_PEERS = 30


class Masts:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        table = np.array([(c.longitude, c.latitude, c.arfcn) for c in cells]).reshape(-1, 3)
        self._directions = np.ascontiguousarray(direction(table[:, 0], table[:, 1]))
        self._arfcns = table[:, 2]
        self._peers: dict[Cell, list[Cell]] = {}

    def around(
        self, longitude: float, latitude: float, arfcn: float, most: int, reach_m: float = REACH_M
    ) -> list[Cell]:
        """The nearest cells on a frequency, nearest first."""
        if isnan(longitude + latitude):
            return []
        cosines = self._directions @ direction(longitude, latitude)
        near = np.flatnonzero(cosines > cos(reach_m / EARTH_RADIUS_M))
        near = near[~(np.abs(self._arfcns[near] - arfcn) > 0)]
        nearest = near[np.argsort(-cosines[near], kind="stable")[:most]]
        return [self._cells[index] for index in nearest.tolist()]

    def sectors(self, cell: Cell) -> list[Cell]:
        """The cells on a cell's mast and frequency, itself among them, by PCI."""
        found = self.around(cell.longitude, cell.latitude, cell.arfcn, _PEERS, SAME_MAST_M)
        by_pci = {sector.pci: sector for sector in (*found, cell)}
        return [by_pci[pci] for pci in sorted(by_pci)]

    def peers(self, cell: Cell) -> list[Cell]:
        """The other cells nearest to it on its frequency."""
        if cell not in self._peers:
            nearest = self.around(cell.longitude, cell.latitude, cell.arfcn, _PEERS + 1)
            self._peers[cell] = [peer for peer in nearest if peer is not cell]
        return self._peers[cell]


@remembered
def masts_of(scenario: Scenario) -> Masts:
    return Masts(scenario.cells)
