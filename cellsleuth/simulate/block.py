"""One street block of a drive: its cells, and the conditions that a fault may change."""

from dataclasses import dataclass

import numpy as np

from cellsleuth.drive.geometry import depression_deg
from cellsleuth.drive.scenario import Floats
from cellsleuth.simulate import radio

SERVING, SECTOR, RIVAL, DISTANT = range(4)
"""A block's cells: its own, a second on that mast, one on a nearby site and one far away."""

_LIGHT_ACTIVITY = 0.03
_A3_MARGIN_DB = 3


@dataclass
class Antenna:
    """A cell in road coordinates: x runs along the road, and angles turn from x towards y."""

    x_m: float
    y_m: float
    height_m: float
    heading_deg: float
    downtilt_deg: float
    beamwidth_deg: float
    site: int
    pci: int

    def mean_rsrp_dbm(self, road_m: Floats) -> Floats:
        along_m = road_m - self.x_m
        ground_m = np.hypot(along_m, self.y_m)
        gain = radio.antenna_gain_db(
            np.degrees(np.arctan2(-self.y_m, along_m)) - self.heading_deg,
            depression_deg(self.height_m, ground_m) - self.downtilt_deg,
            self.beamwidth_deg,
        )
        return radio.PEAK_EIRP_DBM + gain - radio.path_loss_db(ground_m, self.height_m)


@dataclass
class Block:
    """Arrays have a row for each second, and some a column for each of the block's cells."""

    antennas: list[Antenna]
    start_m: float
    stretch: slice
    """The seconds on which a fault acts."""
    speed_kmh: Floats
    prb: Floats
    a3_margin_db: Floats
    blockage_db: Floats
    activity: Floats
    layers: Floats
    under_serving_db: Floats
    """Where not NaN, a cell arrives over the serving cell's own path, this much weaker."""

    @property
    def road_m(self) -> Floats:
        return self.start_m + np.cumsum(self.speed_kmh / 3.6)

    @property
    def seconds(self) -> int:
        return int(self.stretch.stop - self.stretch.start)


def healthy_block(index: int, start_m: float, pcis: list[int], rng: np.random.Generator) -> Block:
    before, during, after = rng.integers((10, 4, 8), (16, 9, 12))
    seconds = before + during + after
    speed_kmh = rng.uniform(20, 30) + rng.uniform(-4, 4, seconds)
    length_m = float(speed_kmh.sum() / 3.6)
    side = float(rng.choice((-1, 1)))

    def aimed(x_m: float, y_m: float, height_m: float, site: int, pci: int) -> Antenna:
        along_m = 0.7 * length_m - x_m
        heading = round(float(np.degrees(np.arctan2(-y_m, along_m))))
        tilt = round(float(depression_deg(height_m, np.hypot(along_m, y_m))))
        beamwidth = float(rng.choice((6, 12)))
        return Antenna(start_m + x_m, y_m, round(height_m, 1), heading, tilt, beamwidth, site, pci)

    mast = -rng.uniform(100, 140), side * rng.uniform(30, 70), rng.uniform(18, 28), 3 * index
    rival = rng.uniform(0, length_m), -side * rng.uniform(300, 500), rng.uniform(20, 40)
    distant = rng.uniform(-500, 500), side * rng.uniform(1500, 3500), rng.uniform(45, 80)
    antennas = [
        aimed(*mast, pcis[SERVING]),
        aimed(*mast, pcis[SECTOR]),
        aimed(*rival, 3 * index + 1, pcis[RIVAL]),
        aimed(*distant, 3 * index + 2, pcis[DISTANT]),
    ]
    antennas[SECTOR].heading_deg += side * 90
    shape = seconds, len(antennas)
    blockage_db = np.zeros(shape)
    blockage_db[:, RIVAL] = rng.uniform(12, 18)
    return Block(
        antennas,
        start_m,
        stretch=slice(before, before + during),
        speed_kmh=speed_kmh,
        prb=rng.uniform(245, 270, seconds),
        a3_margin_db=np.full(seconds, float(_A3_MARGIN_DB)),
        blockage_db=blockage_db,
        activity=np.full(shape, _LIGHT_ACTIVITY),
        layers=np.full(shape, 4.0),
        under_serving_db=np.full(shape, np.nan),
    )
