"""Says so, and why, if a cell or configuration table is not of the network that was driven."""

from collections.abc import Mapping

import numpy as np

from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import typical
from cellsleuth.drive.network import REACH_M
from cellsleuth.drive.scenario import Scenario


def mismatch_notes(scenario: Scenario, names: Mapping[str, str]) -> list[str]:
    """`names` are those of the files, by role."""
    log = scenario.log
    served = np.flatnonzero(~np.isnan(log.pci))
    # A PCI is reused along a route, so each stay on a cell is looked up, at its middle.
    starts = np.flatnonzero(np.diff(log.pci[served], prepend=-1))
    middles = served[(starts + np.append(starts[1:], served.size)[: starts.size]) // 2].tolist()
    stays = [(log.pci.item(row), row) for row in middles]
    notes = []
    if "cells" in names and not any(scenario.cell(*stay) for stay in stays):
        notes.append(f"No serving cell is in the cell table {names['cells']}: {_reason(scenario)}.")
    if "config" in names and not any(scenario.settings_of(*stay) for stay in stays):
        notes.append(f"No serving cell is in the configuration table {names['config']}.")
    return notes


def _reason(scenario: Scenario) -> str:
    log, cells = scenario.log, scenario.cells
    if "pci" not in log.recorded:
        return "the log has no PCI"
    east, north = np.array([(cell.longitude, cell.latitude) for cell in cells]).T
    middle = typical(log.longitude), typical(log.latitude)
    nearest_m = np.fmin.reduce(distance_m(east, north, *middle))
    if nearest_m > REACH_M:
        swapped = np.fmin.reduce(distance_m(north, east, *middle)) < REACH_M
        advice = ", and its longitude and latitude seem to be swapped" if swapped else ""
        return f"its nearest cell is {nearest_m / 1000:,.0f} km from the route{advice}"
    generation = typical(log.pci_generation)
    if all(abs(cell.generation - generation) > 0 for cell in cells):
        return "its cells are of another technology than the log's"
    if np.isnan(nearest_m) and any(cell.pci in log.pcis for cell in cells):
        return "the log has no position to tell the cells with one PCI apart"
    return "it has none of their PCIs near the route"
