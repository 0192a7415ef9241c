"""The ways to answer a case: cellsleuth, a baseline that resets an outlier, and the true repair."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from statistics import median_low

from benchmarks.ns3.cases import Case
from benchmarks.ns3.faults import Fault
from benchmarks.ns3.network import Cell, Change, Network

A3_SETTINGS = ("a3_offset_db", "a3_hysteresis_db", "time_to_trigger_ms")

# How far a sound cell strays from its peers. The baseline measures oddness in these units.
USUAL_DOWNTILT_DEG = 1.5
USUAL_AZIMUTH_DEG = 15
USUAL_POWER_DB = 2
USUAL_A3_OFFSET_DB = 1.5
USUAL_TIME_TO_TRIGGER_MS = 500
ONE_WAY_RELATION_ODDNESS = 3


@dataclass(frozen=True)
class Answer:
    cause: str | None
    changes: tuple[Change, ...]
    predicted_s: float | None = None  # The seconds lost after the changes.


def cellsleuth_answer(folder: Path, target_mbps: float) -> Answer:
    """The cause with the most seconds, and the plan, from the three tables alone."""
    command = [sys.executable, "-m", "cellsleuth", "diagnose", str(folder / "log.csv")]
    command += ["--cells", str(folder / "cells.csv"), "--config", str(folder / "config.csv")]
    command += ["--threshold", str(target_mbps), "--mode", "rules", "--json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    seconds = Counter[str]()
    for drop in report["drops"]:
        seconds[drop["cause"]] += drop["seconds"]
    plan = report.get("plan") or {"changes": [], "seconds_after": None}
    return Answer(
        cause=max(seconds, key=seconds.__getitem__, default=None),
        changes=tuple(
            Change(each["pci"], each["setting"], each["value"]) for each in plan["changes"]
        ),
        predicted_s=plan["seconds_after"],
    )


def true_answer(case: Case) -> Answer:
    return Answer(case.fault.causes[0], tuple(case.repair))


def baseline_answer(network: Network) -> Answer:
    """Resets the most outlying setting of the tables. It never sees the log."""
    _, fault, changes = max(resets(network), key=lambda reset: reset[0])
    return Answer(fault.causes[0], tuple(changes))


def resets(network: Network) -> Iterator[tuple[float, Fault, list[Change]]]:
    """For every setting: how odd it is, the fault that it suggests, and its reset."""
    usual = {
        setting: median_low(getattr(cell, setting) for cell in network.cells)
        for setting in ("downtilt_deg", "power_dbm", *A3_SETTINGS)
    }
    rules = (
        (("downtilt_deg",), USUAL_DOWNTILT_DEG, Fault.OVERSHOOTING, Fault.EXCESSIVE_DOWNTILT),
        (("power_dbm",), USUAL_POWER_DB, Fault.LOW_POWER, Fault.OVERSHOOTING),
        (A3_SETTINGS, USUAL_A3_OFFSET_DB, Fault.PING_PONG, Fault.LATE_HANDOVER),
        (("time_to_trigger_ms",), USUAL_TIME_TO_TRIGGER_MS, Fault.PING_PONG, Fault.LATE_HANDOVER),
    )
    for cell in network.cells:
        for settings, spread, if_low, if_high in rules:
            excess = getattr(cell, settings[0]) - usual[settings[0]]
            changes = [Change(cell.pci, setting, usual[setting]) for setting in settings]
            yield abs(excess) / spread, if_high if excess > 0 else if_low, changes

        for other in network.cells:
            if cell.pci in other.neighbors and other.pci not in cell.neighbors:
                change = Change(cell.pci, "add_neighbor", other.pci)
                yield ONE_WAY_RELATION_ODDNESS, Fault.MISSING_NEIGHBOR, [change]

    for _, sectors in groupby(network.cells, key=attrgetter("site")):
        cell, azimuth_deg = stray_sector(list(sectors))
        oddness = abs(turn_deg(cell.azimuth_deg, azimuth_deg)) / USUAL_AZIMUTH_DEG
        yield oddness, Fault.WRONG_AZIMUTH, [Change(cell.pci, "azimuth_deg", azimuth_deg)]


def stray_sector(sectors: list[Cell]) -> tuple[Cell, float]:
    """Trusts the two sectors nearest to 120 degrees apart, and faces the third away from them."""
    candidates = []
    for cell in sectors:
        first, second = (other.azimuth_deg for other in sectors if other is not cell)
        gap_deg = turn_deg(first, second)
        candidates.append((abs(abs(gap_deg) - 120), cell, round(first + gap_deg / 2 + 180) % 360))
    _, cell, azimuth_deg = min(candidates, key=lambda candidate: candidate[0])
    return cell, azimuth_deg


def turn_deg(start_deg: float, end_deg: float) -> float:
    return (end_deg - start_deg + 180) % 360 - 180
