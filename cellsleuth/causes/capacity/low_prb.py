"""C8, too few PRBs: other users take most of the carrier."""

import numpy as np

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import carrying_leg, factor, nearby_good, repeated_range
from cellsleuth.causes.evidence.link import SATURATED_PRB, link_quality
from cellsleuth.causes.evidence.signal import is_power_limited
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import handover_dip, phones_share
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, known
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.tables.values import QUANTITY

MIN_PRB = Limit(
    "min_prb",
    160,
    learned=(1000, 5),
    phrasing=Phrasing(
        dict.fromkeys(("prbs", "prb", "rbs", "rb", "resource blocks"), 1),
        option=rf"{QUANTITY}(?![\d.,]* ?(?:%|mb|g\b))()",
    ),
)

_LEAST_SHARE = 0.4


def prb_stats(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Mean resource blocks scheduled during the drop. Too few cross the limit."""
    prb = carrying_leg(scenario, drop).prb
    prbs = known(prb[drop.rows])
    if not prbs.size:
        return Unknown("the scheduled PRBs during the drop")
    value, limit, why = round(average(prbs), 1), limits[MIN_PRB], ""
    # Carriers differ in width, so only the good samples nearby count.
    good = repeated_range(np.sort(known(prb[nearby_good(scenario, drop)])))
    if not (good or scenario.question or limits.is_stated(MIN_PRB)):
        return Unknown("the scheduled PRBs on good samples")
    if good and good[0] < limit and not limits.is_stated(MIN_PRB):
        limit = round(0.75 * good[0])
        why = f", as throughput is good with {good[0]:.0f} nearby"
    return Measurement(
        "mean_prb",
        value,
        limit,
        crossed=value < limit,
        finding=f"{value:g} PRBs are scheduled on average (limit {limit:g}{why})",
        shortfall=(value - limit) / (0.05 * limits[MIN_PRB]),
        details={"min_prb": float(prbs.min()), "max_prb": float(prbs.max())},
    )


def little_data(found: Found) -> str | None:
    prb, grants = (factor(found.scenario, found.drop, name) for name in ("prb", "grants"))
    idle = prb.good < SATURATED_PRB or prb.during < 0.03 * prb.good
    return "there is little data to schedule" if idle or grants.during < 0.5 * grants.good else None


def other_factors(found: Found) -> str | None:
    """A scheduler gives a failing link fewer PRBs, and a narrower carrier has fewer to give."""
    scenario, drop = found.scenario, found.drop
    if is_power_limited(scenario, drop, found.limits):
        return "the phone has too little power for more"
    link = link_quality(scenario, drop)
    if link.is_poor and not link.held:
        return f"{link.measure.upper()} fell too, to {link.during:.1f}"
    share = account(scenario, drop).share("resources")
    return f"that costs only {max(share, 0):.0%} of the lost Mbps" if share < _LEAST_SHARE else None


CAUSE = Cause(
    code="C8",
    name="low_prb",
    title="too few PRBs",
    rank=100,
    check=prb_stats,
    needs=("prb",),
    limits=(MIN_PRB,),
    path=(
        Link(
            "small share of the carrier",
            little_data,
            handover_dip,
            other_factors,
            carries=phones_share,
        ),
    ),
    fix=advice("Check the load on {serving} at this hour, and move users off it or add capacity."),
    option="Fewer than 160 PRBs are scheduled on average.",
    phrases=r"(\b|_)p?rbs?\b|resource blocks?|capacity (is )?insufficient|insufficient capacity",
    short_name="capacity",
    picture=Picture("level", "prb"),
)
