"""C16, interference: the signal is strong enough, but something drowns it."""

from math import isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.contrast import FADE_DB, levels
from cellsleuth.causes.evidence.neighbors import MOD30_GAP_DB
from cellsleuth.causes.evidence.signal import AMPLE_SINR_DB, rsrp_and_limit
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import LOWER_MCS, weak_signal
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import known
from cellsleuth.drive.scenario import Scenario

LOW_SINR_DB = Limit("low_sinr_db", 0, (20, -10), Phrasing({"db": 1}, "sinr"))


def sinr_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median SINR during the drop. Under the limit at adequate RSRP, it means interference."""
    value, good = levels(scenario, drop, "sinr_db")
    rsrp, _ = rsrp_and_limit(scenario, drop, limits)
    if isnan(value + rsrp):
        return Unknown("the serving SINR and RSRP during the drop")
    limit = round(
        float(np.fmax(limits[LOW_SINR_DB], min(good - limits[FADE_DB], AMPLE_SINR_DB))), 1
    )
    against = "" if isnan(good) else f", against {good:g} on good samples"
    return Measurement(
        "sinr_db",
        value,
        limit,
        crossed=value < limit,
        finding=f"SINR is {value:g} dB at {rsrp:g} dBm{against} (limit {limit:g})",
        shortfall=(value - limit) / 2,
        details={"rsrp_dbm": rsrp},
    )


def find_interferer(found: Found) -> Fix:
    log, rows = found.scenario.log, found.drop.rows
    strong = log.neighbor_rsrp_dbm[rows] > log.rsrp_dbm[rows, None] - found.limits[MOD30_GAP_DB]
    pcis, counts = np.unique(known(log.neighbor_pci[rows][strong]), return_counts=True)
    named = [f"{pci:g}" for pci in pcis[np.argsort(-counts)] if pci != found.drop.pci][:3]
    if named:
        return Fix(
            f"Inspect the tilt, azimuth and load of PCI {', '.join(named)}, which "
            f"{'rivals' if len(named) == 1 else 'rival'} {found.serving} {found.where}."
        )
    return Fix(
        f"Scan the channel of {found.serving} {found.where} for other cells or an outside source."
    )


CAUSE = Cause(
    code="C16",
    name="interference",
    title="interference",
    rank=180,
    check=sinr_check,
    needs=("sinr_db", "rsrp_dbm"),
    limits=(LOW_SINR_DB,),
    path=(Link("low SINR", weak_signal), LOWER_MCS),
    fix=find_interferer,
    option="External interference.",
    phrases=r"^(\W*(external|outside|unknown|strong|severe|co-?channel|radio) )*interference\W*$"
    r"|external interference|^low sinr\W*$",
    picture=Picture("level", "sinr_db"),
)
