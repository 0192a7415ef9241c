"""C2, overshooting: a far cell serves a place that a nearer one should."""

from collections.abc import Iterator

import numpy as np

from cellsleuth.causes.cause import Cause, Link, Picture
from cellsleuth.causes.evidence.antenna import CELL_DATA, distances_m, tilt_down
from cellsleuth.causes.evidence.contrast import good_around
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import LOW_RSRP, LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Pci, Result, Unknown
from cellsleuth.drive.drops import Drop, place
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import typical
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.tables.values import QUANTITY

_LENGTHS = {"km": 1000, "miles": 1609.344, "m": 1} | {
    f"{prefix}met{ending}": metres
    for prefix, metres in (("kilo", 1000), ("", 1))
    for ending in ("", "ers", "res")
}
MAX_DISTANCE_M = Limit(
    "max_distance_m",
    1000,
    learned=(50, 15000),
    phrasing=Phrasing(
        _LENGTHS,
        intent="reach|distance|range|away|cover|overshoot|radius",
        option=rf"{QUANTITY} ?({'|'.join(_LENGTHS)})",
    ),
)

# How many times as far as usual a cell must be, where no limit is stated.
_FARTHER = 1.5
# So few good samples on the drop's own cell may be its edges.
_EDGE_SAMPLES = 10


def serving_distance(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Distance to the serving cell during the drop, or to the cell with the given PCI."""
    found = distances_m(scenario, drop, pci)
    if isinstance(found, Unknown):
        return found
    cell, distances = found
    value, limit = round(typical(distances)), limits[MAX_DISTANCE_M]
    why = ""
    if value > limit and not (scenario.question or limits.is_stated(MAX_DISTANCE_M)):
        limit, why = max((limit, ""), *_usual_reach_m(scenario, drop, cell))
    return Measurement(
        "distance_m",
        value,
        limit,
        crossed=value > limit,
        finding=f"PCI {cell.pci} is {value} m away (limit {limit:g} m{why})",
        shortfall=(limit - value) / (0.2 * limit),
        details={"pci": cell.pci},
    )


def _usual_reach_m(scenario: Scenario, drop: Drop, cell: Cell) -> Iterator[tuple[float, str]]:
    """Limits that this network's own geometry sets, each with its reason."""
    log, good = scenario.log, good_around(scenario, drop)
    good = good[~np.isnan(log.longitude[good] + log.latitude[good] + log.pci[good])]
    reaches = [0.0]
    for pci in np.unique(log.pci[good]).tolist():
        rows = good[log.pci[good] == pci]
        if (pci != cell.pci or rows.size > _EDGE_SAMPLES) and (own := scenario.cell(pci, rows[0])):
            away_m = distance_m(
                log.longitude[rows], log.latitude[rows], own.longitude, own.latitude
            )
            reaches.append(typical(away_m))
    reach_m = float(np.nanmax(reaches))
    yield round(_FARTHER * reach_m), f", as throughput is good at {reach_m:.0f} m nearby"
    if spot := place(log, drop):
        nearest_m = scenario.network.nearest_site_m(spot[1], spot[0])
        yield round(_FARTHER * nearest_m), f", as the nearest site is {nearest_m:.0f} m away"


CAUSE = Cause(
    code="C2",
    name="overshooting",
    title="overshooting",
    rank=70,
    check=serving_distance,
    needs=CELL_DATA,
    limits=(MAX_DISTANCE_M,),
    path=(Link("high path loss"), LOW_RSRP, LOW_SINR, LOWER_MCS),
    fix=tilt_down,
    option="Overshooting: the serving cell is more than 1 km away.",
    phrases=r"over[- ]?shoot|coverage distance|too far|distance.{0,40}(exceed|>|over|more than)",
    short_name="distance",
    picture=Picture("beam"),
)
