"""Where the phone is, seen from an antenna."""

from math import ceil, isnan

import numpy as np

from cellsleuth.causes.cause import Fix, Found
from cellsleuth.causes.measurement import Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import Floats, known
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.changes import Change
from cellsleuth.radio.geometry import depression_deg

CELL_DATA = "longitude", "latitude", "pci", "cells"

# One vertical beamwidth off its boresight, an antenna is 12 dB down (TR 38.901, table 7.3-1).
_BEAMWIDTHS_OFF = 1


@remembered
def distances_m(scenario: Scenario, drop: Drop, pci: int | None) -> tuple[Cell, Floats] | Unknown:
    """A cell's distance on the low samples that it served, or on all if it served none."""
    log = scenario.log
    pci = drop.pci if pci is None else pci
    if pci is None:
        return Unknown("the serving PCI during the drop")
    rows = drop.rows[~np.isnan(log.longitude[drop.rows] + log.latitude[drop.rows])]
    if pci in log.pci[drop.rows]:
        rows = rows[log.pci[rows] == pci]
    if not rows.size:
        return Unknown("GPS positions during the drop")
    cell = scenario.cell(pci, rows[0])
    if cell is None or isnan(cell.longitude + cell.latitude):
        return Unknown(f"the position of PCI {pci} in the cell table")
    return cell, distance_m(log.longitude[rows], log.latitude[rows], cell.longitude, cell.latitude)


def angles_deg(found: Found, cell: Cell) -> tuple[float, float]:
    """The least and greatest angle below the horizon at which a cell sees the drop."""
    log, rows = found.scenario.log, found.drop.rows
    distances = distance_m(log.longitude[rows], log.latitude[rows], cell.longitude, cell.latitude)
    angles = known(depression_deg(cell.height_m, distances))
    return (float(angles.min()), float(angles.max())) if angles.size else (np.nan, np.nan)


def tilt_down(found: Found) -> Fix:
    """For a cell that should not reach the drop's place."""
    cell = found.scenario.cell(found.pci, found.drop.rows[0])
    wanted = (
        angles_deg(found, cell)[1] + _BEAMWIDTHS_OFF * cell.vertical_beamwidth_deg
        if cell
        else np.nan
    )
    if cell is None or not wanted > cell.downtilt_deg:
        return Fix(
            f"Lower the power of PCI {found.pci}, or turn it away from the road {found.where}."
        )
    return Fix(
        f"Increase the total downtilt of PCI {cell.pci} from {cell.downtilt_deg:g} to "
        f"{ceil(wanted)} degrees, which takes its main lobe off the road {found.where}. "
        "Check that a nearer cell covers the place.",
        Change(cell.pci, "downtilt_deg", ceil(wanted)),
    )
