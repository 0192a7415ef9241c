"""A sector antenna's pattern (3GPP TR 38.901, table 7.3-1), and what it radiates toward a place."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Self

import numpy as np

from cellsleuth.drive.earth import Values
from cellsleuth.drive.log import Floats
from cellsleuth.drive.network import Cell
from cellsleuth.radio.geometry import depression_deg, offset_m, turn_deg

HORIZONTAL_BEAMWIDTH_DEG = 65
MAX_ATTENUATION_DB = 30
# What a macro cell is taken to have where the table is silent.
_USUAL_VERTICAL_BEAMWIDTH_DEG, _USUAL_HEIGHT_M, _USUAL_POWER_DBM = 8, 30, 43
# Between the slopes of an urban macro cell with and without line of sight (table 7.4.1-1).
_LOSS_DB_PER_DECADE = 35


@dataclass(frozen=True)
class Pattern:
    """The floors of the pattern. The table's are the default; real panels have higher ones."""

    side_lobe_db: float = MAX_ATTENUATION_DB
    front_to_back_db: float = MAX_ATTENUATION_DB

    def gain_db(
        self,
        off_azimuth_deg: Floats,
        off_tilt_deg: Floats,
        vertical_beamwidth_deg: Values,
        horizontal_beamwidth_deg: Values = HORIZONTAL_BEAMWIDTH_DEG,
    ) -> Floats:
        """Gain relative to boresight."""
        horizontal = 12 * (turn_deg(0, off_azimuth_deg) / horizontal_beamwidth_deg) ** 2
        vertical = np.minimum(12 * (off_tilt_deg / vertical_beamwidth_deg) ** 2, self.side_lobe_db)
        return -np.minimum(horizontal + vertical, self.front_to_back_db)


@dataclass(frozen=True)
class Sight:
    """Where places lie as cells see them: a row for each place and a column for each cell."""

    bearing_deg: Floats
    distance_m: Floats

    @classmethod
    def of(cls, cells: Sequence[Cell], longitude: Floats, latitude: Floats) -> Self:
        masts = np.array([(cell.longitude, cell.latitude) for cell in cells]).T
        east, north = offset_m(masts[0], masts[1], longitude[:, None], latitude[:, None])
        return cls(np.degrees(np.arctan2(east, north)), np.hypot(east, north))

    def columns(self, chosen: Sequence[int]) -> Sight:
        return Sight(self.bearing_deg[:, chosen], self.distance_m[:, chosen])


def mean_level_db(cells: Sequence[Cell], sight: Sight, pattern: Pattern) -> Floats:
    """Each cell's level on open ground, less a constant that all cells of a band share.

    An angle that the table lacks counts as on boresight. A cell with no position gives its power.
    """
    power, height, azimuth, tilt, vertical, horizontal = np.array(list(map(_figures, cells))).T
    gain = pattern.gain_db(
        np.nan_to_num(sight.bearing_deg - azimuth),
        np.nan_to_num(depression_deg(height, sight.distance_m) - tilt),
        vertical,
        horizontal,
    )
    # A narrower beam gathers the same power into a higher peak.
    peak = -10 * np.log10(vertical * horizontal)
    loss = _LOSS_DB_PER_DECADE * np.log10(np.hypot(sight.distance_m, height).clip(1))
    return np.asarray(power + peak + gain - np.nan_to_num(loss))


def _figures(cell: Cell) -> tuple[float, ...]:
    def given(value: float, usual: float) -> float:
        return value if value > 0 else usual

    return (
        _USUAL_POWER_DBM if isnan(cell.power_dbm) else cell.power_dbm,
        given(cell.height_m, _USUAL_HEIGHT_M),
        cell.azimuth_deg,
        cell.downtilt_deg,
        given(cell.vertical_beamwidth_deg, _USUAL_VERTICAL_BEAMWIDTH_DEG),
        given(cell.horizontal_beamwidth_deg, HORIZONTAL_BEAMWIDTH_DEG),
    )
