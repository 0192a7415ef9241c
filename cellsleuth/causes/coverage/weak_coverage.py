"""C9, weak coverage: no cell reaches the place with enough power."""

from math import isnan

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.contrast import FADE_DB, levels
from cellsleuth.causes.evidence.power import phone_power
from cellsleuth.causes.evidence.signal import (
    WEAK_RSRP_DBM,
    interference_outweighs_fade,
    rsrp_and_limit,
)
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario


def coverage_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median RSRP of the serving cell during the drop. Weak coverage is under the limit."""
    value, limit = rsrp_and_limit(scenario, drop, limits)
    if isnan(value):
        return Unknown("the serving RSRP during the drop")
    good = levels(scenario, drop, "rsrp_dbm")[1]
    why = "" if limit == limits[WEAK_RSRP_DBM] else f", as the good samples nearby have {good:g}"
    power, clause = phone_power(scenario, drop)
    remark = f", and {clause}" if power == "full" else ""
    return Measurement(
        "rsrp_dbm",
        value,
        limit,
        crossed=value < limit,
        finding=f"RSRP is {value:g} dBm (limit {limit:g}{why}){remark}",
        shortfall=(value - limit) / 3,
    )


def stronger_interference(found: Found) -> str | None:
    outweighed = interference_outweighs_fade(found.scenario, found.drop)
    return "SINR fell far more than the signal did" if outweighed else None


def spare_power(found: Found) -> str | None:
    power, clause = phone_power(found.scenario, found.drop)
    return clause if power == "spare" else None


CAUSE = Cause(
    code="C9",
    name="weak_coverage",
    title="weak coverage",
    rank=160,
    check=coverage_check,
    needs=("rsrp_dbm",),
    limits=(WEAK_RSRP_DBM, FADE_DB),
    path=(Link("low RSRP", spare_power), Link("low SINR", stronger_interference), LOWER_MCS),
    fix=advice(
        "Add coverage {where}: inspect the power, tilt and azimuth of {serving}, or add a cell."
    ),
    option="Weak coverage.",
    phrases=r"^(?!.*tilt).*((weak|poor|insufficient|no).(coverage|signal)"
    r"|coverage (hole|gap)|low rsrp)",
    short_name="coverage",
    picture=Picture("level", "rsrp_dbm"),
)
