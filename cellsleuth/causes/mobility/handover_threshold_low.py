"""C12, a low handover threshold: slight fading is enough for event A3 (TS 38.331, 5.5.4.4)."""

from math import isnan

from cellsleuth.causes.cause import Cause, Found, Link, Picture
from cellsleuth.causes.evidence.handovers import (
    A3_PHRASE,
    MIN_A3_MARGIN_DB,
    handovers_in,
    serving_settings,
    usual_a3_margin,
)
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import INTERRUPTIONS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario


def early_handover_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The serving cell's A3 offset plus hysteresis. Under the limit, with repeated handovers,
    the phone changes cell too readily."""
    settings = serving_settings(scenario, drop)
    if settings is None or isnan(settings.a3_margin_db):
        return Unknown(f"the A3 offset of {drop.cell}")
    value, limit = settings.a3_margin_db, limits[MIN_A3_MARGIN_DB]
    count = handovers_in(scenario, drop)
    finding = (
        f"{drop.cell} hands over at an A3 margin of {value:g} dB (at least {limit:g} is usual)"
    )
    return Measurement(
        "early_margin_db",
        value,
        limit,
        value < limit,
        finding,
        value - limit + 1,
        {"handovers": count},
    )


def no_ping_pong(found: Found) -> str | None:
    few = handovers_in(found.scenario, found.drop) < 2
    return "the phone does not go back and forth" if few else None


CAUSE = Cause(
    code="C12",
    name="handover_threshold_low",
    title="a low handover threshold",
    rank=40,
    check=early_handover_check,
    needs=("pci", "settings"),
    limits=(MIN_A3_MARGIN_DB,),
    path=(Link("frequent handovers", no_ping_pong), INTERRUPTIONS),
    fix=usual_a3_margin,
    option="The intra-frequency handover threshold is too low.",
    phrases=rf"{A3_PHRASE}(?!.*\bhigh)",
    picture=Picture("changes", "serving"),
)
