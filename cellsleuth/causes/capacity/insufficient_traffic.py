"""C15, load or too little traffic: the link works, but the phone is sent less than it could take.

Only PRBs and grants tell other users' load from a slow server or transport link.
"""

from math import isnan

import numpy as np

from cellsleuth.causes.capacity.carrier_loss import idle_carriers
from cellsleuth.causes.capacity.pdcch_congestion import MAX_CCE_FAILURE
from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import FADE_DB, carrying_leg, factor, levels
from cellsleuth.causes.evidence.grants import FULL_GRANT_SHARE, starved
from cellsleuth.causes.evidence.link import MOST, link_quality
from cellsleuth.causes.evidence.signal import is_power_limited, is_weak
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import handover_dip, idle_application, no_data, phones_share
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, typical
from cellsleuth.drive.lost_time.conditions import AMPLE_SINR_DB
from cellsleuth.drive.scenario import Scenario

MIN_GRANT_SHARE = Limit("min_grant_share", 0.5, learned=(0.95, 0.05))

_MIN_TRAFFIC_SHARE = 0.85


def traffic_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Grants, or else throughput, as a share of what the radio link would give. Under the limit,
    too little data reaches the base station, or other users take the cell."""
    grants, link = factor(scenario, drop, "grants"), link_quality(scenario, drop)
    radio = [link.kept, *(sum(levels(scenario, drop, name)) for name in ("sinr_db", "rsrp_dbm"))]
    leg = carrying_leg(scenario, drop)
    rsrp, sinr, mcs = (np.isnan(v[drop.rows]) for v in (leg.rsrp_dbm, leg.sinr_db, leg.mcs))
    unheard = rsrp & sinr & mcs
    if np.isnan(radio).all() or average(unheard) > 0.5:
        return Unknown("the MCS, SINR or RSRP, during the drop and on good samples")
    if grants.good > 0 and not isnan(grants.during):
        quantity, limit = "grant_share", limits[MIN_GRANT_SHARE]
        if not limits.is_stated(MIN_GRANT_SHARE) and starved(scenario, drop):
            limit = max(limit, FULL_GRANT_SHARE)
        value = round(grants.during / grants.good, 2)
        finding = f"grants are at {value:.0%} of the good level (limit {limit:.0%})"
    else:
        quantity, limit = "traffic_share", _MIN_TRAFFIC_SHARE
        possible_mbps = account(scenario, drop).good_mbps * float(np.fmin(link.kept, 1))
        value = round(drop.mean_mbps / possible_mbps, 2)
        finding = (
            f"the phone gets {value:.0%} of what this radio link gives on good samples "
            f"(limit {limit:.0%})"
        )
    return Measurement(quantity, value, limit, value < limit, finding, (value - limit) / 0.1)


def worse_link(found: Found) -> str | None:
    scenario, drop = found.scenario, found.drop
    link = link_quality(scenario, drop)
    if starved(scenario, drop) or no_data(found):
        return None
    if is_power_limited(scenario, drop, found.limits):
        return "the phone has too little power for more"
    if not isnan(link.kept):
        worse = link.is_the_limit or (not link.held and is_weak(scenario, drop, found.limits))
    else:
        sinr = levels(scenario, drop, "sinr_db")
        during_db, good_db = levels(scenario, drop, "rsrp_dbm") if isnan(sum(sinr)) else sinr
        faded = during_db < good_db - found.limits[FADE_DB] and not sinr[0] >= AMPLE_SINR_DB
        worse = faded or is_weak(scenario, drop, found.limits)
    return "the radio link is worse too" if worse else None


def fewer_carriers(found: Found) -> str | None:
    explained = account(found.scenario, found.drop).share("carriers") > MOST
    return "fewer carriers explain that" if explained and not idle_carriers(found) else None


def congested_pdcch(found: Found) -> str | None:
    failing = typical(found.scenario.log.cce_failure[found.drop.rows])
    return "the PDCCH is congested" if failing > found.limits[MAX_CCE_FAILURE] else None


def at_handover(found: Found) -> str | None:
    return None if idle_application(found) else handover_dip(found)


def other_link(found: Found) -> str | None:
    log, rows = found.scenario.log, found.drop.rows
    if typical(log.generation[rows]) < min(found.scenario.served_generation, 4):
        return "the phone is on an older technology"
    after_gap = log.time_s[rows[0]] - log.time_s[rows[0] - 1] > log.gap_s
    return "it began in a recording gap" if after_gap else None


def look_upstream(found: Found) -> Fix:
    source = "the test server, the application and the transport link"
    if idle_application(found):
        return Fix("The application sends in bursts. Repeat the test with a continuous transfer.")
    if found.measurement.quantity == "grant_share":
        return Fix(f"Check {source} of {found.serving}, which gave few grants, and then its load.")
    missing = "grants" if "prb" in found.scenario.recorded else "PRBs and grants"
    return Fix(
        f"Check the load on {found.serving} at this hour, and {source}. To tell load from "
        f"traffic, log the scheduled {missing}."
    )


CAUSE = Cause(
    code="C15",
    name="insufficient_traffic",
    title="load or too little traffic",
    rank=190,
    check=traffic_check,
    limits=(MIN_GRANT_SHARE,),
    path=(
        Link(
            "less data is scheduled",
            worse_link,
            fewer_carriers,
            congested_pdcch,
            at_handover,
            other_link,
            carries=phones_share,
        ),
    ),
    fix=look_upstream,
    option="The server or the transport link supplies too little data.",
    phrases=r"\bserver\b|transport|backhaul|insufficient.(\w+ )?traffic",
    short_name="too little traffic",
    picture=Picture("level", "grants"),
)
