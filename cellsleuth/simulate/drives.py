"""Turns a seed and a list of faults into a drive: a log at 1 Hz, its cells and its events."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M
from cellsleuth.drive.log import Floats
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Event, Scenario
from cellsleuth.radio.changes import Change
from cellsleuth.readers.carriers import Columns
from cellsleuth.readers.samples import as_log
from cellsleuth.simulate.block import TOWN, WIDE_ARFCN, Antenna, Block, Region
from cellsleuth.simulate.dirt import Dirt, anchor_pcis, logged, random_dirt
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.phone import adjusted, measure
from cellsleuth.simulate.planting import planted_blocks
from cellsleuth.simulate.traffic import downloaded

TARGET_MBPS = 600.0
BLOCK_S = 28
"""The mean time that a block takes."""

_FIRST_START_S = 1_767_225_600  # 2026-01-01
_FIRST_FAULTS = 19
"""A long drive starts with one of C1 to C19, so a new cause changes only drives that reach it."""
_REUSE_M = 8000
_AREA_M = 60_000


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

    def cell(self, antenna: Antenna) -> Cell:
        longitude, latitude = self.place(antenna.x_m, antenna.y_m)
        return Cell(
            antenna.settings.pci,
            antenna.settings.site,
            float(longitude),
            float(latitude),
            antenna.height_m,
            (self.bearing_deg + antenna.heading_deg) % 360,
            antenna.downtilt_deg,
            antenna.beamwidth_deg,
            antenna.settings.arfcn,
            antenna.power_dbm,
        )


@dataclass(frozen=True)
class FaultyBlock:
    causes: tuple[str, ...]
    """One fault, or in a dirty drive perhaps two. The one that costs most by itself comes first."""
    start_s: float
    end_s: float


@dataclass(frozen=True)
class SimulatedDrive:
    scenario: Scenario
    faults: tuple[FaultyBlock, ...]
    sparse: bool = False
    """Whether its logger writes each group of columns on rows of its own."""


def simulate(
    seed: int, fault: str | None = None, changes: Sequence[Change] = (), dirty: bool = False
) -> Scenario:
    """One block with a fault from `FAULTS`, or none."""
    return drive([fault], seed, changes=changes, dirty=dirty).scenario


def long_drive(
    seed: int, minutes: int, faults: int, cells: int = 0, region: Region = TOWN, dirty: bool = False
) -> SimulatedDrive:
    """Each kind of fault in turn, on blocks chosen at random."""
    rng = np.random.default_rng(seed)
    plan: list[str | None] = [None] * max(round(60 * minutes / BLOCK_S), faults, 1)
    for count, block in enumerate(rng.choice(len(plan), faults, replace=False)):
        plan[block] = list(FAULTS)[(seed % _FIRST_FAULTS + count) % len(FAULTS)]
    return drive(plan, seed, cells, region=region, dirty=dirty)


def drive(
    plan: Sequence[str | None],
    seed: int,
    cells: int = 0,
    changes: Sequence[Change] = (),
    region: Region = TOWN,
    dirty: bool = False,
    repaired: Container[int] = (),
) -> SimulatedDrive:
    """A block for each entry of the plan. The cell table is filled up to `cells` off the road.

    A `dirty` drive has a healthy block more at each end, in which its download starts and stops.
    With `changes` to settings, or the numbers of `repaired` blocks, it is the same road again.
    """
    rng = np.random.default_rng([seed, *(plan[0] or "").encode()])
    road = Road(rng.uniform(-170, 170), rng.uniform(-60, 60), int(rng.integers(360)))
    start_s = float(_FIRST_START_S + rng.integers(365 * 86_400))
    dirt, target_mbps = None, TARGET_MBPS * region.bandwidth
    if dirty:
        dirt = random_dirt(region, "handover_interruption" in plan, rng)
        plan, region = [None, *plan, None], dirt.region
        target_mbps = round(TARGET_MBPS * dirt.spectrum + dirt.anchor_mbps / 2)
    antennas: list[Antenna] = []
    blocks, parts, faults, events = [], [], [], []
    for planted in planted_blocks(plan, region, target_mbps, dirt, rng, repaired):
        blocks.append(block := planted.block)
        antennas += (own := adjusted(block.antennas, changes, road.bearing_deg))
        part = measure(block, own, np.random.default_rng(planted.draw))
        part["longitude"], part["latitude"] = road.place(block.road_m, 0)
        part["time_s"] = time_s = start_s + np.arange(block.prb.size, dtype=np.float64)
        parts.append(part)
        events += _events(block, time_s)
        if planted.faults:
            faults.append(FaultyBlock(planted.faults, start_s, float(time_s[-1])))
        start_s += time_s.size
    columns = _joined(parts)
    if dirt:
        columns = _as_recorded(columns, blocks, dirt, rng)
    log = as_log(columns.pop("time_s"), columns)
    handovers_s = log.changes_s(columns["pci"]).tolist()
    events += [Event(time_s, "handover", "Handover Success") for time_s in handovers_s]
    table = [*antennas, *_bystanders(antennas, cells - len(antennas), rng)]
    left_out = dirt.left_out if dirt else frozenset()
    scenario = Scenario(
        log,
        () if "cells" in left_out else tuple(map(road.cell, table)),
        target_mbps,
        () if "settings" in left_out else tuple(antenna.settings for antenna in antennas),
        None if "events" in left_out else tuple(sorted(events)),
    )
    return SimulatedDrive(scenario, tuple(faults), sparse=dirt is not None and dirt.sparse)


def _joined(parts: Sequence[Columns]) -> Columns:
    """The columns of the blocks, of which only some may have secondary carriers."""

    def column(part: Columns, name: str) -> Floats:
        if name in part:
            return part[name]
        rate = part["throughput_mbps"]
        return rate if name == "carrier_mbps" else np.full(rate.size, np.nan)

    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([column(part, name) for part in parts]) for name in names}


def _as_recorded(
    columns: Columns, blocks: Sequence[Block], dirt: Dirt, rng: np.random.Generator
) -> Columns:
    if dirt.anchor_layers:
        pause_s = np.concatenate([block.anchor_pause_s for block in blocks])
        columns = columns | {"lte_pci": anchor_pcis(pause_s, rng)}
    return logged(downloaded(columns, rng), dirt)


def _events(block: Block, time_s: Floats) -> list[Event]:
    lost, handed = time_s[block.disconnected][:1], time_s[block.anchor_pause_s > 0]
    return [
        *(Event(float(at), "loss", "Radio Link Failure") for at in lost),
        *(Event(float(at), "handover", "LTE Handover Success") for at in handed),
    ]


def _bystanders(
    antennas: Sequence[Antenna], count: int, rng: np.random.Generator
) -> Iterator[Antenna]:
    """Cells that the phone never hears. They reuse PCIs, at a distance as a plan would."""
    along_m = np.array([antenna.x_m for antenna in antennas])
    pcis = np.array([antenna.settings.pci for antenna in antennas])
    made = 0
    while made < count:
        x_m, y_m = rng.uniform(-_AREA_M / 2, _AREA_M / 2, 2) + np.array([along_m.mean(), 0])
        pci = int(rng.integers(1008))
        if np.all(np.hypot(along_m[pcis == pci] - x_m, y_m) > _REUSE_M):
            made += 1
            settings = replace(
                antennas[0].settings, pci=pci, site=str(100_000 + made), arfcn=WIDE_ARFCN
            )
            yield Antenna(x_m, y_m, 25, int(rng.integers(360)), 6, 6, settings)
