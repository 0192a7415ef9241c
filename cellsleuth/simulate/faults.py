"""One fault for each cause. A fault changes settings or conditions, never the throughput."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.drive.log import Floats
from cellsleuth.radio.changes import Change, changed_settings
from cellsleuth.radio.geometry import depression_deg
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
    """A tall distant cell comes into sight and takes the phone from the busy local one."""
    block.under_serving_db[block.stretch, DISTANT] = -rng.uniform(4.5, 6, block.seconds)
    block.activity[block.stretch, SERVING] = 1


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
    """Deep fading makes two sectors take turns at being much the stronger."""
    _take_turns(block, rng.uniform(4.5, 6, block.seconds))


def pci_mod30_conflict(block: Block, rng: Generator) -> None:
    """A strong neighbour's reference signals collide with the serving cell's all the time."""
    cell = int(rng.choice((SECTOR, RIVAL)))
    old, serving = block.antennas[cell].settings.pci, block.antennas[SERVING].settings.pci
    renumbered = Change(old, "pci", (serving + 30 * int(rng.integers(1, 33))) % 990)
    for antenna in block.antennas:
        antenna.settings = changed_settings(antenna.settings, renumbered)
    block.under_serving_db[block.stretch, cell] = rng.uniform(1, 5.8, block.seconds)


def high_speed(block: Block, rng: Generator) -> None:
    block.speed_kmh[block.stretch] = rng.uniform(75, 95) + rng.uniform(-4, 4, block.seconds)
    # Slower elsewhere, so that the block keeps about the length that its cell was planned for.
    block.speed_kmh[: block.stretch.start] *= 0.6
    block.speed_kmh[block.stretch.stop :] *= 0.6


def low_prb(block: Block, rng: Generator) -> None:
    """Other users take most of the carrier."""
    block.prb[block.stretch] = rng.uniform(50, 110) + rng.uniform(-10, 10, block.seconds)


def weak_coverage(block: Block, rng: Generator) -> None:
    """An underpass weakens every cell alike."""
    usual_dbm = block.antennas[SERVING].mean_rsrp_dbm(block.road_m[block.stretch]).mean()
    block.blockage_db[block.stretch] += usual_dbm - rng.uniform(-112, -107)


def missing_neighbor(block: Block, rng: Generator) -> None:
    serving = block.antennas[SERVING]
    listed = serving.settings.neighbors or frozenset()
    serving.configure(neighbors=listed - {block.antennas[RIVAL].settings.pci})
    _outshine(block, rng.uniform(6, 11, block.seconds))


def handover_threshold_high(block: Block, rng: Generator) -> None:
    block.antennas[SERVING].configure(a3_offset_db=float(rng.integers(8, 12)))
    _outshine(block, rng.uniform(5, 8, block.seconds))


def handover_threshold_low(block: Block, rng: Generator) -> None:
    """With next to no margin, slight fading is enough for a handover."""
    for cell in (SERVING, SECTOR):
        block.antennas[cell].configure(a3_offset_db=0)
    _take_turns(block, rng.uniform(1.2, 2.2, block.seconds))


def inter_frequency_threshold(block: Block, rng: Generator) -> None:
    """A dip that the wide carrier would ride out sends the phone to the narrow one."""
    usual_dbm = block.antennas[SERVING].mean_rsrp_dbm(block.road_m[block.stretch])
    block.blockage_db[block.stretch] += (usual_dbm - rng.uniform(-94, -92))[:, None]
    block.antennas[SERVING].configure(a2_threshold_dbm=-90)


def pdcch_congestion(block: Block, rng: Generator) -> None:
    block.pdcch_demand[block.stretch] = rng.uniform(2, 2.3, block.seconds)


def insufficient_traffic(block: Block, rng: Generator) -> None:
    block.offered[block.stretch] = rng.uniform(0.1, 0.4)


def interference(block: Block, rng: Generator) -> None:
    """A transmitter outside the network raises the noise floor."""
    usual_dbm = block.antennas[SERVING].mean_rsrp_dbm(block.road_m[block.stretch])
    block.floor_dbm[block.stretch] = usual_dbm - rng.uniform(-3, 4)


def technology_fallback(block: Block, rng: Generator) -> None:
    block.on_lte[block.stretch] = True


def connection_loss(block: Block, rng: Generator) -> None:
    block.disconnected[block.stretch] = True


def handover_interruption(block: Block, rng: Generator) -> None:
    """The LTE anchor hands over, and NR waits for its random access."""
    block.anchor_pause_s[block.stretch.start] = rng.uniform(0.7, 0.95)


def carrier_loss(block: Block, rng: Generator) -> None:
    """The network releases every secondary carrier."""
    if not block.secondary_width.size:
        # In a network of single carriers, this site reaches its rate with three of two layers.
        block.layers[:] = 2
        block.secondary_width = np.tile((1, rng.choice((0.4, 0.6, 0.8))), (block.prb.size, 1))
    block.secondary_width[block.stretch] = 0


def wrong_azimuth(block: Block, rng: Generator) -> None:
    """The head of the mast is turned away, which shows where no other site reaches the road."""
    serving, sector = block.antennas[SERVING], block.antennas[SECTOR]
    turn_deg = np.sign(sector.heading_deg - serving.heading_deg) * rng.integers(95, 120)
    for antenna in (serving, sector):
        antenna.heading_deg += float(turn_deg)
    block.blockage_db[:, RIVAL] = -6
    block.blockage_db[block.stretch, RIVAL] = 45


def low_power(block: Block, rng: Generator) -> None:
    """The serving cell was left turned down, which shows in a dip that it would else ride out."""
    serving, less_db = block.antennas[SERVING], int(rng.integers(8, 12))
    usual_dbm = serving.mean_rsrp_dbm(block.road_m[block.stretch])
    block.blockage_db[block.stretch] += (usual_dbm - rng.uniform(-95, -93))[:, None]
    serving.power_dbm -= less_db
    block.blockage_db[:, RIVAL] += less_db


def _take_turns(block: Block, swing_db: Floats) -> None:
    turns = np.where(np.arange(block.seconds) % 2, 1, -1)
    block.under_serving_db[block.stretch, SECTOR] = turns * swing_db


def _outshine(block: Block, lead_db: Floats) -> None:
    block.under_serving_db[block.stretch, RIVAL] = -lead_db
    block.activity[block.stretch, RIVAL] = 0.5


FAULTS: dict[str, Callable[[Block, Generator], None]] = {
    cause.name: globals()[cause.name] for cause in CAUSES if cause.name in globals()
}
"""Each cause's fault is the function of its name."""
