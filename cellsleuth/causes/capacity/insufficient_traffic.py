"""C15, too little traffic: the server or the transport link does not fill the radio link."""

from math import isnan

from cellsleuth.causes.capacity.low_prb import little_data, prb_stats
from cellsleuth.causes.capacity.pdcch_congestion import MAX_CCE_FAILURE
from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.contrast import FADE_DB, factor, levels, link_held, nearby_good
from cellsleuth.causes.evidence.signal import AMPLE_SINR_DB, is_weak
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import handover_dip
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.scenario import Scenario

MIN_GRANT_SHARE = Limit("min_grant_share", 0.5, learned=(0.95, 0.05))

# With no count of grants, only a collapse on an unchanged link points away from the radio.
_COLLAPSE = 0.25


def traffic_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Grants, or else throughput, as a share of the good level. Under the limit on a link that
    has not changed, it means that too little data reaches the base station."""
    log = scenario.log
    grants = factor(scenario, drop, "grants")
    if grants.good > 0 and not isnan(grants.during):
        quantity, what, limit = "grant_share", "grants are", limits[MIN_GRANT_SHARE]
        value = round(grants.during / grants.good, 2)
    else:
        quantity, what, limit = "traffic_share", "throughput is", _COLLAPSE
        during, good = (
            typical(log.throughput_mbps[rows]) for rows in (drop.rows, nearby_good(scenario, drop))
        )
        value = round(during / good, 2)
    if isnan(value + sum(_signal_db(scenario, drop))):
        return Unknown("the SINR or RSRP, during the drop and on good samples")
    finding = f"{what} at {value:.0%} of the good level (limit {limit:.0%})"
    return Measurement(quantity, value, limit, value < limit, finding, (value - limit) / 0.1)


def _signal_db(scenario: Scenario, drop: Drop) -> tuple[float, float]:
    """SINR, or else RSRP, during the drop and on the good samples."""
    sinr = levels(scenario, drop, "sinr_db")
    return levels(scenario, drop, "rsrp_dbm") if isnan(sum(sinr)) else sinr


def worse_link(found: Found) -> str | None:
    scenario, drop = found.scenario, found.drop
    during_db, good_db = _signal_db(scenario, drop)
    ample = levels(scenario, drop, "sinr_db")[0] >= AMPLE_SINR_DB
    faded = during_db < good_db - found.limits[FADE_DB] and not ample
    worse = (faded and not link_held(scenario, drop)) or is_weak(scenario, drop, found.limits)
    return "the radio link is worse too" if worse else None


def congested_cell(found: Found) -> str | None:
    scenario, drop = found.scenario, found.drop
    if typical(scenario.log.cce_failure[drop.rows]) > found.limits[MAX_CCE_FAILURE]:
        return "the PDCCH is congested"
    prbs = prb_stats(scenario, drop, found.limits)
    short = isinstance(prbs, Measurement) and prbs.crossed
    return (
        "the PRBs are short" if short and not (little_data(found) or handover_dip(found)) else None
    )


def other_link(found: Found) -> str | None:
    log, rows = found.scenario.log, found.drop.rows
    if typical(log.generation[rows]) < found.scenario.served_generation:
        return "on an older technology"
    after_gap = log.time_s[rows[0]] - log.time_s[rows[0] - 1] > log.gap_s
    return "it began in a recording gap" if after_gap else None


CAUSE = Cause(
    code="C15",
    name="insufficient_traffic",
    title="too little traffic",
    rank=190,
    check=traffic_check,
    limits=(MIN_GRANT_SHARE,),
    path=(Link("fewer grants", worse_link, congested_cell, handover_dip, other_link),),
    fix=advice(
        "Check the test server, the application and the transport link of {serving}. The "
        "radio link is not the limit."
    ),
    option="The server or the transport link supplies too little data.",
    phrases=r"\bserver\b|transport|backhaul|insufficient.(\w+ )?traffic",
    picture=Picture("level", "grants"),
)
