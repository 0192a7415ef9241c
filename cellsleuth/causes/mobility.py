"""How fast the phone moves, and how often it changes cell."""

from math import ceil

import numpy as np

from cellsleuth.causes.contrast import repeated_range
from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import differences, known, near, typical
from cellsleuth.drive.scenario import Scenario

# A handover just outside the low samples still belongs to the drop.
_MARGIN_S = 2


@tool("speed_kmh", radio=True)
def speed_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median speed of the vehicle during the drop."""
    speeds = known(scenario.log.speed_kmh[drop.rows])
    if not speeds.size:
        return Unknown("the speed during the drop")
    value, limit, why = round(typical(speeds), 1), limits.max_speed_kmh, ""
    good = repeated_range(scenario.good_speeds_kmh)
    if good and good[1] > limit and "max_speed_kmh" not in limits.stated:
        limit, why = round(1.1 * good[1]), f", as throughput is good at {good[1]:.0f} elsewhere"
    return Measurement(
        "speed_kmh",
        value,
        limit,
        crossed=value > limit,
        finding=f"the vehicle moves at {value:g} km/h (limit {limit:g} km/h{why})",
        shortfall=(limit - value) / (0.1 * limit),
        details={"max_speed_kmh": float(speeds.max())},
    )


@tool("serving")
def handover_count(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Changes of serving cell during the drop. Frequent handovers reach the limit."""
    if drop.cell is None:
        return Unknown("the serving PCI during the drop")
    value, low_s = handovers_in(scenario, drop), scenario.log.time_s[drop.rows]
    low_for_s = round(float(np.minimum(differences(low_s), 2 * _MARGIN_S).sum()), 3)
    limit = ceil(limits.frequent_handovers * max(1, low_for_s / limits.handover_window_s))
    return Measurement(
        "handovers",
        value,
        limit,
        crossed=value >= limit,
        finding=(
            f"the serving cell changes {value} time{'' if value == 1 else 's'} "
            f"({limit} or more is frequent)"
        ),
        shortfall=(limit - value) / (limit / 3),
    )


def handovers_in(scenario: Scenario, drop: Drop) -> int:
    log = scenario.log
    low_s, margin_s = log.time_s[drop.rows], max(_MARGIN_S, log.step_s)
    first, last = log.handovers_s.searchsorted((low_s[0] - margin_s - 1, low_s[-1] + margin_s + 1))
    return int(np.count_nonzero(near(log.handovers_s[first:last], low_s, margin_s, margin_s)))
