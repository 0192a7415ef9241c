"""Links that several causal paths share, and what contradicts them."""

from math import isnan, nan

import numpy as np

from cellsleuth.causes.cause import Found, Link
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import signal_held
from cellsleuth.causes.evidence.grants import starved, throttled
from cellsleuth.causes.evidence.handovers import AT_HANDOVER, is_handover_dip
from cellsleuth.causes.evidence.idle import is_idle, is_stalled
from cellsleuth.causes.evidence.link import FELL, link_quality
from cellsleuth.causes.evidence.signal import interference_outweighs_fade, is_power_limited, is_weak


def idle_application(found: Found) -> str | None:
    idle = is_idle(found.scenario, found.drop)
    return "the application sends in bursts, and pauses here as it does elsewhere" if idle else None


def no_data(found: Found) -> str | None:
    """A slower link gives less, and not nothing."""
    stalled = is_stalled(found.scenario, found.drop)
    return "next to nothing is sent on a usable channel" if stalled else idle_application(found)


def unchanged_link(found: Found) -> str | None:
    if starved(found.scenario, found.drop):
        return "this link would meet the target with the usual grants"
    link = link_quality(found.scenario, found.drop)
    if not link.held or is_power_limited(found.scenario, found.drop, found.limits):
        return None
    factors = f"{link.measure.upper()}, rank and BLER"
    if link.kept > FELL:
        return f"{factors} did not suffer"
    return f"{factors} account for only {link.share:.0%} of the fall in throughput"


def unchanged_signal(found: Found) -> str | None:
    held = signal_held(found.scenario, found.drop)
    return "the signal is as strong as where throughput is good" if held else None


def noise_limited(found: Found) -> str | None:
    """Where every signal has faded, other cells add little to the noise."""
    scenario, drop = found.scenario, found.drop
    faded = is_weak(scenario, drop, found.limits) and not interference_outweighs_fade(
        scenario, drop
    )
    return "the signal itself is weak" if faded else None


def handover_dip(found: Found) -> str | None:
    return AT_HANDOVER if is_handover_dip(found.scenario, found.drop) else None


def slow_source(found: Found) -> str | None:
    slow = throttled(found.scenario, found.drop)
    return "grants are few between the interruptions too" if slow else None


def link_share(found: Found) -> float:
    return link_quality(found.scenario, found.drop).share


def carrier_share(found: Found) -> float:
    return account(found.scenario, found.drop).share("carriers")


def phones_share(found: Found) -> float:
    """What is left of the loss when the radio link and the carriers have had theirs."""
    others = [link_share(found), carrier_share(found)]
    return nan if isnan(others[0]) else 1 - float(np.nansum(np.clip(others, 0, 1)))


LOW_RSRP = Link("low RSRP", unchanged_signal)
LOW_SINR = Link("low SINR")
LOWER_MCS = Link("lower MCS and rank", no_data, unchanged_link, carries=link_share)
INTERRUPTIONS = Link("interruptions", idle_application, slow_source, carries=phones_share)
