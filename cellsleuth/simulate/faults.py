"""One fault for each cause. A fault changes settings or conditions, never the throughput."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from cellsleuth.drive.geometry import depression_deg
from cellsleuth.simulate.block import DISTANT, RIVAL, SECTOR, SERVING, Block


def excessive_downtilt(block: Block, rng: Generator) -> None:
    """The beam points short of the block's far end."""
    antenna = block.antennas[SERVING]
    far_m = np.hypot(block.road_m[-1] - antenna.x_m, antenna.y_m)
    antenna.beamwidth_deg = 6
    far_deg = float(depression_deg(antenna.height_m, far_m))
    antenna.downtilt_deg = round(far_deg + rng.uniform(6.5, 8))
    block.blockage_db[:, RIVAL] += 15


def overshooting(block: Block, rng: Generator) -> None:
    """Buildings hide the local cells, and a tall distant one is in sight."""
    road_m = block.road_m[block.stretch]
    for cell, antenna in enumerate(block.antennas):
        level_dbm = rng.uniform(-106, -102) if cell == DISTANT else rng.uniform(-120, -116)
        block.blockage_db[block.stretch, cell] = antenna.mean_rsrp_dbm(road_m).mean() - level_dbm


def better_neighbor(block: Block, rng: Generator) -> None:
    """The serving link carries two layers. A neighbour with four takes over only later."""
    block.layers[block.stretch, SERVING] = rng.choice((1, 2))
    block.under_serving_db[block.stretch, SECTOR] = rng.uniform(0, 4.5, block.seconds)
    block.under_serving_db[block.stretch.stop : block.stretch.stop + 5, SECTOR] = -7


def overlapping_coverage(block: Block, rng: Generator) -> None:
    """A busy cell on another site is about as strong as the serving one."""
    block.under_serving_db[block.stretch, RIVAL] = rng.uniform(-2, 2.8, block.seconds)
    block.activity[block.stretch, RIVAL] = rng.uniform(0.5, 1)


def frequent_handovers(block: Block, rng: Generator) -> None:
    """Two sectors take turns at being the stronger, and the A3 margin is zero."""
    turns = np.where(np.arange(block.seconds) % 2, 1, -1)
    block.under_serving_db[block.stretch, SECTOR] = turns * rng.uniform(0.5, 2, block.seconds)
    block.activity[block.stretch, [SERVING, SECTOR]] = 0.1
    block.a3_margin_db[block.stretch] = 0


def pci_mod30_conflict(block: Block, rng: Generator) -> None:
    """A strong neighbour's reference signals collide with the serving cell's all the time."""
    cell = int(rng.choice((SECTOR, RIVAL)))
    block.antennas[cell].pci = (block.antennas[SERVING].pci + 30 * int(rng.integers(1, 33))) % 990
    block.under_serving_db[block.stretch, cell] = rng.uniform(1, 5.8, block.seconds)
    block.activity[block.stretch, cell] = 1


def high_speed(block: Block, rng: Generator) -> None:
    block.speed_kmh[block.stretch] = rng.uniform(62, 85) + rng.uniform(-4, 4, block.seconds)
    # Slower elsewhere, so that the block keeps about the length that its cell was planned for.
    block.speed_kmh[: block.stretch.start] *= 0.6
    block.speed_kmh[block.stretch.stop :] *= 0.6


def low_prb(block: Block, rng: Generator) -> None:
    """Other users take most of the carrier."""
    block.prb[block.stretch] = rng.uniform(50, 110) + rng.uniform(-10, 10, block.seconds)


FAULTS: dict[str, Callable[[Block, Generator], None]] = {
    fault.__name__: fault
    for fault in (
        excessive_downtilt,
        overshooting,
        better_neighbor,
        overlapping_coverage,
        frequent_handovers,
        pci_mod30_conflict,
        high_speed,
        low_prb,
    )
}
