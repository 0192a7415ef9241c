"""C2, overshooting: a far cell serves a place that a nearer one should."""

from cellsleuth.causes.cause import Cause, Link, Picture
from cellsleuth.causes.evidence.antenna import CELL_DATA, distances_m, tilt_down
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import LOW_RSRP, LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Pci, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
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


def serving_distance(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Distance to the serving cell during the drop, or to the cell with the given PCI."""
    found = distances_m(scenario, drop, pci)
    if isinstance(found, Unknown):
        return found
    cell, distances = found
    value, limit = round(typical(distances)), limits[MAX_DISTANCE_M]
    return Measurement(
        "distance_m",
        value,
        limit,
        crossed=value > limit,
        finding=f"PCI {cell.pci} is {value} m away (limit {limit:g} m)",
        shortfall=(limit - value) / (0.2 * limit),
        details={"pci": cell.pci},
    )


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
