"""Writes a simulated drive as a question, or as a log with its cell and configuration tables."""

from collections import defaultdict
from math import isnan

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.drive.log import Floats, Log
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.network.antennas import DEFAULT_TILT_CODE, AntennaCodes

_OPTIONS = [f"{cause.code}: {cause.option}" for cause in CAUSES]

CLASSIC = tuple(cause.name for cause in CAUSES[:8])
"""The causes of a TeleLogs question, which need no configuration or signalling."""

_BEAM_SCENARIOS = {6.0: "DEFAULT", 12.0: "SCENARIO_7"}
_CARRIER_HEADERS = {
    "mbps": "DL Throughput (Mbps)",
    "rsrp_dbm": "RSRP (dBm)",
    "sinr_db": "SINR (dB)",
    "prb": "PRBs",
    "mcs": "MCS",
    "rank": "Rank",
}

Row = dict[str, str | float]


def as_question(scenario: Scenario, full: bool = False) -> str:
    """With C1 to C8 and what they need, or in `full` with every cause and measurement."""
    options = "\n".join(_OPTIONS if full else _OPTIONS[: len(CLASSIC)])
    configuration = f"Configuration\n\n{settings_table(scenario, '|')}\n" if full else ""
    return (
        f"In this simulated drive test, why is throughput below {scenario.threshold_mbps:g} Mbps?\n"
        "Choose one option, and end with its label in \\boxed{}.\n\n"
        f"{options}\n\n"
        f"Drive log\n\n{log_table(scenario, '|', full)}\n"
        f"Cells\n\n{cell_table(scenario, '|')}\n{configuration}"
        f"A digital tilt of {DEFAULT_TILT_CODE} stands for 6 degrees.\n"
        "DEFAULT has a vertical beamwidth of 6 degrees.\n"
        "SCENARIO_7 has a vertical beamwidth of 12 degrees.\n"
    )


def log_table(scenario: Scenario, separator: str, full: bool = True) -> str:
    log = scenario.log
    columns = {
        "Longitude": log.longitude,
        "Latitude": log.latitude,
        "Speed (km/h)": log.speed_kmh,
        "Serving PCI": log.pci,
        "Serving RSRP (dBm)": log.rsrp_dbm,
        "Serving SINR (dB)": log.sinr_db,
        "DL Throughput (Mbps)": log.throughput_mbps,
        "DL PRBs": log.prb,
    }
    for slot in range(log.neighbor_pci.shape[1]):
        columns[f"Neighbor {slot + 1} PCI"] = log.neighbor_pci[:, slot]
        columns[f"Neighbor {slot + 1} RSRP (dBm)"] = log.neighbor_rsrp_dbm[:, slot]
    if full:
        columns |= {
            "Serving ARFCN": log.arfcn,
            "Grants": log.grants,
            "MCS": log.mcs,
            "Rank": log.rank,
        }
        columns |= {"BLER (%)": log.bler_percent, "CCE Fail Rate": log.cce_failure}
        columns |= _carrier_columns(log)
    events = defaultdict(str, {event.time_s: event.name for event in scenario.events or ()})
    rows, listed = [], {name: values.tolist() for name, values in columns.items()}
    for index, time_s in enumerate(log.time_s):
        row: Row = {"Time": str(log.clock(index))}
        row |= {name: values[index] for name, values in listed.items()}
        if full:
            row |= {"Technology": f"{log.generation[index]:g}G", "Event": events[time_s] or "-"}
        rows.append(row)
    return _table(rows, separator)


def _carrier_columns(log: Log) -> dict[str, Floats]:
    columns = {}
    for carrier in log.component_carriers:
        cell = f"SCell {carrier.index}" if carrier.index else "PCell"
        for field, header in _CARRIER_HEADERS.items():
            # The primary cell's other measurements are the serving cell's columns.
            if carrier.index or field == "mbps":
                columns[f"{cell} {header}"] = getattr(carrier, field)
    return columns


def cell_table(scenario: Scenario, separator: str) -> str:
    default_deg = AntennaCodes().default_tilt_deg
    rows: list[Row] = []
    for cell in scenario.cells:
        digital_deg = min(cell.downtilt_deg, default_deg)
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
    return "".join(separator.join(line) + "\n" for line in lines)


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "-" if isnan(value) else f"{value:.12g}"
