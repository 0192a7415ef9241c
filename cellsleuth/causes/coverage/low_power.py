"""C22, low power: the sector that should serve the place transmits well under its peers.

The check sees only the serving mast. A log's twin tries every sector near the drop, heard or not.
"""

from math import isnan

from cellsleuth.causes.cause import Cause, Picture, advice
from cellsleuth.causes.evidence.antenna import CELL_DATA
from cellsleuth.causes.evidence.sectors import facing_sector
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import LOW_RSRP, LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Pci, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.masts import masts_of
from cellsleuth.radio.plan.peers import usual

UNDER_PEERS_DB = Limit("under_peers_db", 6, learned=(2, 20))


def power_check(scenario: Scenario, drop: Drop, limits: Limits, pci: Pci = None) -> Result:
    """How many dB the power of the sector that faces the drop, or of the cell with the given
    PCI, is under the median of the cells around it."""
    sector = facing_sector(scenario, drop, pci)
    if isinstance(sector, Unknown):
        return sector
    cell, limit = sector.cell, limits[UNDER_PEERS_DB]
    usual_dbm = usual(masts_of(scenario).peers(cell), "power_dbm")
    if isnan(value := round(usual_dbm - cell.power_dbm, 1)):
        return Unknown(f"the power of PCI {cell.pci} and of the cells around it")
    return Measurement(
        "under_peers_db",
        value,
        limit,
        crossed=value > limit,
        finding=(
            f"PCI {cell.pci} transmits {cell.power_dbm:g} dBm, and the cells around it "
            f"{usual_dbm:g} (limit {limit:g} dB under them)"
        ),
        shortfall=(limit - value) / 2,
        details={"pci": cell.pci, "power_dbm": cell.power_dbm},
    )


CAUSE = Cause(
    code="C22",
    name="low_power",
    title="low power",
    rank=156,
    check=power_check,
    needs=CELL_DATA,
    limits=(UNDER_PEERS_DB,),
    path=(LOW_RSRP, LOW_SINR, LOWER_MCS),
    fix=advice("Find out why PCI {pci} transmits under its peers, and restore its power."),
    option="The sector's transmit power is too low.",
    phrases=r"^(?!.*coverage).*(\b(low|insufficient).(transmit |tx )?power|power (is )?too low)",
    picture=Picture("rivals"),
)
