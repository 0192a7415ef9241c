"""How much of the carrier the phone was given."""

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.tools.contrast import good_range, known
from cellsleuth.tools.declare import Measurement, Result, Unknown, tool
from cellsleuth.tools.limits import Limits


@tool("prb")
def prb_stats(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Mean resource blocks scheduled during the drop. Too few cross the limit."""
    prbs = known(scenario.log.prb[drop.rows])
    if not prbs.size:
        return Unknown("the scheduled PRBs during the drop")
    value, limit, why = round(float(prbs.mean()), 1), limits.min_prb, ""
    good = good_range(scenario, scenario.log.prb)
    if good and good[0] < limit:
        limit, why = round(0.9 * good[0]), f", as throughput is good with {good[0]:.0f} elsewhere"
    return Measurement(
        "mean_prb",
        value,
        limit,
        crossed=value < limit,
        finding=f"{value:g} PRBs are scheduled on average (limit {limit:g}{why})",
        shortfall=(value - limit) / (0.05 * limits.min_prb),
        details={"min_prb": float(prbs.min()), "max_prb": float(prbs.max())},
    )
