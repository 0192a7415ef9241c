"""The throughput target of a log for which the user gives none."""

from dataclasses import replace
from math import isfinite

import numpy as np

from cellsleuth.drive import link
from cellsleuth.drive.drops import lost_rows
from cellsleuth.drive.log import Flags, Log, typical
from cellsleuth.drive.lost_time.pauses import BACKGROUND_MBPS, TRAFFIC_S
from cellsleuth.drive.scenario import Scenario
from cellsleuth.drive.stretches import highest_held, samples_in
from cellsleuth.drive.units import rate
from cellsleuth.errors import InputError

TARGET_SHARE = 0.5
"""The default target, as a share of the good level."""

_FLOWING_SHARE = 0.02
_POOR_SHARE = 0.75
_STRETCH_S, _ABOVE_LEVEL, _BETWEEN_SHARE = 10, 1.5, 0.25
_AMPLE_MBPS, _AMPLE_AT_EDGE_MBPS, _EDGE_RSRP_DBM = 20, 50, -115
"""A link that carries this much is poor only if its SINR is under 0 dB."""
_LEAST_POOR_TARGET_MBPS = 10


def check_target(target_mbps: float) -> None:
    if not (isfinite(target_mbps) and target_mbps > 0):
        raise InputError(f"The throughput target must be above 0 Mbps, not {target_mbps:g}.")


def with_target(scenario: Scenario, target_mbps: float) -> Scenario:
    check_target(target_mbps)
    source = replace(scenario.source, target="given", target_is_derived=False)
    return replace(scenario, threshold_mbps=target_mbps, source=source)


def with_derived_target(scenario: Scenario) -> Scenario:
    log = scenario.log
    best = highest_held(log.throughput_mbps, samples_in(log, TRAFFIC_S))
    flowing = _flowing(log, best)
    level = _good_level(log, flowing, best)
    scale = scenario.rate_scale
    if _is_poor(log, level, scale):
        highest = float(log.throughput_mbps.max())
        target = max(_LEAST_POOR_TARGET_MBPS * scale, highest / TARGET_SHARE)
        return _targeted(scenario, target, "above every sample, as the signal is poor throughout")
    if level < (background_mbps := BACKGROUND_MBPS * scale):
        return _targeted(scenario, background_mbps, "the most that background traffic reaches")
    usual = _at_level(scenario, level)
    # A drive that stays under half of its best stretch is not good for being steady there.
    if level < TARGET_SHARE * best and not lost_rows(usual).size:
        return _at_level(scenario, best)
    return usual


def _flowing(log: Log, best_mbps: float) -> Flags:
    rates, running = log.throughput_mbps, ~(log.paused > 0)
    if not running.any():
        return running
    floor = _FLOWING_SHARE * float(np.percentile(rates[running], 95))
    if best_mbps > BACKGROUND_MBPS:
        floor = max(floor, min(BACKGROUND_MBPS, _FLOWING_SHARE * best_mbps))
    return running & (rates > floor)


def _good_level(log: Log, flowing: Flags, best_mbps: float) -> float:
    """The upper quartile, unless a minority of samples shows that the quartile is itself low."""
    rates = log.throughput_mbps
    if not flowing.any():
        return 0
    quartile, decile = np.percentile(rates[flowing], (75, 90)).tolist()
    if quartile < TARGET_SHARE * decile:
        return decile
    if quartile < TARGET_SHARE * best_mbps:
        few = TARGET_SHARE * rates > quartile
        if _on_better_link(log, few, flowing & ~few) or _stand_apart(log, few, quartile):
            return typical(rates[few])
    return quartile


def _on_better_link(log: Log, few: Flags, rest: Flags) -> bool:
    worse = link.weak(log) | (log.generation < typical(log.generation[few]))
    for values in log.rsrp_dbm, log.sinr_db:
        worse |= link.marginal(log) & (values <= typical(values[few]) - link.FADE_DB)
    return bool(worse[rest].mean() > _POOR_SHARE)


def _stand_apart(log: Log, few: Flags, level_mbps: float) -> bool:
    """Whether the fast samples are a level of their own, and not the tail of a varying rate."""
    rates = log.throughput_mbps
    between = ~few & (rates > _ABOVE_LEVEL * level_mbps)
    lasting = level_mbps < TARGET_SHARE * highest_held(rates, samples_in(log, _STRETCH_S))
    return bool(lasting and between.sum() < _BETWEEN_SHARE * few.sum())


def _is_poor(log: Log, level_mbps: float, scale: float) -> bool:
    """Whether even the better samples are on a poor link, so that none shows what is normal."""
    rates = log.throughput_mbps
    if level_mbps < BACKGROUND_MBPS * scale:
        return bool(link.weak(log).mean() > 0.5)
    ample_mbps = np.where(log.rsrp_dbm < _EDGE_RSRP_DBM, _AMPLE_AT_EDGE_MBPS, _AMPLE_MBPS)
    poor = (link.marginal(log) & (rates < ample_mbps * scale)) | (log.sinr_db < 0)
    return bool(poor[rates >= TARGET_SHARE * level_mbps].mean() > _POOR_SHARE)


def _at_level(scenario: Scenario, level_mbps: float) -> Scenario:
    origin = f"{TARGET_SHARE:.0%} of the log's good level of {rate(level_mbps)} Mbps"
    return _targeted(scenario, TARGET_SHARE * level_mbps, origin)


def _targeted(scenario: Scenario, target_mbps: float, origin: str) -> Scenario:
    source = replace(scenario.source, target=origin, target_is_derived=True)
    return replace(scenario, threshold_mbps=float(f"{target_mbps:.3g}"), source=source)
