"""A stretch of a drive on one frequency, with the level of every cell around it, heard or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import isnan, nan

import numpy as np
from scipy.special import erfcx

from cellsleuth.drive.log import Flags, Floats, Log, Rows, known, typical
from cellsleuth.drive.network import Cell, Settings
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.antenna import Pattern, Sight, mean_level_db
from cellsleuth.radio.masts import Masts, masts_of

NO_CELL = -1

_SHORTEST_S, _LONGEST_S = 45, 90
_NEAREST_CELLS = 9
# A phone reports its neighbours less often than it logs, so so short a silence says nothing.
_UNREPORTED_S = 3
# Shadowing in an urban macro cell (TR 38.901, table 7.4.1-1), and how long it lasts in a car.
_SHADOWING_DB, _SHADOWING_S = 6, 5


@dataclass(frozen=True, eq=False)
class Stretch:
    """Arrays have a row for each sample, and most a column for each cell."""

    rows: Rows
    band: float
    """The ARFCN, or else the generation."""
    time_s: Floats
    cells: tuple[Cell, ...]
    settings: tuple[Settings | None, ...]
    masts: Rows
    """A number for each cell, which the sectors of one mast share."""
    sight: Sight
    serving: Rows
    """The column of the cell that served, or NO_CELL."""
    heard_dbm: Floats
    detection_dbm: Floats
    """A cell that the phone did not report was weaker than this."""

    @cached_property
    def pcis(self) -> Rows:
        return np.array([cell.pci for cell in self.cells])

    @cached_property
    def first_serving(self) -> int:
        return int(self.serving[self.serving != NO_CELL][0])

    @cached_property
    def placed(self) -> Flags:
        """For each cell, whether its distance from the road is known."""
        return np.asarray(~np.isnan(self.sight.distance_m[0]))

    def paths_db(self, pattern: Pattern) -> tuple[Floats, Floats]:
        """The path that each cell was heard over, and that of the strongest sector on its mast.

        A path is what is left of a level once power, antenna gain and distance are taken out.
        """
        own = self.heard_dbm - mean_level_db(self.cells, self.sight, pattern)
        shared = np.empty_like(own)
        heard = np.nan_to_num(self.heard_dbm, nan=-np.inf)
        for mast in np.unique(self.masts):
            sectors = np.flatnonzero(self.masts == mast)
            strongest = sectors[heard[:, sectors].argmax(axis=1)]
            shared[:, sectors] = own[np.arange(len(own)), strongest, None]
        return own, shared

    def sector_errors_db(self, pattern: Pattern) -> Floats:
        """How far a mast's weaker sectors were from the level that its strongest implies."""
        own, shared = self.paths_db(pattern)
        errors = np.abs(own - shared)
        return np.where(errors > 0, errors, nan)

    def levels_dbm(self, pattern: Pattern, usual_path_db: float) -> Floats:
        """The levels that were heard, and an estimate of the rest."""
        own, shared = self.paths_db(pattern)
        open_ground = mean_level_db(self.cells, self.sight, pattern)
        levels = np.empty_like(own)
        for mast in np.unique(self.masts):
            sectors = np.flatnonzero(self.masts == mast)
            hidden_db = self.detection_dbm - open_ground[:, sectors].max(axis=1)
            path = self._path_db(shared[:, sectors[0]], usual_path_db, hidden_db)
            estimate = open_ground[:, sectors] + path[:, None]
            levels[:, sectors] = np.minimum(estimate, self.detection_dbm[:, None])
        for column in np.flatnonzero(~np.isnan(own).all(axis=0)):
            recent = np.add(*self._silence_s(own[:, column])) <= _UNREPORTED_S
            bridged = open_ground[:, column] + self._bridged(own[:, column])
            levels[recent, column] = bridged[recent]
        return levels

    def _path_db(self, heard_db: Floats, usual_db: float, hidden_db: Floats) -> Floats:
        """A mast's path. Where it was silent, the mean of the paths that would have hidden it."""
        silent = np.isnan(heard_db)
        remembered = np.exp(-np.minimum(*self._silence_s(heard_db)) / _SHADOWING_S)
        mean = np.full(silent.size, usual_db)
        if not silent.all():
            mean += remembered * (self._bridged(heard_db) - usual_db)
        spread = _SHADOWING_DB * np.sqrt(1 - remembered**2) + 1e-3
        # The mean of a normal distribution that is cut off above.
        cut = (hidden_db - mean) / spread
        below = spread * np.sqrt(2 / np.pi) / erfcx(-cut / np.sqrt(2))
        return np.where(silent, mean - below, heard_db)

    def _bridged(self, values: Floats) -> Floats:
        present = ~np.isnan(values)
        return np.interp(self.time_s, self.time_s[present], values[present])

    def _silence_s(self, values: Floats) -> tuple[Floats, Floats]:
        """The time since the last value that is known, and the time until the next."""
        present = ~np.isnan(values)
        last = np.maximum.accumulate(np.where(present, self.time_s, -np.inf))
        following = np.minimum.accumulate(np.where(present, self.time_s, np.inf)[::-1])[::-1]
        return self.time_s - last, following - self.time_s


def stretches(scenario: Scenario) -> Iterator[Stretch]:
    log = scenario.log
    neighbors_dbm = np.where(
        np.isnan(log.neighbor_pci) | (np.abs(log.neighbor_arfcn - log.arfcn[:, None]) > 0),
        nan,
        log.neighbor_rsrp_dbm,
    )
    band = _held(np.where(np.isnan(log.arfcn), log.generation, log.arfcn), log)
    detection_dbm = _detection_dbm(log, neighbors_dbm)
    for rows in _cut(log, band, neighbors_dbm):
        pcis = np.column_stack([log.neighbor_pci[rows], log.pci[rows]])
        levels = np.column_stack([neighbors_dbm[rows], log.rsrp_dbm[rows]])
        reported = ~np.isnan(pcis + levels)
        if not reported[:, -1].any():
            continue
        middle = _middle(log, rows[reported[:, -1]])
        heard, columns = np.unique(pcis[reported], return_inverse=True)
        cells = [scenario.cell(pci, middle) or Cell(int(pci)) for pci in heard.tolist()]
        cells, mast_numbers = _with_unheard(cells, masts_of(scenario), log, middle)
        heard_dbm = np.full((rows.size, len(cells)), nan)
        heard_dbm[reported.nonzero()[0], columns] = levels[reported]
        yield Stretch(
            rows,
            float(band[rows[0]]),
            log.time_s[rows],
            tuple(cells),
            tuple(scenario.network.settings(c.pci, log.arfcn[middle], c.site) for c in cells),
            mast_numbers,
            Sight.of(cells, _along(log.longitude, log, rows), _along(log.latitude, log, rows)),
            np.where(reported[:, -1], heard.searchsorted(pcis[:, -1]), NO_CELL),
            heard_dbm,
            detection_dbm[rows],
        )


def _held(values: Floats, log: Log) -> Floats:
    """Samples with no service belong to the band that the phone was last on."""
    present = np.flatnonzero(~np.isnan(values + log.pci))
    if not present.size:
        return np.zeros(values.size)
    last = present.searchsorted(np.arange(values.size), side="right") - 1
    return values[present[last.clip(0)]]


def _detection_dbm(log: Log, neighbors_dbm: Floats) -> Floats:
    """The weakest of a full list, or else the edge of the range that this phone ever reports."""
    strongest = np.fmax(log.rsrp_dbm, np.fmax.reduce(neighbors_dbm, axis=1))
    weakest = np.fmin.reduce(neighbors_dbm, axis=1)
    floor = np.fmin.reduce(np.fmin(weakest, log.rsrp_dbm))
    in_range = np.fmax(strongest - np.fmax.reduce(strongest - weakest), floor)
    full = ~np.isnan(log.neighbor_pci).any(axis=1)
    return np.asarray(np.where(full, np.fmax(weakest, in_range), in_range))


def _cut(log: Log, band: Floats, neighbors_dbm: Floats) -> Iterator[Rows]:
    """Ends a stretch wherever the replay could not follow the phone to its next cell."""
    new = log.pci[1:, None]
    announced = (log.neighbor_pci[:-1] == new).any(axis=1)
    left_behind = (log.neighbor_pci[1:] == log.pci[:-1, None]).any(axis=1)
    leap = (np.abs(np.diff(log.pci)) > 0) & ~announced & ~left_behind
    breaks = leap | (np.diff(band) != 0) | (np.diff(log.time_s) > log.gap_s)
    lead_db = np.nan_to_num(log.rsrp_dbm - np.fmax.reduce(neighbors_dbm, axis=1, initial=-160))
    for start, stop in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), band.size]):
        # A long one ends where its cell leads most, as earlier handovers matter least there.
        while log.time_s[stop - 1] - log.time_s[start] > _LONGEST_S + _SHORTEST_S:
            window_s = log.time_s[start] + np.array([_SHORTEST_S, _LONGEST_S])
            first, last = log.time_s.searchsorted(window_s)
            end = int(first + lead_db[first : last + 1].argmax())
            yield np.arange(start, end)
            start = end
        yield np.arange(start, stop)


def _middle(log: Log, rows: Rows) -> int:
    located = rows[~np.isnan(log.longitude[rows] + log.latitude[rows])]
    chosen = located if located.size else rows
    return int(chosen[chosen.size // 2])


def _along(degrees: Floats, log: Log, rows: Rows) -> Floats:
    """A coordinate of each sample, bridged where the receiver had no fix."""
    fixed = rows[~np.isnan(degrees[rows])]
    if not fixed.size:
        return degrees[rows]
    return np.interp(log.time_s[rows], log.time_s[fixed], np.unwrap(degrees[fixed], period=360))


def _with_unheard(
    heard: Sequence[Cell], masts: Masts, log: Log, row: int
) -> tuple[list[Cell], Rows]:
    """Adds the other sectors of each mast that was heard, and the masts nearest to the road."""
    arfcn = typical(known(np.array([cell.arfcn for cell in heard])))
    nearest = masts.around(log.longitude[row], log.latitude[row], arfcn, _NEAREST_CELLS)
    cells = {cell.pci: cell for cell in heard}
    numbers: dict[int, int] = {}
    for cell in (*heard, *nearest):
        if cell.pci in numbers:
            continue
        mast = len(numbers)
        for sector in [cell] if isnan(log.longitude[row]) else masts.sectors(cell):
            if cells.setdefault(sector.pci, sector) is sector:
                numbers.setdefault(sector.pci, mast)
    return list(cells.values()), np.array([numbers[pci] for pci in cells])
