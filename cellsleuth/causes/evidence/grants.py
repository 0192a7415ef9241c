"""Signs that the source, and not the radio link, set the rate of a drop."""

import numpy as np

from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import factor
from cellsleuth.causes.evidence.handovers import MARGIN_S, silent
from cellsleuth.causes.evidence.link import link_quality
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, near, typical
from cellsleuth.drive.scenario import Scenario, remembered

FULL_GRANT_SHARE = 0.9
"""A phone with data waiting is scheduled at least this often, against the good samples."""

_LASTING_SAMPLES, _LASTING_SHARE = 3, 0.5
_FEW_GRANTS = 0.5
_FLAT = 0.05


@remembered
def starved(scenario: Scenario, drop: Drop) -> bool:
    """Whether data flows, and the link as it is would meet the target with the usual grants."""
    if scenario.question or "grants" not in scenario.recorded:
        return False
    log = scenario.log
    share = log.grants[drop.rows] / np.fmax(factor(scenario, drop, "grants").good, 1e-9)
    enough = log.throughput_mbps[drop.rows] >= share * scenario.threshold_mbps
    # Small packets fill a grant only in part, and then only the MCS shows what it could carry.
    possible_mbps = account(scenario, drop).good_mbps * link_quality(scenario, drop).kept
    enough |= (possible_mbps >= scenario.threshold_mbps) & (share < _FEW_GRANTS)
    short = enough & (share < FULL_GRANT_SHARE) & ~silent(scenario, drop)
    # A handover costs grants too.
    short &= ~near(log.time_s[drop.rows], scenario.mobility_s, 0, log.step_s / 2)
    return int(short.sum()) >= _LASTING_SAMPLES and average(short) >= _LASTING_SHARE


def throttled(scenario: Scenario, drop: Drop) -> bool:
    """Whether a starved drop is no download that recovers from a handover: it stays at one rate,
    or it began with none."""
    if not starved(scenario, drop):
        return False
    log = scenario.log
    mbps = log.throughput_mbps[drop.rows]
    flat = np.abs(mbps - typical(mbps)) <= _FLAT * typical(mbps)
    at_handover = near(log.time_s[drop.rows[:1]], scenario.mobility_s, MARGIN_S, MARGIN_S)
    return average(flat) >= _LASTING_SHARE or not at_handover.any()
