"""C5, frequent handovers: the phone changes cell so often that the flow never recovers."""

from math import ceil

import numpy as np

from cellsleuth.causes.cause import Cause, Link, Picture, advice
from cellsleuth.causes.evidence.handovers import MARGIN_S, handovers_in
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import INTERRUPTIONS, noise_limited
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import differences
from cellsleuth.drive.scenario import Scenario

FREQUENT_HANDOVERS = Limit(
    "frequent_handovers",
    3,
    learned=(1, 12),
    phrasing=Phrasing({"handovers": 1}, "frequent|too many", r"(\d{1,3})() or more"),
)
HANDOVER_WINDOW_S = Limit("handover_window_s", 10)
"""The handovers are counted for each such stretch of low samples."""


def handover_count(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Changes of serving cell during the drop. Frequent handovers reach the limit."""
    if drop.cell is None:
        return Unknown("the serving PCI during the drop")
    value, low_s = handovers_in(scenario, drop), scenario.log.time_s[drop.rows]
    low_for_s = round(float(np.minimum(differences(low_s), 2 * MARGIN_S).sum()), 3)
    limit = ceil(limits[FREQUENT_HANDOVERS] * max(1, low_for_s / limits[HANDOVER_WINDOW_S]))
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


CAUSE = Cause(
    code="C5",
    name="frequent_handovers",
    title="frequent handovers",
    rank=110,
    check=handover_count,
    needs=("serving",),
    limits=(FREQUENT_HANDOVERS, HANDOVER_WINDOW_S),
    path=(Link("no dominant cell", noise_limited), INTERRUPTIONS),
    fix=advice("Lengthen the A3 time to trigger of {serving}, or make one cell dominant {where}."),
    option="Frequent handovers interrupt the download.",
    phrases=r"(frequent|too many|excessive).hand.?o|ping.?pong|hand.?o\w+ (are |is )?too frequent",
    picture=Picture("changes", "serving"),
)
