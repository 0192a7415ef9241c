"""What some changes would do to a drive, as its twin predicts it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import TYPE_CHECKING

import numpy as np

from cellsleuth.drive.log import Rows, average, known
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.changes import (
    CELL_SETTINGS,
    CONFIGURED,
    Adjustment,
    Change,
    as_driven,
    parse_change,
)
from cellsleuth.radio.masts import masts_of
from cellsleuth.radio.twin.series import Series, counted_s, logged_series
from cellsleuth.radio.twin.usable import objection, twin_of

if TYPE_CHECKING:
    from cellsleuth.radio.twin.model import Twin

NOT_MODELLED = {
    "a2_threshold_dbm": "the twin does not move the phone between frequencies",
    "pdcch_symbols": "the twin has no control channel",
    "pci": "the twin has no PCI collisions",
}


@dataclass(frozen=True)
class Figures:
    """Means over some samples."""

    rsrp_dbm: float
    sinr_db: float
    throughput_mbps: float
    pci: int | None
    """The cell that serves most of them."""
    seconds_lost: float


@dataclass(frozen=True)
class Effect:
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Prediction:
    """For one log."""

    changes: tuple[Change, ...]
    seconds_before: float
    objection: str = ""
    """Why nothing is predicted, as a clause."""
    drive: Effect | None = None
    drops: tuple[Effect, ...] = ()
    """For each of the log's drops."""
    area_changes: tuple[tuple[int, float], ...] = ()
    """For each changed antenna, its PCI and the change in the share of the area around its mast
    that has the target."""

    @property
    def seconds_after(self) -> float | None:
        return self.drive.after.seconds_lost if self.drive else None


@remembered
def predicted(scenario: Scenario) -> Prediction | None:
    """For a what-if. None for a scenario that is as it was driven."""
    changes = [parse_change(text) for text in scenario.source.changes]
    return _predict(as_driven(scenario), changes) if changes else None


def _predict(scenario: Scenario, changes: Sequence[Change]) -> Prediction:
    before, twin = logged_series(scenario), twin_of(scenario)
    asked = tuple(changes), round(float(before.lost_s.sum()), 1)
    if twin is None:
        return Prediction(*asked, objection(scenario))
    adjustments = [Adjustment(change) for change in changes]
    if obstacles := [found for each in adjustments if (found := _obstacle(twin, each))]:
        return Prediction(*asked, " and ".join(dict.fromkeys(obstacles)))
    after = twin.after(adjustments)

    def effect(rows: Rows) -> Effect:
        return Effect(_figures(before, rows), _figures(after, rows))

    drops = tuple(effect(drop.rows) for drop in twin.drops)
    drive = effect(np.flatnonzero(counted_s(scenario)))
    return Prediction(*asked, "", drive, drops, _area_changes(scenario, twin, adjustments))


def _area_changes(
    scenario: Scenario, twin: Twin, adjustments: Sequence[Adjustment]
) -> tuple[tuple[int, float], ...]:
    from cellsleuth.radio.plan.area import Area

    changes = {}
    for each in adjustments:
        sections = twin.reached_by([each]) if each.change.setting in CELL_SETTINGS else []
        for section in sections[:1]:
            cell = section.stretch.cells[section.columns(each)[0]]
            if not isnan(cell.longitude + cell.latitude):
                area = Area(cell, masts_of(scenario).peers(cell), section)
                changes[cell.pci] = round(area.change((), adjustments), 2) + 0.0
    return tuple(changes.items())


def _obstacle(twin: Twin, adjustment: Adjustment) -> str:
    """Why the twin cannot tell what this change does, or nothing."""
    setting, name = adjustment.change.setting, f"PCI {adjustment.change.pci}"
    if setting in NOT_MODELLED:
        return NOT_MODELLED[setting]
    for section in twin.reached_by([adjustment]):
        for column in section.columns(adjustment):
            cell, own = section.stretch.cells[column], section.stretch.settings[column]
            if setting in CELL_SETTINGS and isnan(getattr(cell, setting)):
                return f"the cell table lacks today's {setting} of {name}"
            if setting in CELL_SETTINGS and setting != "power_dbm":
                sideways = setting in ("azimuth_deg", "horizontal_beamwidth_deg")
                aim_deg = cell.azimuth_deg if sideways else cell.downtilt_deg
                if isnan(aim_deg) or not section.stretch.placed[column]:
                    return f"the cell table does not say where {name} stands and points"
            if setting in CONFIGURED and isnan(getattr(own, "a3_offset_db", nan)):
                return f"the configuration lacks today's A3 offset of {name}"
    return ""


def _figures(series: Series, rows: Rows) -> Figures:
    serving = Counter(known(series.pci[rows]).tolist()).most_common(1)
    rsrp_dbm, sinr_db, mbps = (
        average(known(values[rows])) for values in (series.rsrp_dbm, series.sinr_db, series.mbps)
    )
    return Figures(
        round(rsrp_dbm, 1),
        round(sinr_db, 1),
        round(mbps, 2),
        int(serving[0][0]) if serving else None,
        round(float(series.lost_s[rows].sum()), 1),
    )
