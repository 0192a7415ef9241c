"""Chooses resets one at a time: each the likeliest of those that win back the same lost time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, Floats
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import CELL_SETTINGS, Adjustment
from cellsleuth.radio.masts import masts_of
from cellsleuth.radio.plan.area import Area
from cellsleuth.radio.plan.findings import LEAST_GAIN_S, MENDED_SHARE, Remedy
from cellsleuth.radio.plan.peers import Fault, Reset
from cellsleuth.radio.plan.suspects import resets_for
from cellsleuth.radio.twin.model import Twin
from cellsleuth.radio.twin.section import Section
from cellsleuth.radio.twin.stretch import NO_CELL

MAX_AREA_LOSS = 0.1
"""No change may take the target from more than this share of the area around its mast."""

# What counts for a reset. A cell that serves some of the road is meant to, so to reset it is to
# mend and not to mask.
_MOST_TIME_WON, _MOST_ODDNESS, _OWN_ROAD = 6, 4.5, 1
# What counts against it: staying odd, each setting, a climb up the mast, and the area lost.
_DEPARTURE, _STEP, _CLIMB, _AREA = 0.3, 0.05, 0.2, 10
# Of the values for one setting, only those that do best at a drop are tried on every route.
_FINALISTS = 4


@dataclass(frozen=True, eq=False)
class Suspect:
    reset: Reset
    serves: bool
    area: Area | None
    """None for a handover parameter, which leaves the coverage as it is."""


class Route:
    """One log's twin, with the resets that would win some of its lost time."""

    def __init__(self, scenario: Scenario, twin: Twin, barred: frozenset[str]) -> None:
        self.twin, self.barred = twin, barred
        self.suspects: list[Suspect] = []
        self.drops: dict[Section, list[Drop]] = defaultdict(list)
        """Those that the twin reproduces."""
        self.would_mend: dict[Drop, set[Fault]] = defaultdict(set)
        self._predicted: dict[tuple[Section, tuple[Adjustment, ...]], Floats] = {}
        winnable = twin.logged.lost_s > 0
        for drop in twin.drops:
            winnable[drop.rows] = reproduced = twin.reproduces(drop)
            for section in twin.sections_of(drop) if reproduced else ():
                self.drops[section].append(drop)
        for section in twin.sections:
            lost = winnable[section.stretch.rows] & ~section.samples.held
            if lost.any():
                self.suspects += self._suspects(scenario, section, lost)
        self.remedies = choose([self])
        """Those that this log calls for by itself."""

    def lost_s(self, section: Section, adjustments: Sequence[Adjustment]) -> Floats:
        """For each of the section's samples, after some changes."""
        key = section, tuple(each for each in adjustments if section.columns(each))
        if key not in self._predicted:
            self._predicted[key] = section.after(key[1]).lost_s
        return self._predicted[key]

    def won_in_drops(self, section: Section, won_s: Floats) -> Iterator[tuple[Drop, float]]:
        """`won_s` is for each of the section's samples."""
        for drop in self.drops.get(section, ()):
            rows = drop.rows - section.stretch.rows[0]
            yield drop, float(won_s[rows[(rows >= 0) & (rows < won_s.size)]].sum())

    def _suspects(self, scenario: Scenario, section: Section, lost: Flags) -> Iterator[Suspect]:
        stretch, variants = section.stretch, defaultdict(list)
        for reset in resets_for(scenario, section, lost):
            if reset.fault in self.barred:
                continue
            won_s = self.twin.logged.lost_s[stretch.rows] - self.lost_s(section, reset.adjustments)
            for drop, in_drop_s in self.won_in_drops(section, won_s):
                if in_drop_s >= MENDED_SHARE * drop.seconds:
                    self.would_mend[drop].add(reset.fault)
            if won_s[lost].sum() > scenario.log.step_s / 2:
                key = reset.fault, frozenset(step.cell.pci for step in reset.steps)
                variants[key].append((won_s.sum() - _DEPARTURE * reset.departure, reset))
        serving = stretch.pcis[stretch.serving[stretch.serving != NO_CELL]]
        for scored in variants.values():
            scored.sort(key=lambda entry: -entry[0])
            first = scored[0][1].steps[0]
            cell, on_mast = first.cell, first.setting in CELL_SETTINGS
            area = Area(cell, masts_of(scenario).peers(cell), section) if on_mast else None
            for _, reset in scored[:_FINALISTS]:
                yield Suspect(reset, cell.pci in serving, area)


@dataclass(frozen=True, eq=False)
class _Trial:
    suspect: Suspect
    remedy: Remedy
    sections: frozenset[Section]
    """Those in which it wins time."""


def choose(routes: Sequence[Route], one_offs: frozenset[Drop] = frozenset()) -> tuple[Remedy, ...]:
    """In the order of the time that they win. Drops that did not recur call for no change."""
    return tuple(iter(_Search(routes, one_offs).next_remedy, None))


class _Search:
    def __init__(self, routes: Sequence[Route], one_offs: frozenset[Drop]) -> None:
        self._routes, self._one_offs = routes, one_offs
        self._made: tuple[Adjustment, ...] = ()
        self._lost_s: dict[Section, Floats] = {}
        """In each section that the changes so far have reached."""
        # A fault on a road that is driven often is suspected again on every pass.
        by_serving = sorted((s for r in routes for s in r.suspects), key=lambda s: s.serves)
        suspects = {repr(suspect.reset.adjustments): suspect for suspect in by_serving}.values()
        self._reach = {
            suspect: [(r, s) for r in routes for s in r.twin.reached_by(suspect.reset.adjustments)]
            for suspect in suspects
        }
        self._trials = {suspect: self._tried(suspect) for suspect in suspects}

    def next_remedy(self) -> Remedy | None:
        trials = [trial for trial in self._trials.values() if trial]
        if not trials:
            return None
        widest = max(trials, key=lambda trial: trial.remedy.seconds_won)
        rivals = [
            trial
            for trial in trials
            if trial.remedy.mended.keys() & widest.remedy.mended.keys()
            or trial.sections & widest.sections
        ]
        best = max(rivals, key=lambda trial: _score(trial, widest.remedy.seconds_won))
        self._make(best.suspect)
        return best.remedy

    def _make(self, chosen: Suspect) -> None:
        """Only a suspect that shares a section with the change has to be tried again."""
        self._made += chosen.reset.adjustments
        touched = {section for _, section in self._reach[chosen]}
        self._lost_s |= {s: route.lost_s(s, self._made) for route, s in self._reach[chosen]}
        for suspect, reach in self._reach.items():
            if any(section in touched for _, section in reach):
                self._trials[suspect] = self._tried(suspect)

    def _tried(self, suspect: Suspect) -> _Trial | None:
        """None unless it mends a drop, wins enough, and does the area no harm."""
        reset = suspect.reset
        if any(
            made.change.setting == step.setting != "add_neighbor" and made.reaches(step.cell)
            for made in self._made
            for step in reset.steps
        ):
            return None
        gain_s, sections, in_drops_s = 0.0, set(), defaultdict[Drop, float](float)
        for route, section in self._reach[suspect]:
            logged_s = route.twin.logged.lost_s[section.stretch.rows]
            after_s = route.lost_s(section, self._made + reset.adjustments)
            won_s = self._lost_s.get(section, logged_s) - after_s
            # Time that an earlier change would lose is no reason for a further change.
            net_s = float(np.where(logged_s > 0, won_s, won_s.clip(max=0)).sum())
            gain_s += net_s
            if net_s >= MENDED_SHARE * logged_s.sum() > 0:
                sections.add(section)
            for drop, in_drop_s in route.won_in_drops(section, won_s):
                in_drops_s[drop] += in_drop_s
        mended = {drop: s for drop, s in in_drops_s.items() if s >= MENDED_SHARE * drop.seconds}
        if gain_s < LEAST_GAIN_S or not mended:
            return None
        if mended and mended.keys() <= self._one_offs:
            return None
        area_change = suspect.area.change(self._made, reset.adjustments) if suspect.area else None
        if area_change and area_change < -MAX_AREA_LOSS:
            return None
        remedy = Remedy(reset.fault, reset.steps, gain_s, area_change, mended)
        return _Trial(suspect, remedy, frozenset(sections))


def _score(trial: _Trial, most_won_s: float) -> float:
    reset, remedy = trial.suspect.reset, trial.remedy
    climb = any(step.setting in ("downtilt_deg", "azimuth_deg") for step in reset.steps)
    return (
        _MOST_TIME_WON * remedy.seconds_won / most_won_s
        + min(reset.oddness, _MOST_ODDNESS)
        + _OWN_ROAD * trial.suspect.serves
        + _AREA * min(remedy.area_change or 0, 0)
        - _DEPARTURE * reset.departure
        - _STEP * len(reset.steps)
        - _CLIMB * climb
    )
