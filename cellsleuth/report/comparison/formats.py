"""A comparison as a page, as sheets and as map features."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.campaign.compare.comparison import Comparison
from cellsleuth.campaign.compare.record import comparison_record, place_record
from cellsleuth.campaign.record import Skipped
from cellsleuth.diagnosis.record import Record, without
from cellsleuth.drive.log import Flags
from cellsleuth.drive.stretches import Stretches
from cellsleuth.drive.track import Track
from cellsleuth.drive.trajectory import latitude_longitude
from cellsleuth.files import BLANK_CHECKSUM, as_excel_csv
from cellsleuth.report.comparison import tables
from cellsleuth.report.drives import Band
from cellsleuth.report.features import Feature, feature_collection
from cellsleuth.report.kml import kml_document
from cellsleuth.report.kpi_tables import kpi_rows
from cellsleuth.report.names import flat, log_name
from cellsleuth.report.output import Format
from cellsleuth.report.sheets import as_table, drop_rows, workbook_of
from cellsleuth.report.webpage import ASSETS, report_page

TITLE = "Before and after"

_COLORS = {"new": "#9e0142", "still_there": "#b85c00", "not_driven": "#667080", "fixed": "#1f5fa8"}
_MAP_POINTS = 20_000
"""For the routes of one set. Longer ones are thinned."""
_JUMP_M = 1000


@dataclass(frozen=True)
class ComparisonReport:
    comparison: Comparison
    skipped: Sequence[Skipped] = ()

    @property
    def sets(self) -> dict[str, Campaign]:
        return {"before": self.comparison.before, "after": self.comparison.after}

    @property
    def warnings(self) -> list[str]:
        skipped = [f"Skipped {entry.name}: {entry.message}" for entry in self.skipped]
        return [*skipped, *self.comparison.notes]


def as_html(report: ComparisonReport) -> str:
    comparison = report.comparison
    view = {
        "title": TITLE,
        "warnings": report.warnings,
        "headline": tables.headline(comparison),
        "places": [
            {
                "name": each.name,
                "place": each.place,
                "status": tables.status(each),
                "kind": each.status,
                "before": tables.showing(each.before),
                "after": tables.showing(each.after),
                "reason": each.reason,
                "action": each.action,
            }
            for each in comparison.places
        ],
        "minor": tables.minor(comparison),
        "shared_road": tables.shared_road(comparison),
        "kpi_heading": tables.kpi_heading(comparison),
        "statistics": tables.statistics(comparison),
        "facts": tables.facts(comparison),
        "targets": tables.targets(comparison),
        **{name: _drawn(campaign) for name, campaign in report.sets.items()},
    }
    assets = ASSETS / "comparison.js", ASSETS / "comparison.css"
    return report_page(TITLE, json.dumps(view, separators=(",", ":"), allow_nan=False), assets)


def _drawn(campaign: Campaign) -> Record:
    tracks = [diagnosis.track for diagnosis in campaign]
    every = sum(track.lost.size for track in tracks) // _MAP_POINTS + 1
    return {
        "logs": [log_name(diagnosis) for diagnosis in campaign],
        "route": [line for track in tracks for line in _lines(track, track.testing, every)],
        "drops": [line for track in tracks for line in _lines(track, track.lost, every)],
    }


def _lines(track: Track, chosen: Flags, every: int) -> Iterator[list[list[float]]]:
    points_m = track.trajectory.points_m
    steps_m = np.linalg.norm(np.diff(points_m, axis=0, append=points_m[-1:]), axis=1)
    cut_after = ~(steps_m <= _JUMP_M) | track.log.gap_after
    runs = Stretches.of(chosen & ~np.isnan(points_m[:, 0]), cut_after)
    for first, end in zip(runs.first.tolist(), runs.end.tolist(), strict=True):
        rows = [*range(first, end - 1, every), end - 1, end - 1]
        yield latitude_longitude(points_m[rows]).round(5).tolist()


def _place_rows(report: ComparisonReport) -> list[Record]:
    rows = []
    for number, each in enumerate(report.comparison.places, start=1):
        record = place_record(each)
        rows.append({"spot": number} | (record["place"] or {}) | flat(without(record, "place")))
    return rows


_PLACE_COLUMNS = "spot", "name", "status", "within_noise", "latitude", "longitude"


def as_places_csv(report: ComparisonReport) -> str:
    rows = _place_rows(report) + [{"name": e.name, "skipped": e.message} for e in report.skipped]
    *_, last = rows = rows or [{}]
    last["checksum"] = BLANK_CHECKSUM
    return as_excel_csv(as_table(_PLACE_COLUMNS, rows))


def as_xlsx(report: ComparisonReport) -> bytes:
    road = comparison_record(report.comparison)["shared_road"] or {}
    sheets: dict[str, list[Record]] = {
        "Shared road": [
            {"measure": name, "km": road["km"]} | each for name, each in without(road, "km").items()
        ],
        "KPIs": [],
        "KPI targets": [],
        "Drops": [],
        "Notes": [{"note": warning} for warning in report.warnings],
    }
    for name, campaign in report.sets.items():
        drops = [row for diagnosis in campaign for row in drop_rows(diagnosis)]
        kpis, targets = kpi_rows(campaign)
        for sheet, rows in ("KPIs", kpis), ("KPI targets", targets), ("Drops", drops):
            sheets[sheet] += [{"set": name} | row for row in rows]
    others = {name: as_table((), rows) for name, rows in sheets.items() if rows}
    return workbook_of({"Spots": as_table(_PLACE_COLUMNS, _place_rows(report))} | others)


def _features(report: ComparisonReport) -> Iterator[Feature]:
    for row, each in zip(_place_rows(report), report.comparison.places, strict=True):
        name, points = tables.status(each), [each.place[::-1]] if each.place else []
        style = Band(name, _COLORS[row["status"]], 1)
        yield Feature(
            "spot", f"Spot {row['spot']}: {name}", "Point", points, style, without(row, "name")
        )


def as_geojson(report: ComparisonReport) -> str:
    return feature_collection([({}, list(_features(report)))], report.skipped)


def as_kml(report: ComparisonReport) -> str:
    return kml_document(TITLE, report.warnings, [("Trouble spots", list(_features(report)))])


FORMATS: dict[Format, Callable[[ComparisonReport], str | bytes]] = {
    "html": as_html,
    "csv": as_places_csv,
    "xlsx": as_xlsx,
    "geojson": as_geojson,
    "kml": as_kml,
}
