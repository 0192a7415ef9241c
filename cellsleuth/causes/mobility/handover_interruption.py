"""C19, a handover interruption: data waits while the phone or its LTE anchor changes cell."""

import numpy as np

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.handovers import HANDOVER_S, share_of_drop, silent, stalled_since
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import INTERRUPTIONS
from cellsleuth.causes.measurement import Result
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import clock, differences, known, near
from cellsleuth.drive.scenario import Scenario

# The phone is at the edge of its cell before a handover, and TCP has to ramp up after it.
_BEFORE_S, _AFTER_S = 2, 4
_COVERED_SHARE = 0.7
_LAG_S = 1
# Of the target. A sample just under it is scatter, and does not mark the onset.
_CLEARLY_LOW = 0.8
_LONGEST_S = 12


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
        nearest_s = times_s[np.abs(times_s - low_s[0]).argmin()]
        finding = f"{who} hands over at {clock(nearest_s):%H:%M:%S}"
        finding += " and again" if times_s[-1] - nearest_s > after_s else ""
    covered = near(low_s, times_s, before_s, after_s)
    covered |= stalled_since(scenario, drop, near(low_s, times_s, 1, HANDOVER_S))
    return share_of_drop("handover_share", covered, _COVERED_SHARE, finding)


def other_onset(found: Found) -> str | None:
    """A handover out of a drop is its cure, and one after which data flowed well is over."""
    scenario, rows, log = found.scenario, found.drop.rows, found.scenario.log
    clearly_low = log.throughput_mbps[rows] < _CLEARLY_LOW * scenario.threshold_mbps
    start_s = log.time_s[rows[clearly_low.argmax()]]
    earliest_s = start_s - max(_AFTER_S, log.step_s)
    recent = log.between(earliest_s, start_s)
    good = recent[log.throughput_mbps[recent] >= scenario.threshold_mbps]
    if good.size:
        # The rate is a mean over its sample, and is logged a little after the signalling.
        earliest_s = max(earliest_s, log.time_s[good[-1]] - max(_LAG_S, log.step_s))
    at_start = near(
        np.array([start_s]), scenario.mobility_s, max(_BEFORE_S, log.step_s), start_s - earliest_s
    )
    return None if at_start.all() else "the drop did not begin with it"


def too_long(found: Found) -> str | None:
    flowing_s = found.scenario.log.duration_s[found.drop.rows][~silent(found.scenario, found.drop)]
    lasting = flowing_s.sum() > _LONGEST_S
    return f"the rate stays low for {found.drop.seconds:.0f} s" if lasting else None


CAUSE = Cause(
    code="C19",
    name="handover_interruption",
    title="a handover interruption",
    rank=170,
    check=handover_timeline,
    needs=("serving",),
    path=(Link("change of cell", other_onset, too_long), INTERRUPTIONS),
    fix=advice("Check random access and data forwarding for the handover {where}."),
    option="A handover interruption.",
    phrases=r"hand.?over.interruption|anchor (hand.?over|change)",
    picture=Picture("changes", "serving"),
)
