"""Builds a case from a seed: a sound network, two roads, and one fault that costs time."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
from pydantic import TypeAdapter

from benchmarks.ns3 import tables
from benchmarks.ns3.budget import estimate
from benchmarks.ns3.channel import ATTACH_S, STEPS_PER_SECOND, Road
from benchmarks.ns3.faults import Fault, random_decoy, random_fault
from benchmarks.ns3.network import Change, Network, random_network
from benchmarks.ns3.simulator import DriveError, Sample, Simulator

TARGET_MBPS = 2.5
LEAST_LOST_S = 4
# The link budget is rough, so a candidate must clear the target by this much either way.
SCREEN_MARGIN_MBPS = 0.3
DECOYS = 4
TRIES = 20
NEAREST_MAST_M = 120


@dataclass(frozen=True)
class Case:
    seed: int
    fault: Fault
    injected: tuple[Change, ...]
    decoys: tuple[Change, ...]
    road: Road
    second_road: Road
    sound: Network  # With the decoys.

    @property
    def faulty(self) -> Network:
        return self.sound.changed(self.injected)

    @property
    def repair(self) -> list[Change]:
        """The changes that undo the fault exactly."""
        return [
            Change(change.pci, "add_neighbor", change.value)
            if change.setting == "remove_neighbor"
            else Change(
                change.pci, change.setting, getattr(self.sound.cell(change.pci), change.setting)
            )
            for change in self.injected
        ]


CASE_JSON = TypeAdapter(Case)


def seed_fault(seed: int) -> Fault:
    """Consecutive seeds take the faults in turn."""
    return list(Fault)[seed % len(Fault)]


def case_name(seed: int) -> str:
    return f"{seed}-{seed_fault(seed)}"


def lost_seconds(samples: Sequence[Sample]) -> int:
    return sum(round(sample.mbps, tables.MBPS_DECIMALS) < TARGET_MBPS for sample in samples)


def build_case(seed: int, simulator: Simulator) -> Case:
    """The seed's first candidate that loses time in ns-3 with the fault, and none without it."""
    return next(case for case in candidates(seed) if is_confirmed(case, simulator))


def is_confirmed(case: Case, simulator: Simulator) -> bool:
    try:
        if lost_seconds(simulator.drive(case.sound, case.road)) > 0:
            return False
        if lost_seconds(simulator.drive(case.faulty, case.road)) < LEAST_LOST_S:
            return False
        # The case needs these two as well, so ns-3 must get through them.
        simulator.drive(case.faulty, case.second_road)
        simulator.drive(case.sound, case.road, run=2)
    except DriveError as error:
        print(f"Seed {case.seed}: a candidate is left out. {error}", file=sys.stderr)
        return False
    return True


def candidates(seed: int) -> Iterator[Case]:
    """Cases that pass the link budget."""
    for attempt in count():
        if case := candidate(seed, Random(f"{seed}-{attempt}")):
            yield case


def candidate(seed: int, rng: Random) -> Case | None:
    fault = seed_fault(seed)
    network = random_network(rng)
    road = clean_road(network, rng, heading_deg=rng.uniform(0, 360))
    if road is None:
        return None
    serving_pcis = estimate(network, road).serving_pci.tolist()
    faults = (random_fault(fault, network, serving_pcis, rng) for _ in range(TRIES))
    injected = next((each for each in faults if does_harm(fault, each, network, road)), None)
    if injected is None:
        return None

    decoys = harmless_decoys(network, road, {change.pci for change in injected}, rng)
    sound = network.changed(decoys)
    if len(decoys) < DECOYS or not does_harm(fault, injected, sound, road):
        return None
    second_road = clean_road(sound, rng, heading_deg=road.heading_deg + rng.uniform(50, 130))
    if second_road is None:
        return None
    return Case(seed, fault, tuple(injected), tuple(decoys), road, second_road, sound)


def clean_road(network: Network, rng: Random, heading_deg: float) -> Road | None:
    """A road among the sites, with no drop, that more than one site serves."""
    reach_m = max(math.hypot(cell.east_m, cell.north_m) for cell in network.cells)
    for _ in range(TRIES):
        road = Road(
            east_m=round(rng.uniform(-reach_m, reach_m)),
            north_m=round(rng.uniform(-reach_m, reach_m)),
            heading_deg=round(heading_deg % 360),
            speed_kmh=rng.randint(50, 100),
        )
        if min(road.distance_m(cell).min() for cell in network.cells) < NEAREST_MAST_M:
            continue
        sites = {network.cell(pci).site for pci in set(estimate(network, road).serving_pci)}
        if len(sites) > 1 and is_clean(network, road):
            return road
    return None


def is_clean(network: Network, road: Road) -> bool:
    return bool(estimate(network, road).mbps.min() >= TARGET_MBPS + SCREEN_MARGIN_MBPS)


def does_harm(fault: Fault, injected: list[Change], network: Network, road: Road) -> bool:
    """An overshooting cell must do its harm where another site is nearer."""
    is_lost = estimate(network.changed(injected), road).mbps < TARGET_MBPS - SCREEN_MARGIN_MBPS
    if fault is Fault.OVERSHOOTING:
        nearest_m = np.min([road.distance_m(cell) for cell in network.cells], axis=0)
        is_far = road.distance_m(network.cell(injected[0].pci)) > nearest_m
        is_lost &= is_far[::STEPS_PER_SECOND][ATTACH_S:]
    return bool(is_lost.sum() >= LEAST_LOST_S)


def harmless_decoys(
    network: Network, road: Road, faulty_pcis: set[int], rng: Random
) -> list[Change]:
    """Odd settings that leave the road clean, each on its own cell."""
    decoys: list[Change] = []
    for _ in range(TRIES):
        decoy = random_decoy(network, rng)
        is_taken = decoy.pci in faulty_pcis or any(decoy.pci == other.pci for other in decoys)
        if not is_taken and is_clean(network.changed([*decoys, decoy]), road):
            decoys.append(decoy)
        if len(decoys) == DECOYS:
            break
    return decoys


def write_case(case: Case, folder: Path, simulator: Simulator) -> None:
    """The faulty network's three tables, and under sound/ the same with a repeated drive."""
    for network, place in ((case.faulty, folder), (case.sound, folder / "sound")):
        place.mkdir(parents=True, exist_ok=True)
        tables.write_cells(place / "cells.csv", network)
        tables.write_config(place / "config.csv", network)
        tables.write_log(place / "log.csv", network, case.road, simulator.drive(network, case.road))
    repeat = simulator.drive(case.sound, case.road, run=2)
    tables.write_log(folder / "sound" / "repeat.csv", case.sound, case.road, repeat)
    # Last, as it marks the case complete.
    (folder / "case.json").write_bytes(CASE_JSON.dump_json(case, indent=1))


def read_case(folder: Path) -> Case:
    return CASE_JSON.validate_json((folder / "case.json").read_bytes())
