"""Where the phone is, seen from the antenna that serves it."""

from math import isnan

import numpy as np

from cellsleuth.causes.contrast import signal_held
from cellsleuth.causes.declare import Measurement, Pci, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import Floats, average, typical
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.geometry import depression_deg


@tool("longitude", "latitude", "pci", "cells", radio=True)
def serving_distance(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Distance to the serving cell during the drop, or to the cell with the given PCI."""
    found = _distances_m(scenario, drop, pci)
    if isinstance(found, Unknown):
        return found
    cell, distances = found
    value, limit = round(typical(distances)), limits.max_distance_m
    measured = Measurement(
        "distance_m",
        value,
        limit,
        crossed=value > limit,
        finding=f"PCI {cell.pci} is {value} m away (limit {limit:g} m)",
        shortfall=(limit - value) / (0.2 * limit),
        details={"pci": cell.pci},
    )
    return _unless_signal_held(measured, scenario, drop)


@tool("longitude", "latitude", "pci", "cells", radio=True)
def downtilt_geometry(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Degrees by which the phone is above the main lobe of the serving cell, or of the cell with
    the given PCI. Excessive downtilt leaves the phone above the lobe."""
    found = _distances_m(scenario, drop, pci)
    if isinstance(found, Unknown):
        return found
    cell, distances = found
    above = upper_edge_deg(cell) - depression_deg(cell.height_m, distances)
    if isnan(above[0]):
        return Unknown(f"the height, tilt and vertical beamwidth of PCI {cell.pci}")
    value, limit = round(typical(above), 1) + 0.0, limits.above_beam_deg
    measured = Measurement(
        "above_beam_deg",
        value,
        limit,
        crossed=value > limit,
        finding=(
            f"the phone is {abs(value):g} degrees {'above' if value > 0 else 'below'} the upper "
            f"edge of the beam of PCI {cell.pci}, which is tilted {cell.downtilt_deg:g} degrees "
            f"and {cell.vertical_beamwidth_deg:g} wide (limit {limit:g} above)"
        ),
        shortfall=(limit - value) / 2,
        details={
            "pci": cell.pci,
            "downtilt_deg": cell.downtilt_deg,
            "vertical_beamwidth_deg": cell.vertical_beamwidth_deg,
            "share": round(average(above > limit), 2),
        },
    )
    return _unless_signal_held(measured, scenario, drop)


def upper_edge_deg(cell: Cell) -> float:
    # Measured down from the horizon: a phone seen at a smaller angle is above the beam.
    return cell.downtilt_deg - cell.vertical_beamwidth_deg / 2


def _unless_signal_held(found: Measurement, scenario: Scenario, drop: Drop) -> Measurement:
    held = found.crossed and signal_held(scenario, drop)
    return found.unless(held, "the signal is as strong as where throughput is good")


@remembered
def _distances_m(scenario: Scenario, drop: Drop, pci: int | None) -> tuple[Cell, Floats] | Unknown:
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
