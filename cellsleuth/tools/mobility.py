"""How fast the phone moves, and how often it changes cell."""

from math import ceil

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.tools.contrast import good_range, known
from cellsleuth.tools.declare import Measurement, Result, Unknown, tool
from cellsleuth.tools.limits import Limits

# A handover just outside the low samples still belongs to the drop.
_MARGIN_S = 2


@tool("speed_kmh")
def speed_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median speed of the vehicle during the drop."""
    speeds = known(scenario.log.speed_kmh[drop.rows])
    if not speeds.size:
        return Unknown("the speed during the drop")
    value, limit, why = round(float(np.median(speeds)), 1), limits.max_speed_kmh, ""
    good = good_range(scenario, scenario.log.speed_kmh)
    if good and good[1] > limit:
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


@tool("pci")
def handover_count(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Changes of serving cell during the drop. Frequent handovers reach the limit."""
    if drop.pci is None:
        return Unknown("the serving PCI during the drop")
    log = scenario.log
    served = ~np.isnan(log.pci)
    changes_s = log.time_s[served][1:][np.diff(log.pci[served]) != 0]
    low_s = log.time_s[drop.rows]
    after = np.searchsorted(low_s, changes_s).clip(max=low_s.size - 1)
    apart_s = np.minimum(abs(low_s[after] - changes_s), abs(low_s[(after - 1).clip(0)] - changes_s))
    # Rounding keeps a change at the very edge on one side, whatever the clock reads.
    value = int(np.count_nonzero(apart_s.round(3) <= _MARGIN_S))
    low_for_s = round(float(np.minimum(np.diff(low_s), 2 * _MARGIN_S).sum()), 3)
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
