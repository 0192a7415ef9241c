"""Turns a seed and a list of faults into a drive: a log at 1 Hz, its cells and its events."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M
from cellsleuth.drive.log import Floats, Log
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Event, Scenario
from cellsleuth.radio.changes import Change
from cellsleuth.readers.carriers import Columns
from cellsleuth.readers.samples import as_log
from cellsleuth.simulate.block import CELLS, TOWN, WIDE_ARFCN, Antenna, Block, Region, healthy_block
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.phone import adjusted, measure

TARGET_MBPS = 600.0
BLOCK_S = 28
"""The mean time that a block takes."""

_FIRST_START_S = 1_767_225_600  # 2026-01-01
_FIRST_FAULTS = 19
"""A long drive starts with one of C1 to C19, so a new cause changes only drives that reach it."""
_REUSE_BLOCKS = 50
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
        )


@dataclass(frozen=True)
class Drive:
    scenario: Scenario
    faults: tuple[tuple[str, float, float], ...]
    """Each injected fault, with the first and last second of its block."""


def simulate(seed: int, fault: str | None = None, changes: Sequence[Change] = ()) -> Scenario:
    """One block with a fault from `FAULTS`, or none."""
    return drive([fault], seed, changes=changes).scenario


def long_drive(
    seed: int, minutes: int, faults: int, cells: int = 0, region: Region = TOWN
) -> Drive:
    """Each kind of fault in turn, on blocks chosen at random."""
    rng = np.random.default_rng(seed)
    plan: list[str | None] = [None] * max(round(60 * minutes / BLOCK_S), faults, 1)
    for count, block in enumerate(rng.choice(len(plan), faults, replace=False)):
        plan[block] = list(FAULTS)[(seed % _FIRST_FAULTS + count) % len(FAULTS)]
    return drive(plan, seed, cells, region=region)


def drive(
    plan: Sequence[str | None],
    seed: int,
    cells: int = 0,
    changes: Sequence[Change] = (),
    region: Region = TOWN,
) -> Drive:
    """A block for each entry of the plan. The cell table is filled up to `cells` off the road."""
    rng = np.random.default_rng([seed, *(plan[0] or "").encode()])
    road = Road(rng.uniform(-170, 170), rng.uniform(-60, 60), int(rng.integers(360)))
    start_s = float(_FIRST_START_S + rng.integers(365 * 86_400))
    antennas: list[Antenna] = []
    parts, faults, events = [], [], []
    for fault, (block, draw) in zip(plan, _blocks(plan, region, rng), strict=True):
        antennas += (own := adjusted(block.antennas, changes))
        part = measure(block, own, np.random.default_rng(draw))
        part["longitude"], part["latitude"] = road.place(block.road_m, 0)
        part["time_s"] = time_s = start_s + np.arange(block.prb.size, dtype=np.float64)
        parts.append(part)
        events += _events(block, time_s)
        faults += [(fault, start_s, float(time_s[-1]))] if fault else []
        start_s += time_s.size
    log = _joined(parts)
    events += [Event(float(time_s), "handover", "Handover Success") for time_s in log.handovers_s]
    table = [*antennas, *_bystanders(antennas, cells - len(antennas), rng)]
    settings = tuple(antenna.settings for antenna in antennas)
    scenario = Scenario(
        log,
        tuple(map(road.cell, table)),
        TARGET_MBPS * region.bandwidth,
        settings,
        tuple(sorted(events)),
    )
    return Drive(scenario, tuple(faults))


def _joined(parts: Sequence[Columns]) -> Log:
    """One log of the blocks, of which only some may have secondary carriers."""

    def column(part: Columns, name: str) -> Floats:
        if name in part:
            return part[name]
        rate = part["throughput_mbps"]
        return rate if name == "carrier_mbps" else np.full(rate.size, np.nan)

    names = dict.fromkeys(name for part in parts for name in part)
    columns = {name: np.concatenate([column(part, name) for part in parts]) for name in names}
    return as_log(columns.pop("time_s"), columns)


def _blocks(
    plan: Sequence[str | None], region: Region, rng: np.random.Generator
) -> Iterator[tuple[Block, int]]:
    """Each block is drawn until it is free of drops when healthy and has one with its fault, so
    the fault is the cause of the drop. No check takes part in that choice."""
    start_m, taken = 0.0, list[int]()
    for index, fault in enumerate(plan):
        while True:
            multiples = 30 * rng.integers(33, size=len(CELLS))
            pcis = (multiples + rng.choice(30, len(CELLS), replace=False)).tolist()
            block = healthy_block(index, start_m, pcis, region, rng)
            draw = int(rng.integers(2**63))
            if set(taken[-_REUSE_BLOCKS * len(CELLS) :]).intersection(pcis) or _low(block, draw):
                continue
            if fault is None:
                break
            FAULTS[fault](block, rng)
            if _low(block, draw) >= (1 if block.anchor_pause_s.any() else 3):
                break
        yield block, draw
        start_m = float(block.road_m[-1])
        taken += [antenna.settings.pci for antenna in block.antennas]


def _low(block: Block, draw: int) -> int:
    rates = measure(block, block.antennas, np.random.default_rng(draw))["throughput_mbps"]
    return int(np.count_nonzero(rates < TARGET_MBPS * block.region.bandwidth))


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
