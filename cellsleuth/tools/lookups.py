"""Tools that read the log and the cell tables, and judge nothing."""

from math import isnan
from typing import Annotated, Any, Literal

import numpy as np
from dateutil.parser import parse
from pydantic import Field

from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.measurement import Pci
from cellsleuth.diagnosis.explain import changed_factors, lost_mbps
from cellsleuth.diagnosis.record import loss_record, or_null
from cellsleuth.drive.log import EPOCH, Log, Rows, as_logged, clock, known, typical
from cellsleuth.errors import InputError
from cellsleuth.readers.tables.times import DAY_S
from cellsleuth.tools.analysis import Analysis, Answer, DropNumber

MAX_NEIGHBORS = 8
_MAX_DAYS = 400

Time = Annotated[str, Field(max_length=40, description="On the log's clock, as in 10:37:08.")]
Quantity = Literal[
    "throughput",
    "rsrp",
    "sinr",
    "speed",
    "pci",
    "prb",
    "mcs",
    "rank",
    "bler",
    "grants",
    "technology",
    "position",
    "neighbors",
]

# For each quantity, its fields in the log and how to say them.
_SAID = {
    "throughput": {"throughput_mbps": "throughput {} Mbps"},
    "rsrp": {"rsrp_dbm": "RSRP {} dBm"},
    "sinr": {"sinr_db": "SINR {} dB"},
    "speed": {"speed_kmh": "speed {} km/h"},
    "pci": {"pci": "serving PCI {}", "cell_id": "cell ID {}"},
    "prb": {"prb": "{} PRBs"},
    "mcs": {"mcs": "MCS {}"},
    "rank": {"rank": "rank {}"},
    "bler": {"bler_percent": "BLER {}%"},
    "grants": {"grants": "{} grants"},
    "technology": {"generation": "technology {}G"},
    "position": {"latitude": "latitude {}", "longitude": "longitude {}"},
}
_CELL = {
    "latitude": "latitude {}",
    "longitude": "longitude {}",
    "height_m": "height {} m",
    "azimuth_deg": "azimuth {} degrees",
    "downtilt_deg": "total downtilt {} degrees",
    "vertical_beamwidth_deg": "vertical beamwidth {} degrees",
    "arfcn": "ARFCN {}",
}
_SETTINGS = {
    "a3_offset_db": "A3 offset {} dB",
    "a3_hysteresis_db": "A3 hysteresis {} dB",
    "a2_threshold_dbm": "A2 threshold {} dBm",
    "pdcch_symbols": "PDCCH symbols {}",
}


def value_at(analysis: Analysis, time: Time, quantity: Quantity | None = None) -> Answer:
    """What the log recorded at a time: one quantity, or all of them."""
    log = analysis.scenario.log
    rows = rows_at(log, time)[:1]
    row = int(rows[0])
    drop, apart = analysis.nearest_drop(rows) if analysis.findings.drops else (None, 0)
    said = {
        field: form
        for name, forms in _SAID.items()
        for field, form in forms.items()
        if quantity in (name, None)
    }
    data, parts = _stated(said, {field: getattr(log, field)[row] for field in said})
    if quantity in ("neighbors", None):
        data["neighbors"], heard = _neighbors(log, rows)
        parts += [f"neighbour {entry}" for entry in heard]
    found = ", ".join(parts) or f"the log has no {quantity or 'values'}"
    return Answer(
        text=f"At {log.clock(row):%H:%M:%S}: {found}.",
        data={"time": as_logged(log.clock(row)).isoformat(), **data},
        drop=None if apart else drop,
        pci=None if isnan(log.pci[row]) else int(log.pci[row]),
    )


def cell_info(analysis: Analysis, pci: Pci = None, drop: DropNumber = None) -> Answer:
    """A cell's site, position, height, azimuth, tilt and handover settings."""
    scenario = analysis.scenario
    subject = analysis.subject(drop) if analysis.findings.drops or pci is None else None
    pci = subject.pci(pci) if subject else pci
    assert pci is not None
    # PCIs are reused, so the cell is the one at the place nearest the drop where it is heard.
    log, row = scenario.log, subject.chain.drop.rows[0] if subject else 0
    heard = np.flatnonzero((log.pci == pci) | (log.neighbor_pci == pci).any(axis=1))
    row = int(heard[np.abs(heard - row).argmin()] if heard.size else row)
    cell = scenario.cell(pci, row) or scenario.cell(pci, row, np.nan)
    settings = scenario.settings_of(pci, row)
    data, parts = _stated(
        _CELL | _SETTINGS, (vars(settings) if settings else {}) | (vars(cell) if cell else {})
    )
    if cell and cell.site:
        data["site"], parts = cell.site[:100], [f"site {cell.site[:100]}", *parts]
    if settings and settings.neighbors is not None:
        data["neighbor_list"] = sorted(settings.neighbors)
        parts.append(f"neighbour list {' '.join(map(str, data['neighbor_list'])) or 'empty'}")
    where = "is not in the cell table" if scenario.cells else "is known by no cell table"
    text = f"PCI {pci}: {', '.join(parts)}." if parts else f"PCI {pci} {where}."
    return Answer(text=text, data={"pci": pci, **data}, drop=drop, pci=pci)


def list_neighbors(analysis: Analysis, drop: DropNumber = None) -> Answer:
    """The neighbours that are heard during a drop, strongest first, with their median RSRP."""
    subject = analysis.subject(drop)
    log, rows = analysis.scenario.log, subject.chain.drop.rows
    neighbors, heard = _neighbors(log, rows)
    data, serving = _stated({"rsrp_dbm": "RSRP {} dBm"}, {"rsrp_dbm": typical(log.rsrp_dbm[rows])})
    text = f"Neighbours: {', '.join(heard)}." if heard else "No neighbour is recorded."
    text += "".join(f" The serving cell has {level}." for level in serving)
    strongest = neighbors[0]["pci"] if neighbors else None
    return subject.answer(text, {"neighbors": neighbors, "serving": data}, strongest)


def link_factors(analysis: Analysis, drop: DropNumber = None) -> Answer:
    """Grants, PRBs, MCS, rank, BLER and carriers during a drop, against the good level."""
    subject = analysis.subject(drop)
    factors = subject.verdict.factors
    present = [factor for factor in factors if factor.worse is not None]
    steady = ", ".join(f"{f.title} {f.during:g}" for f in present if not f.worse)
    text = changed_factors(factors) + (f" During the drop: {steady}." if steady else "")
    return subject.answer(text, {f.name: {"during": f.during, "good": f.good} for f in present})


def account_loss(analysis: Analysis, drop: DropNumber = None) -> Answer:
    """The Mbps that a drop lost to carriers, the share of resources, MCS, rank and BLER."""
    subject = analysis.subject(drop)
    loss = account(subject.chain.scenario, subject.chain.drop)
    totals = {"good_mbps": loss.good_mbps, "lost_mbps": loss.lost_mbps}
    data = {name: or_null(round(mbps, 3)) for name, mbps in totals.items()}
    return subject.answer(lost_mbps(loss), data | {"loss": loss_record(loss)})


def rows_at(log: Log, time: str) -> Rows:
    """The sample nearest to a time, or all of its minute if it has no seconds. Without a date,
    on the first day that has that time."""
    first, last = log.clock(0), log.clock(-1)
    for day in np.unique(log.time_s // DAY_S)[:_MAX_DAYS] if ":" in time else ():
        try:
            moment = parse(time, default=clock(day * DAY_S), ignoretz=True)
        except ValueError, ArithmeticError:
            break
        time_s = (moment - EPOCH).total_seconds()
        if time.count(":") == 1 and (rows := log.between(time_s, time_s + 59.99)).size:
            return rows
        apart_s = np.abs(log.time_s - time_s)
        if apart_s.min() <= max(1, log.step_s):
            return np.array([apart_s.argmin()])
    raise InputError(
        f'The log has no sample at "{time}". It runs from {first:%H:%M:%S} to {last:%H:%M:%S}.'
    )


def _stated(forms: dict[str, str], values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The values that are known, and the same in words."""
    data = {
        name: round(float(values[name]), 6 if name.endswith("itude") else 2)
        for name in forms
        if not isnan(values.get(name, np.nan))
    }
    return data, [forms[name].format(f"{value:.12g}") for name, value in data.items()]


def _neighbors(log: Log, rows: Rows) -> tuple[list[dict[str, Any]], list[str]]:
    pcis, levels = log.neighbor_pci[rows], log.neighbor_rsrp_dbm[rows]
    medians = {int(pci): round(typical(levels[pcis == pci]), 1) for pci in np.unique(known(pcis))}
    strongest = sorted((-level, pci) for pci, level in medians.items() if not isnan(level))
    entries = [{"pci": pci, "rsrp_dbm": -level} for level, pci in strongest[:MAX_NEIGHBORS]]
    return entries, [f"PCI {entry['pci']} at {entry['rsrp_dbm']:g} dBm" for entry in entries]
