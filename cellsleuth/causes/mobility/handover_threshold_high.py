"""C11, a high handover threshold: event A3 comes too late (TS 38.331, 5.5.4.4)."""

from math import isnan

from cellsleuth.causes.cause import Cause, Found, Link, Picture
from cellsleuth.causes.evidence.handovers import (
    A3_PHRASE,
    MAX_A3_MARGIN_DB,
    serving_settings,
    usual_a3_margin,
)
from cellsleuth.causes.evidence.neighbors import NEIGHBOR_DATA, STRONGER_DB, leads_db
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import LOW_SINR
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario


def late_handover_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The serving cell's A3 offset plus hysteresis. Over the limit, with a stronger neighbour
    waiting, the handover comes too late."""
    settings = serving_settings(scenario, drop)
    if settings is None or isnan(settings.a3_margin_db):
        return Unknown(f"the A3 offset of {drop.cell}")
    value, limit = settings.a3_margin_db, limits[MAX_A3_MARGIN_DB]
    finding = f"{drop.cell} hands over at an A3 margin of {value:g} dB (limit {limit:g})"
    if waiting := _waiting(scenario, drop, limits):
        finding += ", while PCI {} is {:g} dB stronger".format(*waiting)
    return Measurement("late_margin_db", value, limit, value > limit, finding, limit - value + 1)


def _waiting(scenario: Scenario, drop: Drop, limits: Limits) -> tuple[int, float] | None:
    """The strongest listed neighbour and its lead, if that should have brought a handover."""
    settings = serving_settings(scenario, drop)
    listed = settings.neighbors if settings else None
    leads = [
        (pci, lead)
        for pci, lead in leads_db(scenario, drop).items()
        if lead > limits[STRONGER_DB] and (listed is None or pci in listed)
    ]
    return max(leads, key=lambda entry: entry[1], default=None)


def no_stronger_neighbor(found: Found) -> str | None:
    waiting = _waiting(found.scenario, found.drop, found.limits)
    return None if waiting else "no neighbour is stronger"


CAUSE = Cause(
    code="C11",
    name="handover_threshold_high",
    title="a high handover threshold",
    rank=30,
    check=late_handover_check,
    needs=(*NEIGHBOR_DATA, "settings"),
    limits=(MAX_A3_MARGIN_DB,),
    path=(
        Link("phone stuck on the weaker cell", no_stronger_neighbor),
        Link("co-channel interference"),
        LOW_SINR,
        Link("lower MCS and rank"),
    ),
    fix=usual_a3_margin,
    option="The intra-frequency handover threshold is too high.",
    phrases=rf"{A3_PHRASE}(?!.*\blow)|late hand.?o",
    picture=Picture("rivals"),
)
