"""Builds a case from a seed: a sound network, two roads, and one fault that costs time."""

import copy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from pydantic import TypeAdapter

from benchmarks.ns3 import tables
from benchmarks.ns3.budget import estimate
from benchmarks.ns3.channel import ATTACH_S, STEPS_PER_SECOND, Road
from benchmarks.ns3.faults import SETTING_FAULTS, Fault, random_fault, random_incident
from benchmarks.ns3.network import Change, Network
from benchmarks.ns3.scenes import SCREEN_MARGIN_MBPS, TRIES, Scene, scenes
from benchmarks.ns3.simulator import DriveError, Simulator

LEAST_LOST_S = 4


@dataclass(frozen=True)
class Case:
    seed: int
    fault: Fault
    injected: tuple[Change, ...]
    scene: Scene
    road: Road  # The scene's road, with the incident if that is the fault.

    @property
    def name(self) -> str:
        return f"{self.seed}-{self.fault}"

    @property
    def sound(self) -> Network:
        return self.scene.network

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


def build_case(seed: int, fault: Fault, simulator: Simulator) -> Case:
    """The first candidate that loses time in ns-3 with the fault, and none without it."""
    return next(case for case in candidates(seed, fault) if is_confirmed(case, simulator))


def is_confirmed(case: Case, simulator: Simulator) -> bool:
    def lost_s(network: Network, road: Road) -> int:
        return tables.lost_seconds(simulator.drive(network, road), case.scene.target_mbps)

    try:
        is_harmful = case.fault is Fault.NONE or lost_s(case.faulty, case.road) >= LEAST_LOST_S
        return is_harmful and lost_s(case.sound, case.scene.road) == 0
    except DriveError as error:
        print(f"{case.name}: a candidate is left out. {error}", file=sys.stderr)
        return False


def candidates(seed: int, fault: Fault) -> Iterator[Case]:
    """Cases that pass the link budget, at most one for each of the seed's scenes."""
    rng = Random(f"{seed}-{fault}")
    for scene in scenes(seed):
        tried = (random_case(seed, fault, scene, rng) for _ in range(TRIES))
        if case := next((case for case in tried if is_likely(case)), None):
            yield case


def random_case(seed: int, fault: Fault, scene: Scene, rng: Random) -> Case:
    drive = estimate(scene.network, scene.road)
    if fault in SETTING_FAULTS:
        injected = random_fault(fault, scene.network, drive.serving_pci.tolist(), rng)
        return Case(seed, fault, tuple(injected), scene, scene.road)
    incident = random_incident(fault, drive, scene.target_mbps, rng)
    return Case(seed, fault, (), scene, copy.replace(scene.road, incident=incident))


def is_likely(case: Case) -> bool:
    """Whether the link budget expects a drop from this fault, and from no decoy made worse."""
    if case.fault is Fault.NONE:
        return True
    odd = {(decoy.pci, decoy.setting) for decoy in case.scene.decoys}
    if any((change.pci, change.setting) in odd for change in case.injected):
        return False
    # Ping-pong seldom costs much, so any that may cross the target is worth a drive.
    margin_mbps = 0 if case.fault is Fault.PING_PONG else SCREEN_MARGIN_MBPS
    is_lost = estimate(case.faulty, case.road).mbps < case.scene.target_mbps - margin_mbps
    if case.fault is Fault.OVERSHOOTING:
        # The cell must do its harm where another site is nearer.
        nearest_m = np.min([case.road.distance_m(cell) for cell in case.sound.cells], axis=0)
        is_far = case.road.distance_m(case.sound.cell(case.injected[0].pci)) > nearest_m
        is_lost &= is_far[::STEPS_PER_SECOND][ATTACH_S:]
    return bool(is_lost.sum() >= LEAST_LOST_S)


def write_case(case: Case, folder: Path, simulator: Simulator) -> None:
    """The faulty network's three tables, and under sound/ those of the sound one."""
    tables.write_drive(folder, case.faulty, case.road, simulator)
    tables.write_drive(folder / "sound", case.sound, case.scene.road, simulator)
    # Last, as it marks the case complete.
    (folder / "case.json").write_bytes(CASE_JSON.dump_json(case, indent=1))


def read_cases(folder: Path) -> list[Case]:
    """The complete cases in a folder. Each lies in a subfolder of its name."""
    return [
        CASE_JSON.validate_json(path.read_bytes()) for path in sorted(folder.glob("*/case.json"))
    ]
