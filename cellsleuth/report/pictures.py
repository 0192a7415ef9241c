"""Chooses the picture that fits a drop's cause, from what the deciding check measured."""

from math import isnan

import numpy as np

from cellsleuth.causes.measurement import Measurement
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import FIELDS, known
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.geometry import PHONE_HEIGHT_M
from cellsleuth.report.drives import deciding_check
from cellsleuth.report.series import CHARTED

Drawing = dict[str, object]


def picture(scenario: Scenario, verdict: Verdict) -> Drawing:
    check = deciding_check(verdict)
    if check and (wanted := check.cause.picture) and isinstance(found := check.result, Measurement):
        if wanted.kind == "beam" and (beam := _beam(scenario, verdict, found)):
            return beam
        if wanted.kind in ("beam", "rivals") and "rsrp_dbm" in scenario.recorded:
            return {"kind": "rivals", "pci": verdict.drop.pci, "rival": found.details.get("pci")}
        charted = wanted.series in scenario.recorded.intersection((*CHARTED, "serving"))
        if wanted.kind == "changes" and charted:
            return {"kind": "changes", "series": wanted.series}
        if wanted.kind == "level" and found.quantity == "grant_share":
            good = next(factor.good for factor in verdict.factors if factor.name == "grants")
            return {"kind": "level", "series": "grants", "limit": round(found.limit * good)}
        # A check may fall back on another measurement, whose limit does not belong on this chart.
        other = found.quantity != wanted.series and found.quantity in FIELDS
        if wanted.kind == "level" and charted and not (other or found.quantity.endswith("_share")):
            return {"kind": "level", "series": wanted.series, "limit": found.limit}
    return {"kind": "level", "series": "throughput_mbps", "limit": None}


def _beam(scenario: Scenario, verdict: Verdict, found: Measurement) -> Drawing | None:
    log, rows = scenario.log, verdict.drop.served_rows
    rows = rows[~np.isnan(log.longitude[rows] + log.latitude[rows])]
    cell = scenario.cell(found.details["pci"], rows[0]) if rows.size else None
    if cell is None or isnan(cell.height_m + cell.downtilt_deg + cell.vertical_beamwidth_deg):
        return None
    away_m = known(
        distance_m(log.longitude[rows], log.latitude[rows], cell.longitude, cell.latitude)
    )
    change = verdict.fix and verdict.fix.change
    return {
        "kind": "beam",
        "pci": cell.pci,
        "height_m": cell.height_m,
        "phone_height_m": PHONE_HEIGHT_M,
        "downtilt_deg": cell.downtilt_deg,
        "beamwidth_deg": cell.vertical_beamwidth_deg,
        "proposed_deg": change.value if change and change.setting == "downtilt_deg" else None,
        "near_m": round(float(away_m.min())),
        "far_m": round(float(away_m.max())),
        "limit_m": found.limit if found.quantity == "distance_m" else None,
    }
