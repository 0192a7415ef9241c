"""One mast as the drives measured it, and how badly a description of the mast fits that.

A mast's sectors share one path to the phone, so the difference between their levels is that of
their antennas alone, whatever stands in the way. That tests the azimuths. The strongest sector's
level along the road tests the position too, though shadowing blurs it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cellsleuth.audit.drives.heard import AMBIGUOUS, Sightings
from cellsleuth.audit.inventory import Inventory, numbered, position_m
from cellsleuth.drive.log import Floats, Rows
from cellsleuth.drive.network import Cell
from cellsleuth.radio.antenna import Pattern, Sight, mean_level_db

# Shadowing decorrelates over about 50 m (TR 38.901, table 7.5-6), so nearer samples count once.
PLACE_M = 50
_MOST_PLACES = 60
# The model's own errors do not average out, so more places than this add no certainty.
_MOST_INDEPENDENT = 30
# Side lobes and reflections fill in what the ideal pattern takes away.
_PATTERN = Pattern(side_lobe_db=18, front_to_back_db=25)
_WIDEST_DIFFERENCE_DB = 20
# A sector that is not reported may be stronger than one that is, by a handover margin.
_UNREPORTED_DB = 3
_SECTOR_SPREAD_DB, _PATH_SPREAD_DB, _MAST_SPREAD_DB = 3, 6, 6
# A hill or a block of houses shades several places in a row.
_PLACES_IN_ONE_SHADOW = 3


@dataclass(frozen=True)
class Survey:
    """A row for each place, and a column for each sector."""

    indexes: list[int]
    cells: list[Cell]
    longitude: Floats
    latitude: Floats
    rsrp_dbm: Floats
    """NaN where the sector was not reported."""
    ceiling_dbm: Floats
    """The most that an unreported sector can have had."""
    usual_offset_db: float = np.nan
    """How far the masts of this layer are above the model. NaN if few were heard."""

    @cached_property
    def sight(self) -> Sight:
        return Sight.of(self.cells, self.longitude, self.latitude)

    @cached_property
    def strongest(self) -> Rows:
        return np.asarray(np.nanargmax(self.rsrp_dbm, axis=1))

    @cached_property
    def weight(self) -> float:
        """Of each place."""
        return min(1, _MOST_INDEPENDENT / self.strongest.size)

    @cached_property
    def noise(self) -> float:
        """The misfit that a right description is expected to have."""
        return 0.6 * self.weight * self.strongest.size

    def levels_db(self, sight: Sight) -> Floats:
        """By two patterns, on a first axis. Real panels lie between them.

        In 3GPP's, the sectors of a mast are all but equal above and under the main beam. In one
        whose two planes add up, they differ there as much as anywhere.
        """
        azimuth_deg = np.array([cell.azimuth_deg for cell in self.cells])
        width_deg = np.array([cell.horizontal_beamwidth_deg for cell in self.cells])
        distance_m = np.maximum(sight.distance_m, PLACE_M)
        off_deg = np.nan_to_num(sight.bearing_deg - azimuth_deg)
        ahead_db = mean_level_db(self.cells, Sight(azimuth_deg, distance_m), _PATTERN)
        added_db = ahead_db + _PATTERN.gain_db(off_deg, np.zeros(1), 1, width_deg)
        joint_db = mean_level_db(self.cells, Sight(sight.bearing_deg, distance_m), _PATTERN)
        return np.array([joint_db, added_db])

    def offsets_db(self, levels_db: Floats) -> Floats:
        """At each place, how far the strongest sector is above the model."""
        places = np.arange(self.strongest.size)
        return self.rsrp_dbm[places, self.strongest] - levels_db[..., places, self.strongest]

    def sector_errors_db(self, levels_db: Floats) -> Floats:
        """How far each sector is above what the strongest one predicts for it."""
        best_dbm = np.nanmax(self.rsrp_dbm, axis=1, keepdims=True)
        expected = levels_db + self.offsets_db(levels_db)[..., None] - best_dbm
        expected = expected.clip(-_WIDEST_DIFFERENCE_DB)
        unreported = np.isnan(self.rsrp_dbm)
        most = np.where(unreported, self.ceiling_dbm, self.rsrp_dbm) - best_dbm
        errors = most.clip(-_WIDEST_DIFFERENCE_DB) - expected
        return np.minimum(_beyond_both(errors), np.where(unreported, 0, np.inf))

    def misfit(self, levels_db: Floats) -> Floats:
        """The negative log-likelihood of levels by pattern, description, place and sector."""
        offsets = self.offsets_db(levels_db)
        offset = np.median(offsets, axis=-1, keepdims=True)
        sectors = _surprise(self.sector_errors_db(levels_db) / _SECTOR_SPREAD_DB).sum(axis=-1)
        path = _surprise(_beyond_both(offsets - offset) / _PATH_SPREAD_DB)
        unusual_db = _beyond_both(np.nan_to_num(offset[..., 0] - self.usual_offset_db))
        places = self.weight * (sectors + path / _PLACES_IN_ONE_SHADOW).sum(axis=-1)
        return np.asarray(places + _surprise(unusual_db / _MAST_SPREAD_DB))


def surveys(inventory: Inventory, heard: Sightings) -> Iterator[Survey]:
    matched = heard.take(heard.cell >= 0)
    # The weakest cell that a sample reports on a layer bounds those that it leaves out.
    report = numbered(matched.sample, inventory.layer[matched.cell])
    weakest = np.full(report.size, np.inf)
    np.minimum.at(weakest, report, matched.rsrp_dbm)
    unclear = heard.take(heard.cell == AMBIGUOUS)
    by_layer: dict[int, list[Survey]] = {}
    mast: Rows = inventory.mast[matched.cell]
    order: Rows = np.argsort(mast, kind="stable")
    by_mast: list[Rows] = np.split(order, np.flatnonzero(np.diff(mast[order])) + 1)
    for rows in (rows for rows in by_mast if rows.size):
        cell = matched.cell.item(rows.item(0))
        if inventory.mast.item(cell) >= 0 and not inventory.mixed.item(cell):
            indexes = inventory.sectors[inventory.mast.item(cell)]
            survey = _survey(inventory, indexes, matched.take(rows), weakest[report[rows]], unclear)
            by_layer.setdefault(inventory.layer.item(cell), []).append(survey)
    for masts in by_layer.values():
        offsets = [np.median(s.offsets_db(s.levels_db(s.sight))) for s in masts]
        usual_db = float(np.median(offsets)) if len(masts) > 2 else np.nan
        yield from (replace(survey, usual_offset_db=usual_db) for survey in masts)


def _survey(
    inventory: Inventory,
    indexes: list[int],
    heard: Sightings,
    weakest_dbm: Floats,
    unclear: Sightings,
) -> Survey:
    cells = [
        replace(
            inventory.cells[i],
            azimuth_deg=inventory.azimuth_deg.item(i),
            horizontal_beamwidth_deg=inventory.beamwidth_deg.item(i),
        )
        for i in indexes
    ]
    samples, first, sample = np.unique(heard.sample, return_index=True, return_inverse=True)
    rsrp_dbm = np.full((samples.size, len(cells)), np.nan)
    rsrp_dbm[sample, np.searchsorted(indexes, heard.cell)] = heard.rsrp_dbm
    ceiling_dbm = np.repeat(weakest_dbm[first, None] + _UNREPORTED_DB, len(cells), axis=1)
    for column, cell in enumerate(cells):
        # A report of its PCI may have been this sector, and one with no aim may be anywhere.
        unknown = np.isin(samples, unclear.sample[unclear.pci == cell.pci])
        ceiling_dbm[unknown | np.isnan(cell.azimuth_deg), column] = np.inf
    longitude, latitude = heard.longitude[first], heard.latitude[first]
    # One sample stands for each place: the one with the median level.
    place = numbered(*(position_m(longitude, latitude) // PLACE_M).T)
    order, counts = np.lexsort([np.nanmax(rsrp_dbm, axis=1), place]), np.bincount(place)
    kept = np.sort(order[np.cumsum(counts) - counts + counts // 2])
    kept = kept[:: -(-kept.size // _MOST_PLACES)]
    return Survey(
        indexes, cells, longitude[kept], latitude[kept], rsrp_dbm[kept], ceiling_dbm[kept]
    )


def _beyond_both(errors: Floats) -> Floats:
    """The smaller of the two patterns' errors, or 0 if the measurement lies between them."""
    return np.asarray(np.maximum(errors.min(axis=0), 0) + np.minimum(errors.max(axis=0), 0))


def _surprise(spreads: Floats) -> Floats:
    """Student's t with 4 degrees of freedom, so that one reflection cannot decide."""
    return np.asarray(2.5 * np.log1p(spreads**2 / 4))
