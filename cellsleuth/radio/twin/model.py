"""The twin of a whole drive. It keeps no table, so a batch can hold the twins of all its logs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np

from cellsleuth.drive.drops import Drop, find_drops
from cellsleuth.drive.log import Flags, Floats, average, known, typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Adjustment
from cellsleuth.radio.twin.fit import MAX_SINR_ERROR_DB, MAX_THROUGHPUT_ERROR, Fit
from cellsleuth.radio.twin.fitting import fit_sections
from cellsleuth.radio.twin.section import Section
from cellsleuth.radio.twin.series import Series, counted_s, logged_series
from cellsleuth.radio.twin.stretch import NO_CELL

_NOT_MODELLED = -1


class Twin:
    def __init__(self, scenario: Scenario) -> None:
        self.logged, self.drops = logged_series(scenario), find_drops(scenario)
        self.sections, self.holes = fit_sections(scenario)
        self._by_pci: dict[int, list[Section]] = defaultdict(list)
        self._section_of = np.full(self.holes.size, _NOT_MODELLED)
        for index, section in enumerate(self.sections):
            self._section_of[section.stretch.rows] = index
            for pci in section.stretch.pcis.tolist():
                self._by_pci[pci].append(section)
        self._followed = self._joined(section.followed for section in self.sections)
        self._sinr_misses_db = self._joined(section.sinr_misses_db for section in self.sections)
        # What a sample that was held back would have got says nothing of the twin.
        free = self._joined(section.samples.held for section in self.sections) == 0
        self._mbps = np.where(free, self._joined(s.modelled_mbps for s in self.sections), np.nan)
        excesses = (section.excess for section in self.sections)
        self._busy_neighbor = self._joined((e.load > 0) & (e.unknown_mw == 0) for e in excesses) > 0
        self._ample_mbps = scenario.threshold_mbps / (1 - MAX_THROUGHPUT_ERROR)
        self.fit = self._fit(counted_s(scenario)) if self.sections else Fit()

    def reproduces(self, drop: Drop) -> bool:
        """Whether the twin has the drop too: on its cell, with its SINR and its low rate."""
        if (self._section_of[drop.rows] == _NOT_MODELLED).any():
            return False
        served = drop.rows[~np.isnan(self.logged.pci[drop.rows])]
        missed = np.abs(self._sinr_misses_db[served]) > MAX_SINR_ERROR_DB
        missed |= self._mbps[served] > self._ample_mbps
        missed = (missed & ~self._busy_neighbor[served]) | (self._followed[served] == 0)
        return 2 * int(missed.sum()) <= served.size

    def can_rule_out(self, drop: Drop) -> bool:
        """A drop that needs a busy neighbour rests on a guess, which can confirm but not deny."""
        return self.reproduces(drop) and average(self._busy_neighbor[drop.rows]) < 0.5

    def sections_of(self, drop: Drop) -> list[Section]:
        indices = np.unique(self._section_of[drop.rows])
        return [self.sections[index] for index in indices[indices != _NOT_MODELLED]]

    def reached_by(self, adjustments: Sequence[Adjustment]) -> list[Section]:
        """The sections in which a changed cell stands."""
        found = (
            section
            for each in adjustments
            for section in self._by_pci.get(each.change.pci, ())
            if section.columns(each)
        )
        return list(dict.fromkeys(found))

    def after(self, adjustments: Sequence[Adjustment]) -> Series:
        """The drive as logged, but for the sections that the changes reach."""
        after = deepcopy(self.logged)
        for section in self.reached_by(adjustments):
            for name, values in vars(section.after(adjustments)).items():
                getattr(after, name)[section.stretch.rows] = values
        return after

    def _fit(self, seconds: Floats) -> Fit:
        served = self._joined(s.stretch.serving != NO_CELL for s in self.sections) > 0
        usable = served & ~np.isnan(self.logged.sinr_db) & (seconds > 0)
        modelled, logged = self._mbps[usable], self.logged.mbps[usable]
        sector_errors = [known(s.stretch.sector_errors_db(s.pattern)) for s in self.sections]
        return Fit(
            float(seconds[usable].sum()),
            float(seconds[usable].sum() / seconds.sum()),
            average(self._followed[usable & ~self.holes]),
            typical(np.abs(self._sinr_misses_db)),
            typical(np.concatenate(sector_errors)),
            typical(np.abs(modelled - logged) / np.maximum(modelled, logged).clip(1e-9)),
        )

    def _joined(self, parts: Iterable[Floats | Flags]) -> Floats:
        """One value for each sample of the log, from one array for each section."""
        whole = np.full(self.holes.size, np.nan)
        for section, part in zip(self.sections, parts, strict=True):
            whole[section.stretch.rows] = part
        return whole
