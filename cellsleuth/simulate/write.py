"""Writes a simulated drive as a question, or as a log with its cell and configuration tables."""

import re
from collections.abc import Iterable
from math import isnan

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.drive.log import Floats, Log, any_known, clock
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.network.antennas import DEFAULT_TILT_CODE, AntennaCodes
from cellsleuth.simulate.drives import SimulatedDrive

_OPTIONS = [f"{cause.code}: {cause.option}" for cause in CAUSES]

CLASSIC = tuple(cause.name for cause in CAUSES[:8])
"""The causes of a TeleLogs question, which need no configuration or signalling."""

_BEAM_SCENARIOS = {6.0: "DEFAULT", 12.0: "SCENARIO_7"}
_CARRIER_HEADERS = {
    "mbps": "DL Throughput (Mbps)",
    "pci": "PCI",
    "arfcn": "ARFCN",
    "rsrp_dbm": "RSRP (dBm)",
    "sinr_db": "SINR (dB)",
    "prb": "PRBs",
    "mcs": "MCS",
    "rank": "Rank",
    "bler_percent": "BLER (%)",
    "rsrq_db": "RSRQ (dB)",
    "cqi": "CQI",
    "bandwidth_mhz": "Bandwidth (MHz)",
}
_TENTHS = {
    "^Longitude|^Latitude|^Speed|^Technology": (0,),
    "^DL Throughput": (0, 5),
    "^LTE.*Throughput": (9,),
    "^Neighbor": (3,),
    "PCI|ARFCN|RSR|SINR|Bandwidth": (1, 4, 7),
    "": (2, 6, 8),
}
"""The tenths of a second at which a sparse log has the columns that match. The first match wins."""
_EVENT_DELAY_S = 0.055

Row = dict[str, str | float]
Column = list[str]


def as_question(scenario: Scenario, full: bool = False) -> str:
    """With C1 to C8 and what they need, or in `full` with every cause and measurement."""
    options = "\n".join(_OPTIONS if full else _OPTIONS[: len(CLASSIC)])
    configuration = f"Configuration\n\n{settings_table(scenario, '|')}\n" if full else ""
    return (
        f"In this simulated drive test, why is throughput below {scenario.threshold_mbps:g} Mbps?\n"
        "Choose one option, and end with its label in \\boxed{}.\n\n"
        f"{options}\n\n"
        f"Drive log\n\n{log_table(scenario, '|', full)}\n"
        f"Cells\n\n{cell_table(scenario, '|', full)}\n{configuration}"
        f"A digital tilt of {DEFAULT_TILT_CODE} stands for 6 degrees.\n"
        "DEFAULT has a vertical beamwidth of 6 degrees.\n"
        "SCENARIO_7 has a vertical beamwidth of 12 degrees.\n"
    )


def drive_tables(drive: SimulatedDrive) -> dict[str, str]:
    """The CSV text of the "log", and of the "cells" and "config" where the drive has them."""
    scenario = drive.scenario
    tables = {"log": (sparse_log_table if drive.sparse else log_table)(scenario, ",")}
    if scenario.cells:
        tables["cells"] = cell_table(scenario, ",")
    if scenario.settings:
        tables["config"] = settings_table(scenario, ",")
    return tables


def log_table(scenario: Scenario, separator: str, full: bool = True) -> str:
    """One row a second."""
    log, columns = scenario.log, _log_columns(scenario.log, full)
    times = [str(clock(time_s)) for time_s in log.time_s.tolist()]
    if full and scenario.events is not None:
        events = {event.time_s: event.name for event in scenario.events}
        columns["Event"] = [events.get(time_s, "-") for time_s in log.time_s.tolist()]
    return _lines([["Time", *columns], *zip(times, *columns.values(), strict=True)], separator)


def sparse_log_table(scenario: Scenario, separator: str) -> str:
    """Ten rows a second, each blank but for one group of columns, and a row for each event."""
    columns = _log_columns(scenario.log, full=True)
    tenths = [
        next(at for pattern, at in _TENTHS.items() if re.search(pattern, header))
        for header in columns
    ]
    rows: list[tuple[float, list[str], str]] = []
    for time_s, *values in zip(scenario.log.time_s.tolist(), *columns.values(), strict=True):
        due = list(zip(values, tenths, strict=True))
        for tenth in range(10):
            fields = [text if tenth in at and text != "-" else "" for text, at in due]
            rows.append((time_s + tenth / 10, fields, ""))
    blank = [""] * len(columns)
    rows += [(event.time_s + _EVENT_DELAY_S, blank, event.name) for event in scenario.events or ()]
    lines = [["Time", *columns, "Event"]]
    for time_s, fields, event in sorted(rows):
        lines.append([f"{time_s:.3f}", *fields, event])
    if scenario.events is None:
        lines = [line[:-1] for line in lines]
    return _lines(lines, separator)


def _log_columns(log: Log, full: bool) -> dict[str, Column]:
    """By header. What was never recorded has no column."""
    # While an NSA phone is on LTE, the log's serving cell is the anchor, which has its own columns.
    primary = log.component_carriers[0] if log.component_carriers else log
    columns = {
        "Longitude": log.longitude,
        "Latitude": log.latitude,
        "Speed (km/h)": log.speed_kmh,
        "Serving PCI": primary.pci,
        "Serving RSRP (dBm)": primary.rsrp_dbm,
        "Serving SINR (dB)": primary.sinr_db,
        "DL Throughput (Mbps)": log.throughput_mbps,
        "DL PRBs": primary.prb,
    }
    neighbors = {}
    for slot in range(log.neighbor_pci.shape[1] * ("neighbor_pci" in log.recorded)):
        neighbors[f"Neighbor {slot + 1} PCI"] = log.neighbor_pci[:, slot]
        neighbors[f"Neighbor {slot + 1} RSRP (dBm)"] = log.neighbor_rsrp_dbm[:, slot]
    columns |= neighbors
    if full:
        columns |= {
            "Serving ARFCN": primary.arfcn,
            "Grants": log.grants,
            "MCS": primary.mcs,
            "Rank": primary.rank,
            "BLER (%)": primary.bler_percent,
            "CCE Fail Rate": log.cce_failure,
            "Serving RSRQ (dB)": primary.rsrq_db,
            "CQI": primary.cqi,
            "Bandwidth (MHz)": primary.bandwidth_mhz,
            **_carrier_columns(log),
        }
    texts = {
        header: list(map(_text, values.tolist()))
        for header, values in columns.items()
        if header in neighbors or any_known(values)
    }
    if full:
        texts["Technology"] = [f"{generation:g}G" for generation in log.generation.tolist()]
    return texts


def _carrier_columns(log: Log) -> dict[str, Floats]:
    columns = {}
    for carrier in log.component_carriers:
        cell = f"SCell {carrier.index}" if carrier.index else "PCell"
        name = f"LTE {cell}" if carrier.generation == 4 else cell
        # The other measurements of NR's primary cell are the serving cell's columns.
        for field in ["mbps"] if name == "PCell" else _CARRIER_HEADERS:
            columns[f"{name} {_CARRIER_HEADERS[field]}"] = getattr(carrier, field)
    return columns


def cell_table(scenario: Scenario, separator: str, full: bool = True) -> str:
    default_deg = AntennaCodes().default_tilt_deg
    rows: list[Row] = []
    for cell in scenario.cells:
        digital_deg = min(cell.downtilt_deg, default_deg)
        power: Row = {"Tx Power (dBm)": cell.power_dbm} if full else {}
        rows.append(
            {
                "gNodeB ID": cell.site,
                "PCI": cell.pci,
                "ARFCN": cell.arfcn,
                "Longitude": cell.longitude,
                "Latitude": cell.latitude,
                "Height (m)": cell.height_m,
                "Azimuth": cell.azimuth_deg,
                "Mechanical Downtilt": cell.downtilt_deg - digital_deg,
                "Digital Tilt": DEFAULT_TILT_CODE if digital_deg == default_deg else digital_deg,
                "Beam Scenario": _BEAM_SCENARIOS[cell.vertical_beamwidth_deg],
                **power,
            }
        )
    return _table(rows, separator)


def settings_table(scenario: Scenario, separator: str) -> str:
    rows: list[Row] = [
        {
            "gNodeB ID": entry.site,
            "PCI": entry.pci,
            "ARFCN": entry.arfcn,
            "A3 Offset (dB)": entry.a3_offset_db,
            "A3 Hysteresis (dB)": entry.a3_hysteresis_db,
            "A2 Threshold (dBm)": entry.a2_threshold_dbm,
            "PDCCH Symbols": entry.pdcch_symbols,
            "Neighbors": " ".join(map(str, sorted(entry.neighbors or ()))),
        }
        for entry in scenario.settings
    ]
    return _table(rows, separator)


def _table(rows: list[Row], separator: str) -> str:
    lines = [list(rows[0]), *([_text(value) for value in row.values()] for row in rows)]
    return _lines(lines, separator)


def _lines(lines: Iterable[Iterable[str]], separator: str) -> str:
    return "".join(separator.join(line) + "\n" for line in lines)


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "-" if isnan(value) else f"{value:.12g}"
