"""C20, carrier loss: secondary carriers were removed, or the phone moved to a narrower carrier."""

from math import isnan

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import carrier_share, handover_dip
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.drive.units import rate

MAX_CARRIER_SHARE = Limit("max_carrier_share", 0.5, learned=(0.05, 0.95))
"""Of the lost Mbps."""

_KEPT_RATE = 0.6


def carrier_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of the lost Mbps that went with carriers which were removed, or are narrower."""
    loss, limit = account(scenario, drop), limits[MAX_CARRIER_SHARE]
    if isnan(share := loss.share("carriers")):
        return Unknown("each carrier's throughput or bandwidth")
    value = round(min(max(share, 0.0), 1.0), 2)
    finding = (
        f"fewer or narrower carriers cost {rate(value * loss.lost_mbps)} Mbps, "
        f"{value:.0%} of the loss (limit {limit:.0%})"
    )
    return Measurement("carrier_share", value, limit, value > limit, finding, (limit - value) / 0.2)


def idle_carriers(found: Found) -> str | None:
    """A network switches off the carriers that a slow flow does not need. Where they are taken
    from a flow that needs them, the carriers that remain stay full."""
    scenario, drop = found.scenario, found.drop
    loss = account(scenario, drop)
    remaining_mbps = loss.good_mbps - sum(loss.by_factor.values())
    full = drop.mean_mbps >= _KEPT_RATE * remaining_mbps
    return None if full else "the carriers that remain are not full"


CAUSE = Cause(
    code="C20",
    name="carrier_loss",
    title="carrier loss",
    rank=185,
    check=carrier_check,
    limits=(MAX_CARRIER_SHARE,),
    path=(Link("less bandwidth", handover_dip, idle_carriers, carries=carrier_share),),
    fix=advice(
        "Check which carriers {serving} may aggregate {where}, their coverage, and the thresholds "
        "at which it adds and releases them."
    ),
    option="Carriers were removed from carrier aggregation.",
    phrases=r"carrier.(loss|aggregation)|(secondary|fewer).(carrier|cell)|\bscells?\b",
    picture=Picture("changes", "carriers"),
)
