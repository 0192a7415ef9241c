"""How strong and how clean the serving signal is, and on which technology."""

from math import isnan

import numpy as np

from cellsleuth.causes.contrast import levels
from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.scenario import Scenario

# Above this, a fall in SINR leaves enough for a high MCS.
AMPLE_SINR_DB = 12


@tool("rsrp_dbm", radio=True)
def coverage_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median RSRP of the serving cell during the drop. Weak coverage is under the limit."""
    value, limit = _rsrp_and_limit(scenario, drop, limits)
    if isnan(value):
        return Unknown("the serving RSRP during the drop")
    why = "" if limit == limits.weak_rsrp_dbm else ", as the good samples nearby are weak too"
    return Measurement(
        "rsrp_dbm",
        value,
        limit,
        crossed=value < limit,
        finding=f"RSRP is {value:g} dBm (limit {limit:g}{why})",
        shortfall=(value - limit) / 3,
    )


@tool("sinr_db", "rsrp_dbm", radio=True)
def sinr_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median SINR during the drop. Under the limit at adequate RSRP, it means interference."""
    value, good = levels(scenario, drop, "sinr_db")
    rsrp, _ = _rsrp_and_limit(scenario, drop, limits)
    if isnan(value + rsrp):
        return Unknown("the serving SINR and RSRP during the drop")
    limit = round(float(np.fmax(limits.low_sinr_db, min(good - limits.fade_db, AMPLE_SINR_DB))), 1)
    against = "" if isnan(good) else f", against {good:g} on good samples"
    measured = Measurement(
        "sinr_db",
        value,
        limit,
        crossed=value < limit,
        finding=f"SINR is {value:g} dB at {rsrp:g} dBm{against} (limit {limit:g})",
        shortfall=(value - limit) / 2,
        details={"rsrp_dbm": rsrp},
    )
    return unless_weak(measured, scenario, drop, limits)


@tool("generation")
def technology_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The technology generation during the drop, against the one that gives good throughput."""
    value, limit = typical(scenario.log.generation[drop.rows]), scenario.served_generation
    if isnan(value):
        return Unknown("the technology during the drop")
    return Measurement(
        "generation",
        int(value),
        limit,
        crossed=0 < value < limit,
        finding=(
            f"the phone is on {int(value)}G, and good throughput needs {limit:g}G here"
            if value
            else "the phone has no service"
        ),
        shortfall=np.inf,
    )


def is_weak(scenario: Scenario, drop: Drop, limits: Limits) -> bool:
    value, limit = _rsrp_and_limit(scenario, drop, limits)
    return value < limit


def unless_weak(found: Measurement, scenario: Scenario, drop: Drop, limits: Limits) -> Measurement:
    """Where every signal is weak, noise limits the link, and not the other cells."""
    return found.unless(is_weak(scenario, drop, limits), "the signal itself is weak")


def _rsrp_and_limit(scenario: Scenario, drop: Drop, limits: Limits) -> tuple[float, float]:
    value, good = levels(scenario, drop, "rsrp_dbm")
    return value, round(float(np.fmin(limits.weak_rsrp_dbm, good - limits.fade_db)), 1)
