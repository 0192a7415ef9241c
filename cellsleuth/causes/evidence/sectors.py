"""The sector that should serve a drop: the one of the serving mast that best faces the place."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from cellsleuth.causes.evidence.antenna import distances_m
from cellsleuth.causes.measurement import Unknown
from cellsleuth.drive.drops import Drop, place
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.geometry import offset_m, turn_deg
from cellsleuth.radio.masts import masts_of


@dataclass(frozen=True)
class Facing:
    cell: Cell
    bearing_deg: float
    """From the mast to the drop."""

    @property
    def off_deg(self) -> float:
        """NaN if the cell's azimuth is not known."""
        return abs(float(turn_deg(self.cell.azimuth_deg, self.bearing_deg)))


@remembered
def facing_sector(scenario: Scenario, drop: Drop, pci: int | None) -> Facing | Unknown:
    """With a PCI, that cell, however it faces."""
    found, spot = distances_m(scenario, drop, pci), place(scenario.log, drop)
    if isinstance(found, Unknown):
        return found
    cell = found[0]
    assert spot
    east, north = offset_m(cell.longitude, cell.latitude, spot[1], spot[0])
    own = Facing(cell, float(np.degrees(np.arctan2(east, north))) % 360)
    if pci is not None or isnan(own.off_deg):
        return own
    sectors = [Facing(sector, own.bearing_deg) for sector in masts_of(scenario).sectors(cell)]
    return min([own, *sectors], key=lambda sector: sector.off_deg)
