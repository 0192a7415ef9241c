"""C17, technology fallback: the phone is on an older and slower technology."""

from math import isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Link, Picture, advice
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.scenario import Scenario


def technology_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The technology generation during the drop, against the one that gives good throughput."""
    value, limit = typical(scenario.log.generation[drop.rows]), scenario.served_generation
    if isnan(value):
        return Unknown("the technology during the drop")
    return Measurement(
        "generation",
        int(value),
        limit,
        crossed=0 < value < limit,
        finding=(
            f"the phone is on {int(value)}G, and good throughput needs {limit:g}G here"
            if value
            else "the phone has no service"
        ),
        shortfall=np.inf,
    )


CAUSE = Cause(
    code="C17",
    name="technology_fallback",
    title="technology fallback",
    rank=60,
    check=technology_check,
    needs=("generation",),
    path=(Link("narrower carrier"),),
    fix=advice(
        "Find why the phone left the newer technology {where}: its coverage, a voice call, or"
        " the rules for returning to it from {serving}."
    ),
    option="Fallback to an older technology.",
    phrases=r"fall.?back|falls back|redirect",
    picture=Picture("changes", "generation"),
)
