"""A sound network with a drive through it, as the three tables that a user would have.

The radio is that of the ns-3 benchmark, whose antenna pattern is not the one that the audit uses.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from benchmarks.ns3.channel import antenna_gain_db, smooth_noise
from benchmarks.ns3.network import Cell
from cellsleuth.drive.log import Floats

METRES_PER_DEGREE = 111_195
LONGITUDE, LATITUDE = 10, 50
LAYERS = ("NR", 633_984), ("LTE", 1300)
SHADOWING_DB, SECTOR_SHADOWING_DB, FADING_DB = 6, 2.5, 1.5
HANDOVER_MARGIN_DB, WEAKEST_DBM, LISTED_NEIGHBORS = 3, -122, 4


@dataclass
class Case:
    cells: pd.DataFrame
    config: pd.DataFrame
    """A row for each row of `cells`."""
    log: pd.DataFrame

    def copy(self) -> Case:
        return Case(self.cells.copy(), self.config.copy(), self.log.copy())

    def write(self, folder: Path) -> None:
        for name, table in vars(self).items():
            table.to_csv(folder / f"{name}.csv", index=False)


def read_case(folder: Path) -> Case:
    return Case(*(pd.read_csv(folder / f"{name}.csv") for name in ("cells", "config", "log")))


def metres(table: pd.DataFrame) -> Floats:
    """East and north, in two columns."""
    east = (table["Longitude"] - LONGITUDE) * np.cos(np.radians(LATITUDE))
    return METRES_PER_DEGREE * np.column_stack([east, table["Latitude"] - LATITUDE])


def degrees(east_m: Floats, north_m: Floats) -> dict[str, Floats]:
    east = east_m / METRES_PER_DEGREE / np.cos(np.radians(LATITUDE))
    north = north_m / METRES_PER_DEGREE
    return {"Longitude": (LONGITUDE + east).round(6), "Latitude": (LATITUDE + north).round(6)}


def sound_tables(rng: np.random.Generator, side: int, spacing_m: float) -> Case:
    """Sites on an uneven hexagonal grid, with three sectors on two bands that share their PCIs."""
    row, column = np.divmod(np.arange(side**2), side)
    grid = np.array([column + row % 2 / 2 - side / 2, (row - side / 2) * np.sqrt(3) / 2]).T
    places_m = spacing_m * (grid + rng.uniform(-0.15, 0.15, grid.shape))
    # A group of three PCIs comes again twelve sites further on.
    group = rng.permutation(168)[row % 12 * 12 + column % 12]
    site, sector = np.divmod(np.arange(3 * side**2), 3)
    height_m = rng.integers(25, 45, side**2)[site]
    edge_deg = np.degrees(np.arctan2(height_m, spacing_m / 2))
    sectors = pd.DataFrame(
        {"Site ID": site + 1, "PCI": 3 * group[site] + sector}
        | degrees(*places_m[site].T)
        | {
            "Height (m)": height_m,
            "Azimuth": (120 * sector + 5 * rng.integers(-2, 3, site.size)) % 360,
            "Downtilt": (edge_deg + rng.uniform(0, 3, site.size)).round(),
            "Vertical Beamwidth": 9,
            "Site Type": "Macro",
        }
    )
    near = KDTree(places_m[site]).query_ball_point(places_m[site], 2.1 * spacing_m)
    pcis = sectors["PCI"].tolist()
    sectors["Neighbors"] = [
        " ".join(str(pcis[other]) for other in others if other != own)
        for own, others in enumerate(near)
    ]
    # Indoor systems have PCIs of their own, which they reuse closely.
    spare = 3 * np.setdiff1d(np.arange(168), group)[:4]
    hosts = sectors[(sector == 0) & (row[site] % 2 == 0) & (column[site] % 2 == 0)]
    indoor = hosts.assign(
        **degrees(*(metres(hosts) + spacing_m / 3).T),
        **{"Site ID": hosts["Site ID"] + side**2, "Height (m)": 3, "Site Type": "Indoor"},
        PCI=spare[hosts.index // 6 % spare.size],
        Azimuth=0,
        Neighbors="",
    )
    layers = [sectors.assign(Technology=name, ARFCN=arfcn) for name, arfcn in LAYERS]
    cells = pd.concat([*layers, indoor.assign(Technology="LTE", ARFCN=1300)], ignore_index=True)
    config = cells[["Site ID", "PCI", "ARFCN", "Neighbors"]].assign(**{"A3 Offset (dB)": 3})
    return Case(cells.drop(columns="Neighbors"), config, pd.DataFrame())


def sound_case(rng: np.random.Generator) -> Case:
    """36 sites, in a town or in the country, with a drive up and down four of its streets."""
    spacing_m = float(rng.choice((450, 700, 1200, 3000)))
    case = sound_tables(rng, 6, spacing_m)
    streets = spacing_m * (np.repeat([-1.5, -0.5, 0.5, 1.5], 2) + rng.uniform(-0.4, 0.4))
    corners = np.array([streets, 2 * spacing_m * np.array([-1, 1, 1, -1] * 2)])
    along_m = np.append(0, np.cumsum(np.hypot(*np.diff(corners))))
    driven_m = np.arange(0, along_m[-1], 12 if spacing_m < 1000 else 25)
    turn = np.exp(1j * rng.uniform(0, np.pi))
    east_m, north_m = (np.interp(driven_m, along_m, axis) for axis in corners)
    route = turn * (east_m + 1j * north_m)
    cells = case.cells[case.cells["Technology"] == "NR"]
    case.log = _log(cells["PCI"].to_numpy(), _rsrp_dbm(rng, cells, route.real, route.imag))
    gps_error_m = rng.normal(0, 4, (2, route.size))
    case.log = case.log.assign(**degrees(route.real + gps_error_m[0], route.imag + gps_error_m[1]))
    return case


def _rsrp_dbm(rng: np.random.Generator, cells: pd.DataFrame, east: Floats, north: Floats) -> Floats:
    terrain, slope_db = int(rng.integers(2**32)), rng.uniform(30, 40)
    site_db = rng.normal(0, 3, cells["Site ID"].max() + 1)
    levels = []
    for row, (east_m, north_m) in zip(cells.to_dict("records"), metres(cells), strict=True):
        site, pci, height_m = row["Site ID"], row["PCI"], row["Height (m)"]
        antenna = Cell(
            *(site, pci, east_m, north_m, height_m, 7, 65, row["Azimuth"], row["Downtilt"]),
            *(46, 3, 0, 320, ()),
            azimuth_error_deg=rng.normal(0, 5),
            downtilt_error_deg=rng.normal(0, 1),
            load=0,
        )
        apart_m = np.hypot(east - east_m, north - north_m)
        bearing_deg = np.degrees(np.arctan2(east - east_m, north - north_m))
        gain = antenna_gain_db(antenna, bearing_deg, np.degrees(np.arctan2(height_m, apart_m)))
        shadow = SHADOWING_DB * smooth_noise((terrain, site), east / 80, north / 80)
        shadow += SECTOR_SHADOWING_DB * smooth_noise((terrain, site, pci), east / 50, north / 50)
        loss = 120 + slope_db * np.log10(np.hypot(apart_m, height_m) / 1000)
        own_db = site_db[site] + rng.normal(0, 1) + rng.normal(0, FADING_DB, east.size)
        levels.append(15 + gain - loss + shadow + own_db)
    return np.column_stack(levels).round(1)


def _log(pcis: Floats, rsrp_dbm: Floats) -> pd.DataFrame:
    serving, rows = int(rsrp_dbm[0].argmax()), []
    for levels in rsrp_dbm:
        row = {"Serving PCI": pcis[serving], "Serving RSRP": levels[serving]}
        others = [cell for cell in np.argsort(-levels)[: LISTED_NEIGHBORS + 1] if cell != serving]
        for rank, cell in enumerate(others[:LISTED_NEIGHBORS], start=1):
            if levels[cell] > WEAKEST_DBM:
                row |= {f"Neighbor {rank} PCI": pcis[cell], f"Neighbor {rank} RSRP": levels[cell]}
        rows.append(row)
        if levels.max() > levels[serving] + HANDOVER_MARGIN_DB:
            serving = int(levels.argmax())
    times = pd.date_range("2026-03-14 10:00", periods=len(rows), freq="s")
    fixed = {"Timestamp": times, "ARFCN": LAYERS[0][1], "DL Throughput (Mbps)": 100}
    return pd.DataFrame(rows).assign(**fixed)
