"""Whether signalling events, on NR or its LTE anchor, coincide with the low samples."""

import numpy as np

from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.drops import SILENT_SHARE, Drop
from cellsleuth.drive.log import Flags, average, clock, differences, known, near
from cellsleuth.drive.scenario import Scenario

AT_HANDOVER = "only for the moment of a handover"
"""Why a crossed limit does not count in a brief dip."""

# A radio link fails for a while before the failure is declared, and takes a while to rebuild.
_LOSS_BEFORE_S, _LOSS_AFTER_S = 5, 10
_LOSS_SHARE = 0.5
_HANDOVER_S = 1.5
# A flow that a handover stops altogether may take this long to start again.
_STALL_S = 4
_BRIEF_S = 2


@tool()
def connection_events(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of the drop that lies at a lost connection: a dropped bearer, a radio link
    failure, a re-establishment or no service."""
    log = scenario.log
    low_s = log.time_s[drop.rows]
    lost = log.generation[drop.rows] == 0
    if scenario.events is None and not lost.any():
        return Unknown("signalling events")
    events = scenario.events_between(low_s[0] - _LOSS_AFTER_S, low_s[-1] + _LOSS_BEFORE_S)
    losses = [event for event in events if event.kind == "loss"]
    finding = "the phone has no service" if lost.any() else "no connection is lost"
    if losses:
        losses_s = np.array([event.time_s for event in losses])
        lost |= near(low_s, losses_s, _LOSS_BEFORE_S, _LOSS_AFTER_S) | _silent(scenario, drop)
        failures = sum(event.kind == "access_failure" for event in events)
        finding = f'"{losses[0].name}" is signalled at {clock(losses[0].time_s):%H:%M:%S}'
        finding += f", with {failures} failed random accesses" if failures else ""
    return _share("loss_share", lost, _LOSS_SHARE, finding)


@tool("serving")
def handover_timeline(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of the drop that lies at a handover, of the serving cell or of its LTE anchor."""
    log = scenario.log
    low_s = log.time_s[drop.rows]
    before_s, after_s = max(1, log.step_s), max(_HANDOVER_S, log.step_s)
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
    covered |= _silent(scenario, drop) & near(low_s, times_s, 0, _STALL_S)
    return _share("handover_share", covered, limits.lasting_share, finding)


def is_handover_dip(scenario: Scenario, drop: Drop) -> bool:
    """Two cells are about equal at every handover, so a dip this brief says nothing of them."""
    low_s = scenario.log.time_s[drop.rows]
    return drop.seconds <= _BRIEF_S and bool(near(low_s, scenario.mobility_s, 1, _HANDOVER_S).all())


def _silent(scenario: Scenario, drop: Drop) -> Flags:
    return scenario.log.throughput_mbps[drop.rows] < SILENT_SHARE * scenario.threshold_mbps


def _share(quantity: str, covered: Flags, limit: float, finding: str) -> Measurement:
    value = round(average(covered), 2)
    if value:
        finding += f", which covers {value:.0%} of the low samples (limit {limit:.0%})"
    return Measurement(quantity, value, limit, value >= limit, finding, (limit - value) / 0.2)
