"""C11, a high handover threshold: event A3 comes too late (TS 38.331, 5.5.4.4)."""

from math import isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.handovers import (
    A3_PHRASE,
    MAX_A3_MARGIN_DB,
    serving_settings,
    usual_a3_margin,
)
from cellsleuth.causes.evidence.heard import heard_on_cell
from cellsleuth.causes.evidence.neighbors import NEIGHBOR_DATA, STRONGER_DB, leads_db
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

MAX_TIME_TO_TRIGGER_MS = Limit("max_time_to_trigger_ms", 1280)

_USUAL_TIME_TO_TRIGGER_MS = 320
# The phone filters its measurements, so a lead this small in the log may not have entered A3.
_FADING_DB = 2
# For that filter, the report and the handover itself.
_HANDOVER_DELAY_S = 3


def late_handover_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The serving cell's A3 offset plus hysteresis. Over the limit, with a stronger neighbour
    waiting, the handover comes too late."""
    settings = serving_settings(scenario, drop)
    if settings is None or isnan(settings.a3_margin_db):
        return Unknown(f"the A3 offset of {drop.cell}")
    value, limit = settings.a3_margin_db, limits[MAX_A3_MARGIN_DB]
    finding = f"{drop.cell} hands over at an A3 margin of {value:g} dB (limit {limit:g})"
    quantity, shortfall = "late_margin_db", limit - value + 1
    if value <= limit and settings.time_to_trigger_ms > limits[MAX_TIME_TO_TRIGGER_MS]:
        quantity, value = "time_to_trigger_ms", settings.time_to_trigger_ms
        limit = limits[MAX_TIME_TO_TRIGGER_MS]
        finding = f"{drop.cell} waits {value:g} ms before a handover (limit {limit:g})"
        shortfall = 1 - value / limit
    if waiting := _waiting(scenario, drop, limits):
        finding += ", while PCI {} is {:g} dB stronger".format(*waiting)
    return Measurement(quantity, value, limit, value > limit, finding, shortfall)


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


def a3_long_met(found: Found) -> str | None:
    """Once a neighbour has led by the margin for the time to trigger, the phone reports it. If no
    handover follows, the thresholds are not what holds it back."""
    scenario, drop = found.scenario, found.drop
    settings, waiting = serving_settings(scenario, drop), _waiting(scenario, drop, found.limits)
    assert settings and waiting
    heard = heard_on_cell(scenario, drop)
    gaps_db = dict(heard.gaps_by_pci(1))[waiting[0]]
    met_s = scenario.log.duration_s[heard.rows[-gaps_db > settings.a3_margin_db + _FADING_DB]].sum()
    allowed_s = float(np.fmax(settings.time_to_trigger_ms, 0)) / 1000 + _HANDOVER_DELAY_S
    if met_s <= allowed_s:
        return None
    return f"event A3 was met for {met_s:g} s, so the threshold does not hold the handover back"


def hand_over_sooner(found: Found) -> Fix:
    if found.measurement.quantity == "late_margin_db":
        return usual_a3_margin(found)
    return Fix(
        f"Shorten the A3 time to trigger of {found.serving} from {found.measurement.value:g} to "
        f"{_USUAL_TIME_TO_TRIGGER_MS} ms.",
        Change(found.pci, "time_to_trigger_ms", _USUAL_TIME_TO_TRIGGER_MS),
    )


CAUSE = Cause(
    code="C11",
    name="handover_threshold_high",
    title="a high handover threshold",
    rank=30,
    check=late_handover_check,
    needs=(*NEIGHBOR_DATA, "settings"),
    limits=(MAX_A3_MARGIN_DB, MAX_TIME_TO_TRIGGER_MS),
    path=(
        Link("phone stuck on the weaker cell", no_stronger_neighbor, a3_long_met),
        Link("co-channel interference"),
        LOW_SINR,
        LOWER_MCS,
    ),
    fix=hand_over_sooner,
    option="The intra-frequency handover threshold is too high.",
    phrases=rf"{A3_PHRASE}(?!.*\blow)|late hand.?o",
    picture=Picture("rivals"),
)
