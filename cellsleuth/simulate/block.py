"""One street block of a drive: its cells, and the conditions that a fault may change."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cellsleuth.drive.log import Flags, Floats
from cellsleuth.drive.network import Settings
from cellsleuth.radio.antenna import Pattern
from cellsleuth.radio.geometry import depression_deg
from cellsleuth.simulate import radio

SERVING, SECTOR, RIVAL, DISTANT, LOW_BAND = CELLS = range(5)
"""A block's own cell, a second on that mast, one on a nearby site, one far away, and one on the
mast's narrow second carrier."""

WIDE_ARFCN, NARROW_ARFCN = 633_984, 428_000

_LIGHT_ACTIVITY = 0.03


@dataclass(frozen=True)
class Region:
    """Another kind of network, as multiples of the town's.

    Wider spacing and higher speeds go with a lower band, so path loss and Doppler stay the same.
    """

    bandwidth: float = 1
    spacing: float = 1
    speed: float = 1


TOWN = Region()
HIGHWAY = Region(bandwidth=0.4, spacing=8, speed=3)


@dataclass
class Antenna:
    """A cell in road coordinates: x runs along the road, and angles turn from x towards y."""

    x_m: float
    y_m: float
    height_m: float
    heading_deg: float
    downtilt_deg: float
    beamwidth_deg: float
    settings: Settings
    region: Region = TOWN
    power_dbm: float = radio.POWER_DBM

    def configure(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)

    def mean_rsrp_dbm(self, road_m: Floats) -> Floats:
        along_m = road_m - self.x_m
        ground_m = np.hypot(along_m, self.y_m)
        gain = Pattern().gain_db(
            np.degrees(np.arctan2(-self.y_m, along_m)) - self.heading_deg,
            depression_deg(self.height_m, ground_m) - self.downtilt_deg,
            self.beamwidth_deg,
        )
        return (
            radio.PEAK_EIRP_DBM
            + (self.power_dbm - radio.POWER_DBM)
            + gain
            - radio.path_loss_db(ground_m / self.region.spacing, self.height_m)
        )


@dataclass
class Block:
    """Arrays have a row for each second, and some a column for each of the block's cells."""

    antennas: list[Antenna]
    region: Region
    start_m: float
    stretch: slice
    """The seconds on which a fault acts."""
    speed_kmh: Floats
    prb: Floats
    offered: Floats
    """The share of the slots for which the server has data."""
    pdcch_demand: Floats
    """In symbols."""
    floor_dbm: Floats
    on_lte: Flags
    disconnected: Flags
    anchor_pause_s: Floats
    blockage_db: Floats
    activity: Floats
    layers: Floats
    under_serving_db: Floats
    """Where not NaN, a cell arrives over the serving cell's own path, this much weaker."""
    secondary_width: Floats
    """A column for each secondary carrier: its width as a share of the primary's, or 0 while it
    is released."""
    anchor_layers: int = 0
    """Of the LTE anchor, or 0 where LTE carries nothing beside NR."""
    fast_fading: bool = False

    @property
    def road_m(self) -> Floats:
        return self.start_m + np.cumsum(self.region.speed * self.speed_kmh / 3.6)

    @property
    def seconds(self) -> int:
        return int(self.stretch.stop - self.stretch.start)


def healthy_block(
    index: int, start_m: float, pcis: list[int], region: Region, rng: np.random.Generator
) -> Block:
    before, during, after = rng.integers((10, 4, 8), (16, 9, 12))
    seconds = before + during + after
    speed_kmh = rng.uniform(20, 30) + rng.uniform(-4, 4, seconds)
    length_m = float(region.speed * speed_kmh.sum() / 3.6)
    side = float(rng.choice((-1, 1)))

    def aimed(cell: int, x_m: float, y_m: float, height_m: float, site: int) -> Antenna:
        spread = region.spacing ** (0.5 if cell == DISTANT else 1)
        x_m, y_m = spread * x_m, spread * y_m
        along_m = 0.7 * length_m - x_m
        heading = round(float(np.degrees(np.arctan2(-y_m, along_m))))
        tilt = round(float(depression_deg(height_m, np.hypot(along_m, y_m))))
        settings = Settings(
            pcis[cell],
            site=str(5000 + 3 * index + site),
            arfcn=NARROW_ARFCN if cell == LOW_BAND else WIDE_ARFCN,
            a3_offset_db=3,
            a3_hysteresis_db=1,
            a2_threshold_dbm=-118,
            pdcch_symbols=1,
            neighbors=frozenset(pcis) - {pcis[cell]},
        )
        beamwidth = float(rng.choice((6, 12)))
        return Antenna(
            start_m + x_m, y_m, round(height_m, 1), heading, tilt, beamwidth, settings, region
        )

    mast = -rng.uniform(100, 140), side * rng.uniform(30, 70), rng.uniform(18, 28), 0
    rival = rng.uniform(0, length_m), -side * rng.uniform(300, 500), rng.uniform(20, 40), 1
    distant = rng.uniform(-500, 500), side * rng.uniform(1500, 3500), rng.uniform(45, 80), 2
    antennas = [aimed(cell, *at) for cell, at in enumerate((mast, mast, rival, distant, mast))]
    antennas[SECTOR].heading_deg += side * 90
    shape = seconds, len(antennas)
    blockage_db = np.zeros(shape)
    blockage_db[:, DISTANT] = 20 * np.log10(region.spacing)
    blockage_db[:, RIVAL] = rng.uniform(12, 18)
    return Block(
        antennas,
        region,
        start_m,
        stretch=slice(before, before + during),
        speed_kmh=speed_kmh,
        prb=rng.uniform(245, 270, seconds),
        offered=np.ones(seconds),
        pdcch_demand=rng.uniform(0.5, 1.02, seconds),
        floor_dbm=np.full(seconds, float(radio.FLOOR_DBM)),
        on_lte=np.zeros(seconds, dtype=bool),
        disconnected=np.zeros(seconds, dtype=bool),
        anchor_pause_s=np.zeros(seconds),
        blockage_db=blockage_db,
        activity=np.full(shape, _LIGHT_ACTIVITY),
        layers=np.full(shape, 4.0),
        under_serving_db=np.full(shape, np.nan),
        secondary_width=np.zeros((seconds, 0)),
    )
