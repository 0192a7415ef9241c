"""Drives a road in ns-3. The program and every drive are kept on disk, named by their inputs."""

import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from benchmarks.ns3.channel import ATTACH_S, STEP_MS, TIMES_S, Road, loads, losses_db
from benchmarks.ns3.network import Network

SOURCE = Path(__file__).with_name("drive.cc")
MODULES = (
    "lte",
    "spectrum",
    "propagation",
    "mobility",
    "applications",
    "internet",
    "network",
    "core",
)


class DriveError(Exception):
    """ns-3 stopped before the end of the road."""


class Sample(BaseModel):
    """One second, as drive.cc prints it. Cells are indexed as in the network."""

    serving: int | None
    rsrp_dbm: list[float | None]
    rsrq_db: float | None
    sinr_db: float | None
    mbps: float
    grants: int
    prbs: float | None
    mcs: float | None
    bler: float | None
    events: list[str]


@dataclass(frozen=True)
class Simulator:
    cache: Path

    def drive(self, network: Network, road: Road, run: int = 1) -> list[Sample]:
        """Another `run` has other fading, load and block errors, on the same terrain."""
        given = program_input(network, road, run)
        result = self.cache / f"{digest(SOURCE.read_text() + given)}.jsonl"
        if not result.exists():
            done = subprocess.run([self.program()], input=given, capture_output=True, text=True)
            if done.returncode:
                raise DriveError(f"ns-3 ended with status {done.returncode}: {done.stderr.strip()}")
            partial = result.with_suffix(".partial")
            partial.write_text(done.stdout)
            partial.replace(result)
        lines = result.read_text().splitlines()
        return [Sample.model_validate_json(line) for line in lines[ATTACH_S:]]

    def program(self) -> Path:
        program = self.cache.resolve() / f"drive-{digest(SOURCE.read_text())}"
        if not program.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            partial = program.with_suffix(".partial")
            libraries = [f"-lns3-{module}" for module in MODULES]
            subprocess.run(
                ["g++", "-std=c++17", "-O1", SOURCE, "-o", partial, *libraries], check=True
            )
            partial.replace(program)
        return program


def program_input(network: Network, road: Road, run: int) -> str:
    incident = road.incident
    crowded = (
        network.cells.index(network.cell(incident.crowded_pci))
        if incident.crowded_pci is not None
        else 0
    )
    lines = [
        f"{run} {len(network.cells)} {len(TIMES_S)} {STEP_MS}",
        f"{incident.start_s} {incident.end_s} {incident.source_mbps:g} {crowded} {incident.crowd}",
    ]
    for cell in network.cells:
        a3 = f"{cell.a3_offset_db:g} {cell.a3_hysteresis_db:g} {round(cell.time_to_trigger_ms)}"
        listed = " ".join(str(int(other.pci in cell.neighbors)) for other in network.cells)
        lines.append(f"{cell.power_dbm:g} {a3} {listed}")
    for step in np.dstack([losses_db(network, road, run), loads(network, run)]):
        lines.append(" ".join(f"{value:.2f}" for value in step.flat))
    return "\n".join(lines)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
