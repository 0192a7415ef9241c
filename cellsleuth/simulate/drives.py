"""Turns a seed and a fault into a drive: a log at 1 Hz and its cell table."""

from dataclasses import dataclass

import numpy as np

from cellsleuth.drive.geometry import EARTH_RADIUS_M
from cellsleuth.drive.scenario import Cell, Floats, Log, Rows, Scenario
from cellsleuth.simulate import radio
from cellsleuth.simulate.block import SERVING, Block, healthy_block
from cellsleuth.simulate.faults import FAULTS

TARGET_MBPS = 600.0

_NEIGHBORS = 3
_AUDIBLE_DBM = -125
_FIRST_START_S = 1_767_225_600  # 2026-01-01


@dataclass(frozen=True)
class Road:
    """A straight road on the map."""

    longitude: float
    latitude: float
    bearing_deg: float

    def place(self, x_m: Floats | float, y_m: float) -> tuple[Floats, Floats]:
        bearing = np.radians(self.bearing_deg)
        east_m = x_m * np.sin(bearing) + y_m * np.cos(bearing)
        north_m = x_m * np.cos(bearing) - y_m * np.sin(bearing)
        east = np.degrees(east_m / EARTH_RADIUS_M) / np.cos(np.radians(self.latitude))
        north = np.degrees(north_m / EARTH_RADIUS_M)
        return np.round(self.longitude + east, 6), np.round(self.latitude + north, 6)


def simulate(seed: int, fault: str | None = None) -> Scenario:
    """A drive through one block with a fault from `FAULTS`, or none.

    Blocks are drawn until one is free of drops when healthy and has a drop with the fault, so
    the fault is the cause of the drop. No check takes part in that choice.
    """
    draws = np.random.default_rng([seed, *(fault or "").encode()])
    while True:
        draw = int(draws.integers(2**63))
        healthy = _drive(draw, None)
        if healthy.log.throughput_mbps.min() < TARGET_MBPS:
            continue
        if fault is None:
            return healthy
        faulty = _drive(draw, fault)
        if np.count_nonzero(faulty.log.throughput_mbps < TARGET_MBPS) >= 3:
            return faulty


def _drive(draw: int, fault: str | None) -> Scenario:
    rng, fault_rng = np.random.default_rng(draw).spawn(2)
    pcis = 30 * rng.integers(33, size=4) + rng.choice(30, size=4, replace=False)
    block = healthy_block(int(rng.integers(1000)), 0, pcis.tolist(), rng)
    if fault:
        FAULTS[fault](block, fault_rng)
    road = Road(rng.uniform(-170, 170), rng.uniform(-60, 60), int(rng.integers(360)))
    return Scenario(_log(block, road, rng), _cells(block, road), TARGET_MBPS)


def _log(block: Block, road: Road, rng: np.random.Generator) -> Log:
    rsrp = _rsrp_dbm(block, rng)
    serving = radio.serving_cells(rsrp, block.a3_margin_db)
    rows = np.arange(serving.size)
    sinr = radio.sinr_db(rsrp, serving, block.activity)
    handover = np.diff(serving, prepend=serving[0]) != 0
    layers = block.layers[rows, serving]
    throughput = radio.throughput_mbps(sinr, block.prb, layers, block.speed_kmh, handover)
    pcis = np.array([antenna.pci for antenna in block.antennas], dtype=np.float64)
    longitude, latitude = road.place(block.road_m, 0)
    neighbor_pci, neighbor_rsrp = _neighbors(rsrp, serving, pcis)
    return Log(
        time_s=rows.astype(np.float64) + float(_FIRST_START_S + rng.integers(365 * 86_400)),
        throughput_mbps=throughput.round(1),
        longitude=longitude,
        latitude=latitude,
        speed_kmh=block.speed_kmh.round(),
        pci=pcis[serving],
        rsrp_dbm=rsrp[rows, serving].round(1),
        sinr_db=sinr.round(1),
        prb=block.prb.round(1),
        neighbor_pci=neighbor_pci,
        neighbor_rsrp_dbm=neighbor_rsrp.round(1),
    )


def _rsrp_dbm(block: Block, rng: np.random.Generator) -> Floats:
    road_m = block.road_m
    # Cells on one mast share their shadowing.
    _, mast = np.unique([antenna.site for antenna in block.antennas], return_inverse=True)
    shadow = radio.shadowing_db(road_m, mast.max() + 1, rng)[:, mast]
    mean = np.column_stack([antenna.mean_rsrp_dbm(road_m) for antenna in block.antennas])
    rsrp = mean + shadow - block.blockage_db
    tied = rsrp[:, [SERVING]] - block.under_serving_db
    return np.where(np.isnan(tied), rsrp, tied)


def _neighbors(rsrp_dbm: Floats, serving: Rows, pcis: Floats) -> tuple[Floats, Floats]:
    others = rsrp_dbm.copy()
    others[np.arange(serving.size), serving] = -np.inf
    strongest = np.argsort(-others, axis=1)[:, :_NEIGHBORS]
    levels = np.take_along_axis(others, strongest, axis=1)
    audible = levels >= _AUDIBLE_DBM
    return np.where(audible, pcis[strongest], np.nan), np.where(audible, levels, np.nan)


def _cells(block: Block, road: Road) -> tuple[Cell, ...]:
    cells = []
    for antenna in block.antennas:
        longitude, latitude = road.place(antenna.x_m, antenna.y_m)
        cells.append(
            Cell(
                antenna.pci,
                site=str(5000 + antenna.site),
                longitude=float(longitude),
                latitude=float(latitude),
                height_m=antenna.height_m,
                azimuth_deg=(road.bearing_deg + antenna.heading_deg) % 360,
                downtilt_deg=antenna.downtilt_deg,
                vertical_beamwidth_deg=antenna.beamwidth_deg,
            )
        )
    return tuple(cells)
