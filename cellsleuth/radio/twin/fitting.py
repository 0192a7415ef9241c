"""Fits the twin to a log: the antennas' floors, each band's link, and how the phone hands over."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from math import inf, isnan

import numpy as np

from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.log import Flags, Floats, average, known, near, typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.antenna import Pattern
from cellsleuth.radio.twin import series
from cellsleuth.radio.twin.fit import HOLE_DB
from cellsleuth.radio.twin.handovers import Measurements, Mobility, replay
from cellsleuth.radio.twin.link import HELD_BACK_SHARE, Channel, Curve, milliwatts
from cellsleuth.radio.twin.section import Layer, Samples, Section
from cellsleuth.radio.twin.stretch import NO_CELL, Stretch, stretches

_PATTERNS = [Pattern(20, 25), Pattern(20, 30), Pattern(30, 30), Pattern(15, 25), Pattern(15, 20)]
_LAGS_S, _FAILURES_DB = (0.5, 0.2, 0), (-5, -8, -inf)
_MARGINS_DB, _TIMES_TO_TRIGGER_MS = (3, 2, 4, 1, 6), (320, 100, 640)
_CALIBRATION_STRETCHES = 20
_FEWEST_STEADY = 10
_USUAL_HANDOVER_S, _LEAST_SCATTER = 0.05, 0.1
_MAD_TO_SIGMA = 1.4826
# A sample is held back if it is further under the curve than chance takes it.
_CHANCE_SIGMAS, _FULL_SHARE = 4, 0.85


def fit_sections(scenario: Scenario) -> tuple[list[Section], Flags]:
    """The sections that can be modelled, and the samples that lie in a hole."""
    log = scenario.log
    by_band: dict[float, list[Stretch]] = defaultdict(list)
    for stretch in stretches(scenario):
        by_band[stretch.band].append(stretch)
    switches = _switches(scenario)
    failed = _failed(scenario)
    new_cell = np.diff(np.nan_to_num(log.pci, nan=-1), prepend=log.pci[0]) != 0
    measured = ~np.isnan(log.pci + log.rsrp_dbm + log.sinr_db)
    steady = measured & (switches == 0) & ~failed & ~new_cell
    counted_s = series.counted_s(scenario)
    holes = np.zeros(steady.size, dtype=bool)
    sections = []
    for own in by_band.values():
        rows = np.concatenate([stretch.rows for stretch in own])
        flowing = rows[counted_s[rows] > 0]
        if np.count_nonzero(steady[flowing]) < _FEWEST_STEADY:
            continue
        pattern = _pattern(own)
        usual_path_db, holes[rows] = _paths(own, pattern)
        levels = [stretch.levels_dbm(pattern, usual_path_db) for stretch in own]
        curve = Curve.fitted(
            *(v[flowing[steady[flowing]]] for v in (log.sinr_db, log.throughput_mbps))
        )
        share = log.throughput_mbps / curve.mbps(log.sinr_db).clip(1e-9)
        scatter = _scatter(share[flowing[steady[flowing]]])
        band = Layer(
            _channel(scenario, own, levels, steady),
            curve,
            usual_path_db,
            _handover_s(share[flowing], switches[flowing] * ~failed[flowing], log.step_s),
            max(scatter, _LEAST_SCATTER),
        )
        held = _held_back(scenario, curve, scatter, steady) | holes
        for stretch, levels_dbm in zip(own, levels, strict=True):
            rows = stretch.rows
            samples = Samples(
                log.sinr_db[rows],
                log.throughput_mbps[rows],
                steady[rows],
                held[rows],
                counted_s[rows],
                scenario.threshold_mbps,
            )
            moments = Measurements(stretch.time_s, log.step_s)
            sections.append(
                Section(stretch, samples, levels_dbm, band, pattern, Mobility(), moments)
            )
    mobility = _mobility(sections)
    sections.sort(key=lambda section: section.stretch.rows[0])
    return [replace(section, mobility=mobility) for section in sections], holes


def _switches(scenario: Scenario) -> Floats:
    """The handovers in each sample: as signalled, or else as the serving cell changes."""
    log = scenario.log
    signalled_s = [event.time_s for event in scenario.events or () if event.kind == "handover"]
    rows = log.time_s.searchsorted(np.array(signalled_s or log.handovers_s) + 1e-3) - 1
    return np.bincount(rows.clip(0), minlength=log.time_s.size).astype(float)


def _failed(scenario: Scenario) -> Flags:
    """The samples in which the link failed."""
    log = scenario.log
    lost_s = np.array([event.time_s for event in scenario.events or () if event.kind == "loss"])
    return near(log.time_s, lost_s, log.step_s - 0.01, 0)


def _few[T](items: Sequence[T]) -> Sequence[T]:
    """An even sample, so that a long drive takes no longer to calibrate on than a short one."""
    return items[:: -(-len(items) // _CALIBRATION_STRETCHES) or 1]


def _pattern(own: Sequence[Stretch]) -> Pattern:
    """The floors that best explain how the sectors of a mast differ."""

    def error_db(pattern: Pattern) -> float:
        errors = [known(stretch.sector_errors_db(pattern)) for stretch in _few(own)]
        return round(float(np.nan_to_num(average(np.concatenate(errors)))), 1)

    return min(_PATTERNS, key=error_db)


def _paths(own: Sequence[Stretch], pattern: Pattern) -> tuple[float, Flags]:
    """The band's usual path, and the samples at which even the best mast's is far poorer."""
    paths = [np.where(each.placed, each.paths_db(pattern)[1], np.nan) for each in own]
    usual_db = typical(np.concatenate([each.ravel() for each in paths]))
    if isnan(usual_db):
        return 0, np.zeros(sum(map(len, paths)), dtype=bool)
    best_db = np.concatenate([np.fmax.reduce(each, axis=1) for each in paths])
    heard = np.flatnonzero(~np.isnan(best_db))
    best_db = np.interp(np.arange(best_db.size), heard, best_db[heard])
    return usual_db, best_db < typical(best_db) - HOLE_DB


def _channel(
    scenario: Scenario, own: Sequence[Stretch], levels: Iterable[Floats], steady: Flags
) -> Channel:
    parts = []
    for stretch, levels_dbm in zip(own, levels, strict=True):
        chosen = steady[stretch.rows]
        levels_mw, serving = milliwatts(levels_dbm[chosen]), stretch.serving[chosen]
        own_mw = levels_mw[np.arange(serving.size), serving]
        sinr_db = scenario.log.sinr_db[stretch.rows[chosen]]
        parts.append(np.array([own_mw, levels_mw.sum(axis=1) - own_mw, sinr_db]))
    return Channel.fitted(*np.concatenate(parts, axis=1))


def _handover_s(share: Floats, switches: Floats, step_s: float) -> float:
    costs_s = known((1 - share[switches > 0]) / switches[switches > 0]) * step_s
    return max(typical(np.append(costs_s, [_USUAL_HANDOVER_S] * 2)), _USUAL_HANDOVER_S)


def _scatter(share: Floats) -> float:
    departures = np.abs(np.log(share[share > HELD_BACK_SHARE]))
    return float(np.nan_to_num(_MAD_TO_SIGMA * typical(departures)))


def _held_back(scenario: Scenario, curve: Curve, scatter: float, steady: Flags) -> Flags:
    """Samples that got far less than their SINR gives, and the whole of a drop that most did."""
    log = scenario.log
    possible_mbps = curve.mbps(log.sinr_db)
    held = steady & (possible_mbps > scenario.threshold_mbps)
    least_share = np.clip(np.exp(-_CHANCE_SIGMAS * scatter), HELD_BACK_SHARE, _FULL_SHARE)
    held &= log.throughput_mbps < least_share * possible_mbps
    for drop in find_drops(scenario):
        if 2 * np.count_nonzero(held[drop.rows]) > np.count_nonzero(steady[drop.rows]):
            held[drop.rows] = True
    return np.asarray(held)


def _mobility(sections: Sequence[Section]) -> Mobility:
    """The timing that best replays the log's handovers."""
    moving = _few([each for each in sections if np.ptp(each.stretch.serving)] or sections)

    def misplaced(mobility: Mobility) -> float:
        # One sample is too little to overrule the usual timing.
        unusual = 1.5 * (mobility != best)
        return unusual + sum(_misplaced(section, mobility) for section in moving)

    best = Mobility()
    serving = (s.stretch.settings[c] for s in moving for c in np.unique(s.stretch.serving))
    if any(own is None or isnan(own.a3_margin_db + own.time_to_trigger_ms) for own in serving):
        assumed = product(_MARGINS_DB, _TIMES_TO_TRIGGER_MS)
        best = min(
            (Mobility(margin_db=margin, time_to_trigger_ms=wait) for margin, wait in assumed),
            key=misplaced,
        )
    best = min((replace(best, failure_db=level) for level in _FAILURES_DB), key=misplaced)
    return min((replace(best, lag_s=lag_s) for lag_s in _LAGS_S), key=misplaced)


def _misplaced(section: Section, mobility: Mobility) -> int:
    stretch = section.stretch
    route = replay(
        section.levels_dbm,
        stretch.pcis,
        stretch.settings,
        stretch.first_serving,
        section.moments,
        mobility,
    )
    main = route.serving[:, route.serving.shape[1] // 2]
    return int(np.count_nonzero((main != stretch.serving) & (stretch.serving != NO_CELL)))
