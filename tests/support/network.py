"""Three sites along a straight road, driven with formulas that share no code with the twin."""

import csv
from copy import deepcopy
from math import atan2, cos, degrees, hypot, log2, log10, radians, sin

import cellsleuth

TARGET_MBPS = 18
SECONDS = 70
# East and north in metres. The road runs east along north = 0, from 0 to 1,400 m.
SITES = {"A": (-500, 300), "B": (700, -600), "C": (1900, 300)}
AZIMUTHS = {"A": (20, 140, 260), "B": (0, 120, 240), "C": (100, 220, 340)}
MIDDLE = 20
"""The PCI of the sector that serves the middle of the road."""

_DEGREE_M = 111_195


def sound_network():
    """By PCI, each cell's settings under the names that a change has."""
    cells = {
        10 * (number + 1) + sector: {
            "site": site,
            "azimuth_deg": azimuth,
            "downtilt_deg": 5,
            "power_dbm": 43,
            "a3_offset_db": 2,
        }
        for number, site in enumerate(SITES)
        for sector, azimuth in enumerate(AZIMUTHS[site])
    }
    return {pci: cell | {"neighbors": set(cells) - {pci}} for pci, cell in cells.items()}


def changed(network, *changes):
    """Each change is a PCI, a setting and a value."""
    network = deepcopy(network)
    for pci, setting, value in changes:
        if setting == "add_neighbor":
            network[pci]["neighbors"].add(int(value))
        elif setting == "remove_neighbor":
            network[pci]["neighbors"].remove(value)
        else:
            network[pci][setting] = value
    return network


def level_dbm(cell, east_m, north_m):
    site_east, site_north = SITES[cell["site"]]
    ground_m = hypot(east_m - site_east, north_m - site_north)
    bearing = degrees(atan2(east_m - site_east, north_m - site_north))
    # A cosine pattern, 65 by 8 degrees.
    sideways = 17 * 10 * log10(max(abs(cos(radians(bearing - cell["azimuth_deg"]) / 2)), 1e-3))
    off_tilt = degrees(atan2(28.5, ground_m)) - cell["downtilt_deg"]
    upward = max(1130 * 10 * log10(cos(radians(off_tilt) / 2)), -20)
    shadow = 1.5 * sin(east_m / 90 + site_east)
    return cell["power_dbm"] - 30 + max(sideways + upward, -28) - 38 * log10(ground_m) + shadow


def driven(network, north_m=0, blocked=(), loaded=(), seconds=SECONDS):
    """The rows of a log. In `blocked` seconds every cell fades, and in `loaded` PRBs are few."""
    rows, serving = [], None
    for second in range(seconds):
        east_m, fade_db = 20 * second, 45 * (second in blocked)
        levels = {pci: level_dbm(cell, east_m, north_m) - fade_db for pci, cell in network.items()}
        serving = serving or max(levels, key=levels.get)
        best = max(network[serving]["neighbors"], key=levels.get)
        if levels[best] > levels[serving] + network[serving]["a3_offset_db"] + 1:
            serving = best
        others = sorted(set(levels) - {serving}, key=levels.get, reverse=True)
        unwanted_mw = 0.4 * sum(10 ** (levels[pci] / 10) for pci in others) + 10**-12.2
        sinr_db = levels[serving] - 10 * log10(unwanted_mw)
        prbs = 15 if second in loaded else 100
        row = {
            "Time": f"2026-05-04 10:{second // 60:02}:{second % 60:02}",
            "Longitude": east_m / _DEGREE_M,
            "Latitude": 0.1 + north_m / _DEGREE_M,
            "Serving PCI": serving,
            "Serving RSRP (dBm)": round(levels[serving], 1),
            "Serving SINR (dB)": round(sinr_db, 1),
            "DL Throughput (Mbps)": round(0.15 * prbs * log2(1 + 10 ** (sinr_db / 10)), 2),
            "DL PRBs": prbs,
        }
        for slot, pci in enumerate(others[:4], start=1):
            row[f"Neighbor {slot} PCI"] = pci
            row[f"Neighbor {slot} RSRP (dBm)"] = round(levels[pci], 1)
        rows.append(row)
    return rows


def seconds_lost(rows):
    return sum(row["DL Throughput (Mbps)"] < TARGET_MBPS for row in rows)


def written(folder, network, rows=None, name="log.csv"):
    """The paths of the log, the cell table and the configuration."""
    cells = [
        {
            "Site ID": cell["site"],
            "PCI": pci,
            "Longitude": SITES[cell["site"]][0] / _DEGREE_M,
            "Latitude": 0.1 + SITES[cell["site"]][1] / _DEGREE_M,
            "Height (m)": 30,
            "Azimuth": cell["azimuth_deg"],
            "Downtilt": cell["downtilt_deg"],
            "Vertical Beamwidth": 8,
            "Tx Power (dBm)": cell["power_dbm"],
        }
        for pci, cell in network.items()
    ]
    config = [
        {
            "PCI": pci,
            "A3 Offset (dB)": cell["a3_offset_db"],
            "A3 Hysteresis (dB)": 1,
            "Time To Trigger (ms)": 160,
            "Neighbors": " ".join(map(str, cell["neighbors"])),
        }
        for pci, cell in network.items()
    ]
    tables = {name: rows or driven(network), "cells.csv": cells, "config.csv": config}
    for file_name, table in tables.items():
        with (folder / file_name).open("w", newline="") as file:
            writer = csv.DictWriter(file, table[0])
            writer.writeheader()
            writer.writerows(table)
    return [folder / file_name for file_name in tables]


def loaded(folder, network, rows=None):
    log, cells, config = written(folder, network, rows)
    return cellsleuth.load(log, cells=cells, config=config, threshold_mbps=TARGET_MBPS)
