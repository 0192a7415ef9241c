"""What a change to an antenna does to the area around its mast, which no drive covers whole."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from cellsleuth.drive.earth import EARTH_RADIUS_M
from cellsleuth.drive.log import Floats
from cellsleuth.drive.network import SAME_MAST_M, Cell
from cellsleuth.radio.antenna import Sight, mean_level_db
from cellsleuth.radio.changes import Adjustment, changed_cell
from cellsleuth.radio.twin.link import decibels, milliwatts
from cellsleuth.radio.twin.section import Section

_BEARINGS = np.radians(np.arange(0, 360, 10))
_RINGS = np.sqrt((np.arange(8) + 0.5) / 8)
"""Radii that divide a disc into equal areas."""
_LONE_MAST_M, _FARTHEST_M = 1000, 5000
_SHADOWING_DB = 2.5


class Area:
    """The disc around a mast that reaches to the next one, on level and open ground."""

    def __init__(self, cell: Cell, peers: Sequence[Cell], section: Section) -> None:
        self._cells, self._section = [cell, *peers], section
        here = np.array([cell.longitude]), np.array([cell.latitude])
        apart_m = Sight.of(self._cells, *here).distance_m
        others_m = apart_m[apart_m > SAME_MAST_M]
        radius_m = min(others_m.min(), _FARTHEST_M) if others_m.size else _LONE_MAST_M
        reach_deg = np.degrees(radius_m / EARTH_RADIUS_M) * _RINGS[:, None]
        east = (reach_deg * np.sin(_BEARINGS)).ravel() / np.cos(np.radians(cell.latitude))
        north = (reach_deg * np.cos(_BEARINGS)).ravel()
        self._sight = Sight.of(self._cells, cell.longitude + east, cell.latitude + north)
        self._peers_mw = self._levels_mw(self._cells, self._sight)[:, 1:]

    def change(self, made: Sequence[Adjustment], more: Sequence[Adjustment]) -> float:
        """By how much some further changes move the share that is served."""
        return self._served_share([*made, *more]) - self._served_share(made)

    def _served_share(self, adjustments: Sequence[Adjustment]) -> float:
        """The share of the area in which the best cell has the SINR that the target needs."""
        cell, band = self._cells[0], self._section.band
        for adjustment in adjustments:
            cell = changed_cell(cell, adjustment.change) if adjustment.reaches(cell) else cell
        own_mw = self._levels_mw([cell], self._sight.columns([0]))
        levels_mw = np.hstack([own_mw, self._peers_mw])
        best_mw = levels_mw.max(axis=1)
        unwanted_mw = band.channel.load * (levels_mw.sum(axis=1) - best_mw) + band.channel.noise_mw
        needed_db = band.curve.needed_db(self._section.samples.target_mbps)
        return float(expit((decibels(best_mw / unwanted_mw) - needed_db) / _SHADOWING_DB).mean())

    def _levels_mw(self, cells: Sequence[Cell], sight: Sight) -> Floats:
        section = self._section
        return milliwatts(mean_level_db(cells, sight, section.pattern) + section.band.path_db)
