"""C18, a lost connection: a dropped bearer, a radio link failure or no service."""

import numpy as np

from cellsleuth.causes.cause import Cause, Link, Picture, advice
from cellsleuth.causes.evidence.handovers import share_of_drop, silent, stalled_since
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import phones_share
from cellsleuth.causes.measurement import Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, clock, near
from cellsleuth.drive.scenario import Scenario

# A radio link fails for a while before the failure is declared, and takes a while to rebuild.
_LOSS_BEFORE_S, _LOSS_AFTER_S = 2, 5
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
    # A failed secondary cell group leaves the phone on LTE. It is a loss only if the data stops.
    stopped = average(silent(scenario, drop)) >= _LOSS_SHARE
    losses = [e for e in events if e.kind == "loss" and (stopped or "scg" not in e.name.casefold())]
    finding = "the phone has no service" if lost.any() else "no connection is lost"
    if losses:
        losses_s = np.array([event.time_s for event in losses])
        at_loss = near(low_s, losses_s, _LOSS_BEFORE_S, _LOSS_AFTER_S)
        lost |= at_loss | stalled_since(scenario, drop, at_loss)
        failures = sum(event.kind == "access_failure" for event in events)
        finding = f'"{losses[0].name}" is signalled at {clock(losses[0].time_s):%H:%M:%S}'
        finding += f", with {failures} failed random accesses" if failures else ""
    return share_of_drop("loss_share", lost, _LOSS_SHARE, finding)


CAUSE = Cause(
    code="C18",
    name="connection_loss",
    title="a lost connection",
    # A coverage hole or a setting that broke the link is the root cause, so they come first.
    rank=165,
    check=connection_events,
    path=(Link("interruptions", carries=phones_share),),
    fix=advice(
        "Inspect the coverage and neighbour relations of {serving} and of any LTE anchor {where}."
    ),
    option="Connection loss.",
    phrases=r"connection.(loss|lost|drop)|radio link failure|\brlf\b|(call|bearer) drop",
    picture=Picture("changes", "serving"),
)
