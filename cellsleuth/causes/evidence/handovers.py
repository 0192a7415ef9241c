"""The handovers in and around a drop, and the settings that govern them."""

import numpy as np

from cellsleuth.causes.cause import Fix, Found
from cellsleuth.causes.limits import Limit
from cellsleuth.causes.measurement import Measurement
from cellsleuth.drive.drops import SILENT_SHARE, Drop
from cellsleuth.drive.log import Flags, average, near
from cellsleuth.drive.network import Settings
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

AT_HANDOVER = "only for the moment of a handover"
"""Why a crossed limit does not count in a brief dip."""
A3_PHRASE = r"^(?!.*inter.?freq)(?=.*(hand.?over.threshold|\ba3\b))"

MIN_A3_MARGIN_DB = Limit("min_a3_margin_db", 3, learned=(8, 0))
MAX_A3_MARGIN_DB = Limit("max_a3_margin_db", 5, learned=(1, 15))

MARGIN_S = 2
"""A handover this close to the low samples still belongs to the drop."""
HANDOVER_S = 1.5
"""How long a handover lowers the throughput."""
_BRIEF_S = 2


def handovers_in(scenario: Scenario, drop: Drop) -> int:
    log = scenario.log
    low_s, margin_s = log.time_s[drop.rows], max(MARGIN_S, log.step_s)
    first, last = log.handovers_s.searchsorted((low_s[0] - margin_s - 1, low_s[-1] + margin_s + 1))
    return int(np.count_nonzero(near(log.handovers_s[first:last], low_s, margin_s, margin_s)))


def is_handover_dip(scenario: Scenario, drop: Drop) -> bool:
    """Two cells are about equal at every handover, so a dip this brief says nothing of them.

    The low samples of a question are all that it asks about, however few they are.
    """
    if scenario.question:
        return False
    low_s = scenario.log.time_s[drop.rows]
    return drop.seconds <= _BRIEF_S and bool(near(low_s, scenario.mobility_s, 1, HANDOVER_S).all())


def silent(scenario: Scenario, drop: Drop) -> Flags:
    return scenario.log.throughput_mbps[drop.rows] < SILENT_SHARE * scenario.threshold_mbps


def stalled_since(scenario: Scenario, drop: Drop, at_event: Flags) -> Flags:
    """The low samples in each silence that begins, or goes on, at one of the marked samples."""
    quiet = silent(scenario, drop)
    silence = np.cumsum(~quiet | (np.diff(drop.rows, prepend=drop.rows[0]) > 1))
    return quiet & np.isin(silence, silence[quiet & at_event])


def share_of_drop(quantity: str, covered: Flags, limit: float, finding: str) -> Measurement:
    value = round(average(covered), 2)
    if value:
        finding += f", which covers {value:.0%} of the low samples (limit {limit:.0%})"
    return Measurement(quantity, value, limit, value >= limit, finding, (limit - value) / 0.2)


def serving_settings(scenario: Scenario, drop: Drop) -> Settings | None:
    return None if drop.pci is None else scenario.settings_of(drop.pci, drop.served_rows[0])


def usual_a3_margin(found: Found) -> Fix:
    settings = serving_settings(found.scenario, found.drop)
    assert settings
    margin = (found.limits[MIN_A3_MARGIN_DB] + found.limits[MAX_A3_MARGIN_DB]) / 2
    offset = settings.a3_offset_db + margin - settings.a3_margin_db
    return Fix(
        f"Set the A3 offset of {found.serving} from {settings.a3_offset_db:g} to {offset:g} dB, "
        f"for a margin of {margin:g} dB.",
        Change(settings.pci, "a3_offset_db", offset),
    )
