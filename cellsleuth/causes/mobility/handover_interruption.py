"""C19, a handover interruption: data waits while the phone or its LTE anchor changes cell."""

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.handovers import HANDOVER_S, share_of_drop, stalled_since
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import INTERRUPTIONS
from cellsleuth.causes.measurement import Result
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import clock, differences, known, near
from cellsleuth.drive.scenario import Scenario

# The phone is at the edge of its cell before a handover, and TCP has to ramp up after it.
_BEFORE_S, _AFTER_S = 2, 4
_COVERED_SHARE = 0.7


def handover_timeline(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of the drop that lies at a handover, of the serving cell or of its LTE anchor."""
    log = scenario.log
    low_s = log.time_s[drop.rows]
    before_s, after_s = max(_BEFORE_S, log.step_s), max(_AFTER_S, log.step_s)
    first, last = scenario.mobility_s.searchsorted(
        (low_s[0] - after_s, low_s[-1] + before_s + 1e-3)
    )
    times_s = scenario.mobility_s[first:last]
    finding = "there is no handover"
    if times_s.size:
        rows = log.between(times_s[0] - before_s, times_s[-1] + after_s)
        anchor = differences(known(log.anchor_pci[rows])).any()
        who = "the LTE anchor" if anchor else "the phone"
        finding = f"{who} hands over at {clock(times_s[0]):%H:%M:%S}"
    covered = near(low_s, times_s, before_s, after_s)
    covered |= stalled_since(scenario, drop, near(low_s, times_s, 1, HANDOVER_S))
    return share_of_drop("handover_share", covered, _COVERED_SHARE, finding)


def began_earlier(found: Found) -> str | None:
    """A handover out of a drop is its cure, and not its cause."""
    log, handovers_s = found.scenario.log, found.scenario.mobility_s
    start_s = log.time_s[found.drop.rows[:1]]
    at_start = near(start_s, handovers_s, max(_BEFORE_S, log.step_s), max(_AFTER_S, log.step_s))
    return None if at_start.all() else "the drop began before it"


CAUSE = Cause(
    code="C19",
    name="handover_interruption",
    title="a handover interruption",
    rank=170,
    check=handover_timeline,
    needs=("serving",),
    path=(Link("change of cell", began_earlier), INTERRUPTIONS),
    fix=advice("Check random access and data forwarding for the handover {where}, on {serving}."),
    option="A handover interruption.",
    phrases=r"hand.?over.interruption|anchor (hand.?over|change)",
    picture=Picture("changes", "serving"),
)
