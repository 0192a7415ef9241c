"""A drive as map features, and those as GeoJSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from math import cos, degrees, isnan, radians, sin
from operator import methodcaller
from typing import Any, Literal

import numpy as np

from cellsleuth.campaign.record import Skipped
from cellsleuth.diagnosis.record import Record, or_null
from cellsleuth.drive.earth import EARTH_RADIUS_M
from cellsleuth.drive.log import as_logged
from cellsleuth.drive.network import Cell
from cellsleuth.files import BLANK_CHECKSUM
from cellsleuth.report.drives import Band, Drive, Report, about_log
from cellsleuth.report.names import title
from cellsleuth.report.sheets import drop_rows

LAYERS = "spot", "drop", "route", "sector", "serving_line"

_SECTOR_M = 60
_SECTOR_DEG = range(-30, 31, 15)
_DECIMALS = 6
_LINE = Band("sectors and serving lines", "#444444", 1.5)


@dataclass(frozen=True)
class Feature:
    layer: str
    name: str
    shape: Literal["Point", "LineString", "Polygon"]
    points: Sequence[Sequence[float]]
    """Longitude and latitude. Empty for a drop without a position."""
    style: Band
    properties: Mapping[str, object]


def features(drive: Drive) -> list[Feature]:
    return [*_route(drive), *map(_sector, drive.cells), *_drops(drive)]


def as_geojson(report: Report) -> str:
    logs = [(about_log(drive.diagnosis), features(drive)) for drive in report.drives]
    return feature_collection(logs, report.skipped)


def feature_collection(
    logs: Sequence[tuple[Record, Sequence[Feature]]], skipped: Sequence[Skipped]
) -> str:
    """Each feature also gets the properties of its log."""
    listed = [_geojson(log, feature) for log, own in logs for feature in own]
    collection = {
        "type": "FeatureCollection",
        "features": listed,
        "skipped": [asdict(entry) for entry in skipped],
        "checksum": BLANK_CHECKSUM,
    }
    return json.dumps(collection, allow_nan=False, default=methodcaller("isoformat"))


def _geojson(log: Record, feature: Feature) -> dict[str, Any]:
    geometry = None
    if points := feature.points:
        nested = {"Point": points[0], "LineString": points, "Polygon": [points]}
        geometry = {"type": feature.shape, "coordinates": nested[feature.shape]}
    named = {
        "layer": feature.layer,
        "name": feature.name,
        **log,
        "stroke": feature.style.color,
    }
    return {"type": "Feature", "geometry": geometry, "properties": {**named, **feature.properties}}


def _drops(drive: Drive) -> Iterator[Feature]:
    starts = [stay.start for stay, _ in drive.serving]
    for row, verdict in zip(drop_rows(drive.diagnosis), drive.diagnosis.drops, strict=True):
        points = [verdict.place[::-1]] if verdict.place else []
        number, pci = row["drop"], row["pci"]
        name = f"Drop {number}: {title(verdict.cause)}"
        yield Feature("drop", name, "Point", points, drive.bands[0], row)
        first, last = np.searchsorted(starts, verdict.drop.rows[[0, -1]], side="right")
        stays = drive.serving[max(first - 1, 0) : last]
        cell = next((cell for _, cell in stays if cell.pci == pci), None)
        if cell and points:
            line, name = [*points, (cell.longitude, cell.latitude)], f"Drop {number}: {row['cell']}"
            about = {"drop": number, "pci": pci}
            yield Feature("serving_line", name, "LineString", line, _LINE, about)


def _route(drive: Drive) -> Iterator[Feature]:
    """A line for each stretch in one band of throughput."""
    log = drive.scenario.log
    rows = np.flatnonzero(drive.placed & ~np.isnan(log.throughput_mbps))
    rates = log.throughput_mbps[rows]
    bands = drive.band_numbers[rows].astype(np.intp)
    points = np.column_stack([log.longitude[rows], log.latitude[rows]]).round(_DECIMALS).tolist()
    joined = np.append(np.diff(log.time_s[rows]) <= log.gap_s, False)
    ends = np.flatnonzero(~joined[: rows.size] | (np.diff(bands, append=-1) != 0)) + 1
    for first, end in pairwise([0, *ends.tolist()]):
        line, band = points[first : end + int(joined[end - 1])], drive.bands[bands[first]]
        about = {
            "start": as_logged(log.clock(rows[first])),
            "end": as_logged(log.clock(rows[end - 1])),
            "mean_mbps": round(float(rates[first:end].mean()), 2),
        }
        if len(line) > 1:
            yield Feature("route", band.name, "LineString", line, band, about)


def _sector(cell: Cell) -> Feature:
    measures = "height_m", "azimuth_deg", "downtilt_deg", "arfcn"
    about = {"pci": cell.pci, "site": cell.site} | {m: or_null(getattr(cell, m)) for m in measures}
    mast, name = (cell.longitude, cell.latitude), f"PCI {cell.pci}"
    if isnan(cell.azimuth_deg):
        return Feature("sector", name, "Point", [mast], _LINE, about)
    north = degrees(_SECTOR_M / EARTH_RADIUS_M)
    east = north / cos(radians(cell.latitude))
    # Anticlockwise, as both formats want an outer ring.
    arc = [
        (round(mast[0] + east * sin(a), _DECIMALS), round(mast[1] + north * cos(a), _DECIMALS))
        for a in (radians(cell.azimuth_deg - off) for off in _SECTOR_DEG)
    ]
    return Feature("sector", name, "Polygon", [mast, *arc, mast], _LINE, about)
