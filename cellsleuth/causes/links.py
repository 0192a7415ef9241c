"""Links that several causal paths share, and what contradicts them."""

from cellsleuth.causes.cause import Found, Link
from cellsleuth.causes.evidence.contrast import link_held, signal_held
from cellsleuth.causes.evidence.handovers import AT_HANDOVER, is_handover_dip
from cellsleuth.causes.evidence.signal import is_weak


def unchanged_link(found: Found) -> str | None:
    return "MCS, rank and BLER did not suffer" if link_held(found.scenario, found.drop) else None


def unchanged_signal(found: Found) -> str | None:
    held = signal_held(found.scenario, found.drop)
    return "the signal is as strong as where throughput is good" if held else None


def weak_signal(found: Found) -> str | None:
    """Where every signal is weak, noise limits the link, and not the other cells."""
    weak = is_weak(found.scenario, found.drop, found.limits)
    return "the signal itself is weak" if weak else None


def handover_dip(found: Found) -> str | None:
    return AT_HANDOVER if is_handover_dip(found.scenario, found.drop) else None


LOW_RSRP = Link("low RSRP", unchanged_signal)
LOW_SINR = Link("low SINR")
LOWER_MCS = Link("lower MCS and rank", unchanged_link)
