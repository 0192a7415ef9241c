"""Sets a signalling table's events on the clock of the log that it goes with."""

from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from cellsleuth.drive.log import near
from cellsleuth.drive.scenario import Event, Scenario
from cellsleuth.readers.tables.times import DAY_S

_ZONE_STEP_S = 900
_ZONE_SHIFTS_S = range(-26 * 3600, 26 * 3600 + 1, _ZONE_STEP_S)
_SAME_MOMENT_S = 2
_MARGIN_S = 60


@dataclass(frozen=True)
class Signaling:
    events: tuple[Event, ...]
    start_s: float
    end_s: float
    utc_offset_s: float


def with_events(scenario: Scenario, signaling: Signaling, name: str) -> tuple[Scenario, list[str]]:
    """The scenario, and notes on how the table was used."""
    log_s, log_name = scenario.log.time_s, scenario.source.name
    days_s = _missing_date_s(float(log_s[0]), signaling.start_s)
    shift_s = days_s + (zone_s := _zone_shift_s(scenario, signaling, days_s))
    start_s, end_s = signaling.start_s + shift_s, signaling.end_s + shift_s
    if end_s < log_s[0] - _MARGIN_S or start_s > log_s[-1] + _MARGIN_S:
        return scenario, [
            f"{name} is not used, as its times lie outside those of {log_name}. "
            "It may be of another drive, or in another time zone."
        ]
    notes = []
    if zone_s:
        notes.append(
            f"{name} is in another time zone than {log_name}. "
            f"Its times are moved by {zone_s / 3600:+g} h."
        )
    if not signaling.events:
        notes.append(f"{name} names no known event, such as a handover or a failure.")
    moved = (replace(event, time_s=event.time_s + shift_s) for event in signaling.events)
    return replace(scenario, events=tuple(sorted({*moved, *(scenario.events or ())}))), notes


def _missing_date_s(log_s: float, signaling_s: float) -> float:
    """Where only one of the two has dates, the other is of the same day."""
    if (log_s < DAY_S) == (signaling_s < DAY_S):
        return 0
    return DAY_S * round((log_s - signaling_s) / DAY_S)


def _zone_shift_s(scenario: Scenario, signaling: Signaling, days_s: float) -> float:
    """As the two files state their zones, unless their handovers clearly meet at another shift."""
    stated_s = scenario.source.utc_offset_s - signaling.utc_offset_s
    stated_s = 0 if isnan(stated_s) else stated_s
    # A lost connection ends on another cell as often as a handover does.
    signalled_s = np.unique([round(event.time_s + days_s) for event in signaling.events])
    seen_s, log_s = scenario.mobility_s, scenario.log.time_s

    def met(shift_s: float) -> tuple[int, int]:
        """How many events fall on a change of cell, and how many within the log at all."""
        first, last = signalled_s.searchsorted((log_s[0] - shift_s, log_s[-1] - shift_s + 1))
        inside_s = signalled_s[first:last] + shift_s
        return int(near(inside_s, seen_s, _SAME_MOMENT_S, _SAME_MOMENT_S).sum()), inside_s.size

    chance = near(log_s, seen_s, _SAME_MOMENT_S, _SAME_MOMENT_S).mean()
    best_s = float(max(_ZONE_SHIFTS_S, key=lambda shift_s: met(shift_s)[0]))
    (hits, events), (stated_hits, stated_events) = met(best_s), met(stated_s)
    # A table that would otherwise go unused needs less evidence.
    enough = hits >= (3 if stated_events else 1) and hits >= max(0.5, 2 * chance) * events
    lone = hits < 3 and events < signalled_s.size
    return best_s if enough and not lone and hits > 2 * stated_hits else stated_s
