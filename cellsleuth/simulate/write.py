"""Writes a simulated drive as a question, or as a log with a cell table."""

from math import isnan

from cellsleuth.drive.antennas import DEFAULT_TILT_CODE, AntennaCodes
from cellsleuth.drive.scenario import Scenario

_OPTIONS = """\
C1: Excessive downtilt leaves the far end of the serving cell uncovered.
C2: Overshooting: the serving cell is more than 1 km away.
C3: A neighbour would give higher throughput.
C4: Overlapping coverage from a co-channel cell on another site.
C5: Frequent handovers interrupt the download.
C6: A strong neighbour shares the serving cell's PCI mod 30.
C7: The vehicle drives faster than 40 km/h.
C8: Fewer than 160 PRBs are scheduled on average."""

_BEAM_SCENARIOS = {6.0: "DEFAULT", 12.0: "SCENARIO_7"}


def as_question(scenario: Scenario) -> str:
    return (
        f"In this simulated drive test, why is throughput below {scenario.threshold_mbps:g} Mbps?\n"
        "Choose one option, and end with its label in \\boxed{}.\n\n"
        f"{_OPTIONS}\n\n"
        f"Drive log\n\n{log_table(scenario, '|')}\n"
        f"Cells\n\n{cell_table(scenario, '|')}\n"
        f"A digital tilt of {DEFAULT_TILT_CODE} stands for 6 degrees.\n"
        "DEFAULT has a vertical beamwidth of 6 degrees.\n"
        "SCENARIO_7 has a vertical beamwidth of 12 degrees.\n"
    )


def log_table(scenario: Scenario, separator: str) -> str:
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
    rows = [
        {"Time": str(log.clock(row))} | {name: values[row] for name, values in columns.items()}
        for row in range(log.time_s.size)
    ]
    return _table(rows, separator)


def cell_table(scenario: Scenario, separator: str) -> str:
    default_deg = AntennaCodes().default_tilt_deg
    rows = []
    for cell in scenario.cells:
        digital_deg = min(cell.downtilt_deg, default_deg)
        row: dict[str, str | float] = {
            "gNodeB ID": cell.site,
            "PCI": cell.pci,
            "Longitude": cell.longitude,
            "Latitude": cell.latitude,
            "Height (m)": cell.height_m,
            "Azimuth": cell.azimuth_deg,
            "Mechanical Downtilt": cell.downtilt_deg - digital_deg,
            "Digital Tilt": DEFAULT_TILT_CODE if digital_deg == default_deg else digital_deg,
            "Beam Scenario": _BEAM_SCENARIOS[cell.vertical_beamwidth_deg],
        }
        rows.append(row)
    return _table(rows, separator)


def _table(rows: list[dict[str, str | float]], separator: str) -> str:
    lines = [list(rows[0]), *([_text(value) for value in row.values()] for row in rows)]
    return "".join(separator.join(line) + "\n" for line in lines)


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "-" if isnan(value) else f"{value:.12g}"
