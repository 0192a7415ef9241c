"""C18, a lost connection: a dropped bearer, a radio link failure or no service."""

import numpy as np

from cellsleuth.causes.cause import Cause, Link, Picture, advice
from cellsleuth.causes.evidence.handovers import share_of_drop, silent
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.measurement import Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import clock, near
from cellsleuth.drive.scenario import Scenario

# A radio link fails for a while before the failure is declared, and takes a while to rebuild.
_LOSS_BEFORE_S, _LOSS_AFTER_S = 5, 10
_LOSS_SHARE = 0.5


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
        lost |= near(low_s, losses_s, _LOSS_BEFORE_S, _LOSS_AFTER_S) | silent(scenario, drop)
        failures = sum(event.kind == "access_failure" for event in events)
        finding = f'"{losses[0].name}" is signalled at {clock(losses[0].time_s):%H:%M:%S}'
        finding += f", with {failures} failed random accesses" if failures else ""
    return share_of_drop("loss_share", lost, _LOSS_SHARE, finding)


CAUSE = Cause(
    code="C18",
    name="connection_loss",
    title="a lost connection",
    rank=50,
    check=connection_events,
    path=(Link("interruptions"),),
    fix=advice(
        "Inspect the coverage and neighbour relations of {serving} and of any LTE anchor {where}."
    ),
    option="Connection loss.",
    phrases=r"connection.(loss|lost|drop)|radio link failure|\brlf\b|(call|bearer) drop",
    picture=Picture("changes", "serving"),
)
