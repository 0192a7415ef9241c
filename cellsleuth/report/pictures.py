"""Chooses the picture that fits a drop's cause, from what the deciding check measured."""

from math import isnan

import numpy as np

from cellsleuth.causes.declare import Measurement
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import known
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.geometry import PHONE_HEIGHT_M
from cellsleuth.report.drives import deciding_check

Picture = dict[str, object]

_BEAM = "above_beam_deg", "distance_m"
_RIVALS = (
    "neighbor_gain",
    "overlap_gap_db",
    "mod30_gap_db",
    "unlisted_lead_db",
    "late_margin_db",
    "early_margin_db",
)
# The quantity, and the series that is drawn against its limit.
_LEVELS = {
    "speed_kmh": "speed_kmh",
    "mean_prb": "prb",
    "rsrp_dbm": "rsrp_dbm",
    "sinr_db": "sinr_db",
    "cce_failure": "cce_failure",
}
# The quantity, and the series whose changes it is about.
_CHANGES = {
    "handovers": "serving",
    "handover_share": "serving",
    "loss_share": "serving",
    "leave_dbm": "arfcn",
    "generation": "generation",
}


def picture(scenario: Scenario, verdict: Verdict) -> Picture:
    check = deciding_check(verdict)
    if check and isinstance(found := check.result, Measurement):
        quantity = "handovers" if "handovers" in found.details else found.quantity
        if quantity in _BEAM and (beam := _beam(scenario, verdict, found)):
            return beam
        if quantity in (*_RIVALS, *_BEAM) and "rsrp_dbm" in scenario.recorded:
            return {"kind": "rivals", "pci": verdict.drop.pci, "rival": found.details.get("pci")}
        if quantity in _LEVELS:
            return {"kind": "level", "series": _LEVELS[quantity], "limit": found.limit}
        if _CHANGES.get(quantity) in scenario.recorded:
            return {"kind": "changes", "series": _CHANGES[quantity]}
        if quantity == "grant_share":
            good = next(factor.good for factor in verdict.factors if factor.name == "grants")
            return {"kind": "level", "series": "grants", "limit": round(found.limit * good)}
    return {"kind": "level", "series": "throughput_mbps", "limit": None}


def _beam(scenario: Scenario, verdict: Verdict, found: Measurement) -> Picture | None:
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
