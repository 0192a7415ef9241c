"""C21, a wrong azimuth: the sector that should serve the place points away from it.

The check sees only the serving mast. A log's twin tries every sector near the drop, heard or not.
"""

from math import isnan

from cellsleuth.causes.cause import Cause, Link, Picture, advice
from cellsleuth.causes.evidence.antenna import CELL_DATA
from cellsleuth.causes.evidence.sectors import facing_sector
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import LOW_RSRP, LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Pci, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario

# Between three even sectors no place is over 60 degrees off. At 80, a panel is 18 dB down.
OFF_AZIMUTH_DEG = Limit("off_azimuth_deg", 80, learned=(40, 150))


def azimuth_check(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """Degrees between the drop and the azimuth of the serving mast's nearest sector, or of the
    cell with the given PCI. Over the limit, no sector points at the place."""
    sector = facing_sector(scenario, drop, pci)
    if isinstance(sector, Unknown):
        return sector
    cell, limit = sector.cell, limits[OFF_AZIMUTH_DEG]
    if isnan(sector.off_deg):
        return Unknown(f"the azimuth of PCI {cell.pci}")
    value = round(sector.off_deg)
    return Measurement(
        "off_azimuth_deg",
        value,
        limit,
        crossed=value > limit,
        finding=(
            f"PCI {cell.pci} points at {cell.azimuth_deg:g} degrees, which is {value} away from "
            f"the phone (limit {limit:g})"
        ),
        shortfall=(limit - value) / 15,
        details={"pci": cell.pci, "azimuth_deg": cell.azimuth_deg},
    )


CAUSE = Cause(
    code="C21",
    name="wrong_azimuth",
    title="a wrong azimuth",
    rank=155,
    check=azimuth_check,
    needs=CELL_DATA,
    limits=(OFF_AZIMUTH_DEG,),
    path=(Link("phone beside the main lobe"), LOW_RSRP, LOW_SINR, LOWER_MCS),
    fix=advice(
        "Check the azimuth of PCI {pci} against the site's design: no sector of its mast "
        "faces the road {where}."
    ),
    option="The sector's azimuth points away from the road.",
    phrases=r"^(?!.*tilt).*\bazimuth",
    picture=Picture("rivals"),
)
