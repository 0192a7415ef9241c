"""A whole drive in one word."""

from typing import Literal

from cellsleuth.drive.drops import lost_rows
from cellsleuth.drive.lost_time.pauses import TRAFFIC_S, traffic
from cellsleuth.drive.lost_time.target import TARGET_SHARE
from cellsleuth.drive.scenario import Scenario

type Assessment = Literal["good", "drops", "poor_throughout", "link_not_loaded"]

_LOADED_MBPS = 5
"""A download on a working LTE or NR link exceeds this. A call, a game or a capped SIM may not."""


def assess(scenario: Scenario) -> Assessment:
    log, lost = scenario.log, lost_rows(scenario)
    if scenario.question:
        return "drops" if lost.size else "good"
    good_s = log.duration_s[scenario.good_rows].sum()
    if lost.size:
        has_good_stretch = good_s >= min(TRAFFIC_S, log.duration_s[lost].sum())
        return "drops" if has_good_stretch else "poor_throughout"
    level_mbps = scenario.threshold_mbps / TARGET_SHARE
    # A target that the user gives says what load they mean.
    light = scenario.source.target_is_derived and level_mbps < _LOADED_MBPS * scenario.rate_scale
    return "good" if good_s and traffic(scenario).any() and not light else "link_not_loaded"
