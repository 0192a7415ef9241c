"""How much of the carrier the phone was given, and why not more."""

from math import isnan

import numpy as np

from cellsleuth.causes.contrast import factor, levels, link_held, nearby_good, repeated_range
from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.signal import AMPLE_SINR_DB, is_weak
from cellsleuth.causes.timeline import AT_HANDOVER, is_handover_dip
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, known, typical
from cellsleuth.drive.scenario import Scenario

# Under the narrowest usual carrier, 5 MHz: a flow that never gets more is not asking for more.
_SATURATED_PRB = 20
# With no count of grants, only a collapse on an unchanged link points away from the radio.
_COLLAPSE = 0.25


@tool("prb")
def prb_stats(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Mean resource blocks scheduled during the drop. Too few cross the limit."""
    prbs = known(scenario.log.prb[drop.rows])
    if not prbs.size:
        return Unknown("the scheduled PRBs during the drop")
    value, limit, why = round(average(prbs), 1), limits.min_prb, ""
    # Carriers differ in width, so only the good samples nearby count.
    good = repeated_range(np.sort(known(scenario.log.prb[nearby_good(scenario, drop)])))
    if good and good[0] < limit and "min_prb" not in limits.stated:
        limit = round(0.75 * good[0])
        why = f", as throughput is good with {good[0]:.0f} nearby"
    measured = Measurement(
        "mean_prb",
        value,
        limit,
        crossed=value < limit,
        finding=f"{value:g} PRBs are scheduled on average (limit {limit:g}{why})",
        shortfall=(value - limit) / (0.05 * limits.min_prb),
        details={"min_prb": float(prbs.min()), "max_prb": float(prbs.max())},
    )
    if not measured.crossed:
        return measured
    usual, grants = factor(scenario, drop, "prb").good, factor(scenario, drop, "grants")
    unasked = usual < _SATURATED_PRB or value < 0.03 * usual or grants.during < 0.5 * grants.good
    measured = measured.unless(unasked, "there is little data to schedule")
    return measured.unless(is_handover_dip(scenario, drop), AT_HANDOVER)


@tool("cce_failure")
def cce_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of PDCCH allocations that fail during the drop."""
    value, limit = round(typical(scenario.log.cce_failure[drop.rows]), 2), limits.max_cce_failure
    if isnan(value):
        return Unknown("the CCE failure rate during the drop")
    finding = f"{value:.0%} of CCE allocations fail (limit {limit:.0%})"
    return Measurement("cce_failure", value, limit, value > limit, finding, (limit - value) / 0.05)


@tool()
def traffic_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Grants, or else throughput, as a share of the good level. Under the limit on a link that
    has not changed, it means that too little data reaches the base station."""
    log = scenario.log
    grants = factor(scenario, drop, "grants")
    if grants.good > 0 and not isnan(grants.during):
        quantity, what, limit = "grant_share", "grants are", limits.min_grant_share
        value = round(grants.during / grants.good, 2)
    else:
        quantity, what, limit = "traffic_share", "throughput is", _COLLAPSE
        during, good = (
            typical(log.throughput_mbps[rows]) for rows in (drop.rows, nearby_good(scenario, drop))
        )
        value = round(during / good, 2)
    rsrp, sinr = levels(scenario, drop, "rsrp_dbm"), levels(scenario, drop, "sinr_db")
    during_db, good_db = rsrp if isnan(sum(sinr)) else sinr
    if isnan(value + during_db + good_db):
        return Unknown("the SINR or RSRP, during the drop and on good samples")
    finding = f"{what} at {value:.0%} of the good level (limit {limit:.0%})"
    measured = Measurement(quantity, value, limit, value < limit, finding, (value - limit) / 0.1)
    if not measured.crossed:
        return measured
    faded = during_db < good_db - limits.fade_db and not sinr[0] >= AMPLE_SINR_DB
    faded = (faded and not link_held(scenario, drop)) or is_weak(scenario, drop, limits)
    starved = prb_stats(scenario, drop, limits)
    first = drop.rows[0]
    for excused, reason in (
        (faded, "the radio link is worse too"),
        (typical(log.cce_failure[drop.rows]) > limits.max_cce_failure, "the PDCCH is congested"),
        (isinstance(starved, Measurement) and starved.crossed, "the PRBs are short"),
        (is_handover_dip(scenario, drop), AT_HANDOVER),
        (typical(log.generation[drop.rows]) < scenario.served_generation, "on an older technology"),
        (log.time_s[first] - log.time_s[first - 1] > log.gap_s, "it began in a recording gap"),
    ):
        measured = measured.unless(excused, reason)
    return measured
