"""Writes what an engineer would have: the drive log, the cell table and the handover settings."""

import csv
import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.ns3.channel import ATTACH_S, Road
from benchmarks.ns3.network import Network
from benchmarks.ns3.simulator import Sample, Simulator

type Row = dict[str, object]

ORIGIN_LONGITUDE, ORIGIN_LATITUDE = 15.0, 48.0
METRES_PER_DEGREE = 111_195
START = datetime(2026, 6, 1, 9)
EARFCN = 1300
MBPS_DECIMALS = 2

# A phone reports a few neighbours, and only those that it can make out.
REPORTED_NEIGHBORS = 4
WEAKEST_RSRP_DBM = -125
DETECTION_RANGE_DB = 20


def write_drive(
    folder: Path, network: Network, road: Road, simulator: Simulator, run: int = 1
) -> list[Sample]:
    """Drives the road, and writes log.csv, cells.csv and config.csv."""
    samples = simulator.drive(network, road, run)
    folder.mkdir(parents=True, exist_ok=True)
    write_cells(folder / "cells.csv", network)
    write_config(folder / "config.csv", network)
    write_log(folder / "log.csv", network, road, samples)
    return samples


def lost_seconds(samples: Sequence[Sample], target_mbps: float) -> int:
    """The rows that the log shows under the target."""
    return sum(round(sample.mbps, MBPS_DECIMALS) < target_mbps for sample in samples)


def write_cells(path: Path, network: Network) -> None:
    rows: list[Row] = [
        {
            "Site ID": cell.site,
            "PCI": cell.pci,
            "ARFCN": EARFCN,
            **coordinates(cell.east_m, cell.north_m),
            "Height (m)": f"{cell.height_m:g}",
            "Azimuth": f"{cell.azimuth_deg:g}",
            "Downtilt": f"{cell.downtilt_deg:g}",
            "Horizontal Beamwidth": f"{cell.horizontal_beamwidth_deg:g}",
            "Vertical Beamwidth": round(cell.vertical_beamwidth_deg, 1),
            "Tx Power (dBm)": f"{cell.power_dbm:g}",
        }
        for cell in network.cells
    ]
    write_rows(path, rows)


def write_config(path: Path, network: Network) -> None:
    rows: list[Row] = [
        {
            "PCI": cell.pci,
            "A3 Offset (dB)": f"{cell.a3_offset_db:g}",
            "A3 Hysteresis (dB)": f"{cell.a3_hysteresis_db:g}",
            "Time To Trigger (ms)": f"{cell.time_to_trigger_ms:g}",
            "Neighbors": " ".join(map(str, cell.neighbors)),
        }
        for cell in network.cells
    ]
    write_rows(path, rows)


def write_log(path: Path, network: Network, road: Road, samples: Sequence[Sample]) -> None:
    """A row is placed at the middle of the second that it averages."""
    east_m, north_m = road.place(ATTACH_S + 0.5 + np.arange(len(samples), dtype=np.float64))
    rows: list[Row] = [
        {
            "Timestamp": START + timedelta(seconds=second),
            **coordinates(east_m[second], north_m[second]),
            "Speed (km/h)": f"{road.speed_kmh:g}",
            **serving_columns(network, sample),
            **neighbor_columns(network, sample),
            "Event Name": "; ".join(sample.events),
        }
        for second, sample in enumerate(samples)
    ]
    write_rows(path, rows)


def serving_columns(network: Network, sample: Sample) -> Row:
    serving = sample.serving
    return {
        "Technology": "LTE",
        "Serving PCI": None if serving is None else network.cells[serving].pci,
        "ARFCN": EARFCN,
        "Serving RSRP [dBm]": None if serving is None else tenths(sample.rsrp_dbm[serving]),
        "Serving RSRQ [dB]": tenths(sample.rsrq_db),
        "Serving SINR [dB]": tenths(sample.sinr_db),
        "DL Throughput (Mbps)": round(sample.mbps, MBPS_DECIMALS),
        "DL Grants": sample.grants,
        "PDSCH PRBs": tenths(sample.prbs),
        "Avg MCS": tenths(sample.mcs),
        "DL BLER (%)": None if sample.bler is None else tenths(100 * sample.bler),
    }


def neighbor_columns(network: Network, sample: Sample) -> Row:
    levels = {index: rsrp for index, rsrp in enumerate(sample.rsrp_dbm) if rsrp is not None}
    floor_dbm = max(WEAKEST_RSRP_DBM, max(levels.values(), default=-math.inf) - DETECTION_RANGE_DB)
    heard = (
        (network.cells[index].pci, tenths(levels[index]))
        for index in sorted(levels, key=levels.__getitem__, reverse=True)
        if index != sample.serving and levels[index] >= floor_dbm
    )
    row: Row = {}
    for rank in range(1, REPORTED_NEIGHBORS + 1):
        row[f"Neighbor {rank} PCI"], row[f"Neighbor {rank} RSRP"] = next(heard, (None, None))
    return row


def coordinates(east_m: float, north_m: float) -> Row:
    metres_per_degree_east = METRES_PER_DEGREE * math.cos(math.radians(ORIGIN_LATITUDE))
    return {
        "Longitude": f"{ORIGIN_LONGITUDE + east_m / metres_per_degree_east:.6f}",
        "Latitude": f"{ORIGIN_LATITUDE + north_m / METRES_PER_DEGREE:.6f}",
    }


def tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)


def write_rows(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
