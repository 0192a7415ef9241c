"""Logs from before and after, with a known outcome, to score `cellsleuth compare`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from benchmarks.ns3.cases import Case
from benchmarks.ns3.faults import Fault
from benchmarks.ns3.simulator import Simulator
from benchmarks.ns3.tables import lost_seconds, write_drive

type PairKind = Literal["mended", "still_faulty", "sound_twice"]


class Pair(BaseModel):
    """Two logs of one road. Each has its cells.csv and config.csv beside it."""

    case: str
    kind: PairKind
    target_mbps: float
    before: Path
    after: Path
    before_s: int
    after_s: int


def drive_pairs(case: Case, folder: Path, simulator: Simulator) -> Iterator[Pair]:
    """The later drive is another random run: other fading, load and block errors."""
    faulty = (case.faulty, case.road, folder)
    sound = (case.sound, case.scene.road, folder / "sound")
    kinds: tuple[PairKind, ...] = ("mended", "still_faulty", "sound_twice")
    for kind, before, after in zip(
        kinds, (faulty, faulty, sound), (sound, faulty, sound), strict=True
    ):
        if case.fault is Fault.NONE and kind != "sound_twice":
            continue
        network, road, first = before
        first_drive = simulator.drive(network, road)
        network, road, place = after
        repeat = write_drive(place / "repeat", network, road, simulator, run=2)
        yield Pair(
            case=case.name,
            kind=kind,
            target_mbps=case.scene.target_mbps,
            before=first / "log.csv",
            after=place / "repeat" / "log.csv",
            before_s=lost_seconds(first_drive, case.scene.target_mbps),
            after_s=lost_seconds(repeat, case.scene.target_mbps),
        )
