"""The loss from each cell to a car on a road: antenna, distance, shadowing and slow fading."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from benchmarks.ns3.network import ELEMENT_SPACING_WAVELENGTHS, Cell, Network

type Array = NDArray[np.float64]

STEP_MS = 100
STEPS_PER_SECOND = 1000 // STEP_MS
ATTACH_S = 2  # The phone connects before the log starts.
LOGGED_S = 45
TIMES_S = np.arange((ATTACH_S + LOGGED_S) * STEPS_PER_SECOND) / STEPS_PER_SECOND

PEAK_GAIN_DBI = 17
NULL_FILL_DB = -22
CAR_LOSS_DB = 10
PHONE_HEIGHT_M = 1.5
SHADOWING_DB, SHADOWING_SCALE_M = 4.0, 80.0
FADING_DB, FADING_SCALE_S = 0.7, 0.5
LOAD_SWING, LOAD_SCALE_S = 0.05, 5.0


@dataclass(frozen=True)
class Incident:
    """What happens on a stretch of road, whatever the settings. The default is nothing."""

    start_s: int = 0
    end_s: int = 0
    obstruction_db: float = 0
    source_mbps: float = 1000
    crowded_pci: int | None = None
    crowd: int = 0


@dataclass(frozen=True)
class Road:
    """A straight road, given by its middle."""

    east_m: float
    north_m: float
    heading_deg: float
    speed_kmh: float
    incident: Incident = Incident()

    def place(self, times_s: Array) -> tuple[Array, Array]:
        along_m = (times_s - ATTACH_S - LOGGED_S / 2) * self.speed_kmh / 3.6
        heading = math.radians(self.heading_deg)
        return self.east_m + along_m * math.sin(heading), self.north_m + along_m * math.cos(heading)

    def distance_m(self, cell: Cell) -> Array:
        east_m, north_m = self.place(TIMES_S)
        return np.hypot(east_m - cell.east_m, north_m - cell.north_m)


def antenna_gain_db(cell: Cell, bearing_deg: Array, depression_deg: Array) -> Array:
    """A steered vertical array with side lobes, times a power of the cosine in azimuth.

    This is not the parabola of TR 38.901, on purpose: cellsleuth assumes that one.
    """
    tilt = math.radians(cell.downtilt_deg + cell.downtilt_error_deg)
    phase = ELEMENT_SPACING_WAVELENGTHS * (np.sin(np.radians(depression_deg)) - math.sin(tilt))
    vertical = (np.sinc(cell.elements * phase) / np.sinc(phase)) ** 2 + 10 ** (NULL_FILL_DB / 10)

    off_axis_deg = np.abs(
        (bearing_deg - cell.azimuth_deg - cell.azimuth_error_deg + 180) % 360 - 180
    )
    exponent = math.log(0.5) / math.log(math.cos(math.radians(cell.horizontal_beamwidth_deg / 2)))
    front = np.cos(np.radians(np.minimum(off_axis_deg, 90))) ** exponent
    back_db = np.interp(off_axis_deg, (90, 180), (-20, -30))

    pattern: Array = vertical * (front + 10 ** (back_db / 10))
    return PEAK_GAIN_DBI + 10 * np.log10(pattern)


def smooth_noise(seed: tuple[int, ...], *coordinates: Array) -> Array:
    """A sum of random waves with a variance of 1, correlated over about one unit."""
    waves = 32
    rng = np.random.default_rng(seed)
    phases = np.stack(coordinates, axis=1) @ rng.normal(size=(len(coordinates), waves))
    noise: Array = np.cos(phases + rng.uniform(0, math.tau, waves)).sum(axis=1)
    return noise * math.sqrt(2 / waves)


@lru_cache(maxsize=64)
def cell_loss_db(cell: Cell, terrain_seed: int, road: Road, run: int) -> Array:
    east_m, north_m = road.place(TIMES_S)
    distance_m = road.distance_m(cell)
    bearing_deg = np.degrees(np.arctan2(east_m - cell.east_m, north_m - cell.north_m))
    depression_deg = np.degrees(np.arctan2(cell.height_m - PHONE_HEIGHT_M, distance_m))

    # The macro cell of TR 36.814, table A.2.1.1-1.
    path_db = 128.1 + 37.6 * np.log10(distance_m / 1000) + CAR_LOSS_DB
    path_db += shadowing_db(terrain_seed, cell.site, road)
    path_db += obstruction_db(road.incident)
    path_db += fading_db(terrain_seed, cell.pci, run)
    return path_db - antenna_gain_db(cell, bearing_deg, depression_deg)


def obstruction_db(incident: Incident) -> Array:
    """It sets in over a second, and lifts over another."""
    inside_s = np.minimum(TIMES_S - incident.start_s, incident.end_s - TIMES_S)
    return incident.obstruction_db * np.clip(inside_s, 0, 1)


@lru_cache(maxsize=64)
def shadowing_db(terrain_seed: int, site: int, road: Road) -> Array:
    """It belongs to the place and the site, so every run meets the same."""
    place = (metres / SHADOWING_SCALE_M for metres in road.place(TIMES_S))
    return SHADOWING_DB * smooth_noise((terrain_seed, site), *place)


@lru_cache(maxsize=64)
def fading_db(terrain_seed: int, pci: int, run: int) -> Array:
    return FADING_DB * smooth_noise((terrain_seed, pci, run, 1), TIMES_S / FADING_SCALE_S)


def losses_db(network: Network, road: Road, run: int) -> Array:
    """One row for each step, and one column for each cell."""
    return np.column_stack(
        [cell_loss_db(cell, network.terrain_seed, road, run) for cell in network.cells]
    )


def loads(network: Network, run: int) -> Array:
    """The share of each cell's resources that other users fill, laid out as the losses are."""
    swings = [load_swing(network.terrain_seed, cell.pci, run) for cell in network.cells]
    return np.clip(np.column_stack(swings) + [cell.load for cell in network.cells], 0, 1)


@lru_cache(maxsize=64)
def load_swing(terrain_seed: int, pci: int, run: int) -> Array:
    return LOAD_SWING * smooth_noise((terrain_seed, pci, run, 2), TIMES_S / LOAD_SCALE_S)
