"""Where the phone is, seen from an antenna."""

from math import ceil, inf, isnan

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
UNTESTED_TILT_DEG = 4
"""The most that a tilt is moved on geometry alone, with no twin to show what else that does."""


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
    effect = f"takes its main lobe off the road {found.where}"
    fix = tilt_toward(found, cell, ceil(wanted), effect)
    return Fix(f"{fix.action} Check that a nearer cell covers the place.", fix.change)


def tilt_toward(found: Found, cell: Cell, wanted_deg: float, effect: str) -> Fix:
    """`effect` is what the wanted tilt does. A question sends no crew, and gets all of it."""
    now_deg, most_deg = cell.downtilt_deg, inf if found.scenario.question else UNTESTED_TILT_DEG
    new_deg = min(max(wanted_deg, now_deg - most_deg), now_deg + most_deg)
    verb = "Increase" if new_deg > now_deg else "Reduce"
    action = f"{verb} the total downtilt of PCI {cell.pci} from {now_deg:g} to {new_deg:g} degrees"
    if new_deg != wanted_deg:
        action += " and drive again. That is a first step toward the tilt"
    else:
        action += ","
    return Fix(f"{action} which {effect}.", Change(cell.pci, "downtilt_deg", new_deg))
