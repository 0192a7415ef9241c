"""How strong the serving signal is."""

import numpy as np

from cellsleuth.causes.evidence.contrast import FADE_DB, levels
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario

WEAK_RSRP_DBM = Limit(
    "weak_rsrp_dbm", -100, (-80, -125), Phrasing({"dbm": 1}, "weak|rsrp|coverage")
)
AMPLE_SINR_DB = 12
"""Above this, a fall in SINR leaves enough for a high MCS."""


def is_weak(scenario: Scenario, drop: Drop, limits: Limits) -> bool:
    value, limit = rsrp_and_limit(scenario, drop, limits)
    return value < limit


def rsrp_and_limit(scenario: Scenario, drop: Drop, limits: Limits) -> tuple[float, float]:
    value, good = levels(scenario, drop, "rsrp_dbm")
    return value, round(float(np.fmin(limits[WEAK_RSRP_DBM], good - limits[FADE_DB])), 1)
