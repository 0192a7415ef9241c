"""Signs that nothing was waiting to be sent, so that the state of the link did not matter."""

from math import isnan

import numpy as np

from cellsleuth.causes.evidence.contrast import levels
from cellsleuth.causes.evidence.link import is_down
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, average, near, typical
from cellsleuth.drive.lost_time.pauses import excused
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.drive.stretches import Stretches

_IDLE_MBPS = 0.1
"""Keep-alive packets stay under this, and a download on any link that works does not."""
_USABLE_RSRP_DBM, _USABLE_CQI, _USABLE_SINR_DB = -112, 5, 0
_STRONG_3G_DBM = -75
_BURSTY_SHARE, _BURSTS = 0.2, 10
_AROUND_S = 6


@remembered
def is_idle(scenario: Scenario, drop: Drop) -> bool:
    """Whether the application pauses here as it does all along the log, such as a video does."""
    if scenario.question or not _is_bursty(scenario):
        return False
    first_s, last_s = scenario.log.time_s[drop.rows[[0, -1]]]
    around = scenario.log.between(first_s - _AROUND_S, last_s + _AROUND_S)
    return bool(_silent(scenario)[around].any()) and average(is_down(scenario)[drop.rows]) < 0.5


@remembered
def is_stalled(scenario: Scenario, drop: Drop) -> bool:
    """Whether next to nothing arrives on a channel that the phone reports as usable."""
    if scenario.question or average(_silent(scenario)[drop.rows]) <= 0.5:
        return False
    rsrp, sinr, cqi = (levels(scenario, drop, name)[0] for name in ("rsrp_dbm", "sinr_db", "cqi"))
    if isnan(sinr) and typical(scenario.log.generation[drop.rows]) == 3:
        return rsrp >= _STRONG_3G_DBM
    return rsrp >= _USABLE_RSRP_DBM and (cqi >= _USABLE_CQI or sinr >= _USABLE_SINR_DB)


@remembered
def _silent(scenario: Scenario) -> Flags:
    return scenario.log.throughput_mbps < _IDLE_MBPS


@remembered
def _is_bursty(scenario: Scenario) -> bool:
    """Many silences within the test that neither the signal nor a handover accounts for."""
    log, testing = scenario.log, ~excused(scenario).flags
    silent = _silent(scenario) & testing & ~is_down(scenario)
    if np.count_nonzero(silent) < _BURSTY_SHARE * np.count_nonzero(testing):
        return False
    silences = Stretches.of(silent)
    at_handover = near(log.time_s[silences.first], scenario.mobility_s, 1, 1)
    unexplained = ~at_handover & (silences.share(log.rsrp_dbm >= _USABLE_RSRP_DBM) > 0.5)
    return int(unexplained.sum()) >= _BURSTS
