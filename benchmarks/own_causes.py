"""Made-up causes, planted among the simulator's faults, for mining to find.

Each changes the columns of a healthy stretch. None has a counterpart in the catalogue.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cellsleuth.diagnosis.profiles.learn import Labelled
from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.log import FIELDS, Floats
from cellsleuth.simulate.drives import SimulatedDrive, drive

PERIOD_S = 23
BAND_ARFCN = 520_110
CAP_MBPS = 250

_CLEAR_S = 8
"""Between a planted drop and any other."""

type Columns = dict[str, Floats]


def bad_band(log: Columns, rows: slice, rng: Generator) -> None:
    # The phone comes to the band some seconds before the rate falls.
    log["arfcn"][rows.start - rng.integers(7) : rows.stop] = BAND_ARFCN


def passive_intermodulation(log: Columns, rows: slice, rng: Generator) -> None:
    log["bler_percent"][rows] = rng.uniform(30, 45) + rng.normal(0, 3, rows.stop - rows.start)


def anchor_stall(log: Columns, rows: slice, rng: Generator) -> None:
    log["anchor_pci"][rows.start - rng.integers(2, 5) :] = rng.integers(504)


def beam_flip(log: Columns, rows: slice, rng: Generator) -> None:
    log["rsrp_dbm"][rows.start - rng.integers(2, 4)] += rng.uniform(14, 20)


def backhaul_cap(log: Columns, rows: slice, rng: Generator) -> None:
    log["throughput_mbps"][rows] = CAP_MBPS * rng.normal(1, 0.008, rows.stop - rows.start)


def polling_job(log: Columns, rows: slice, rng: Generator) -> None:
    """Nothing marks it but its period."""


KINDS: tuple[Sequence[Callable[[Columns, slice, Generator], None]], ...] = (
    (bad_band, passive_intermodulation),
    (anchor_stall, beam_flip),
    (backhaul_cap, polling_job),
)
"""Of one sample, of neighbouring samples, and of the whole log."""
MADE_UP = {plant.__name__: plant for kind in KINDS for plant in kind}


def planted(name: str, faults: Sequence[str], seed: int, dirty: bool = False) -> list[Labelled]:
    """One drive's drops: one of each fault, and some of the made-up cause between them."""
    simulated = drive([each for fault in faults for each in (None, fault)], seed, dirty=dirty)
    scenario, rng = simulated.scenario, np.random.default_rng(seed)
    log = {field: getattr(scenario.log, field).copy() for field in FIELDS}
    if np.isnan(log["anchor_pci"]).all():
        log["anchor_pci"][:] = rng.integers(504)
    labels = {}
    for rows in _stretches(simulated, name == "polling_job", rng):
        share = rng.uniform(0.2, 0.7) + rng.uniform(-0.12, 0.12, rows.stop - rows.start)
        log["throughput_mbps"][rows] = share * scenario.threshold_mbps
        MADE_UP[name](log, rows, rng)
        labels[rows.start] = name
    scenario = replace(scenario, log=replace(scenario.log, **log))
    drops = find_drops(scenario)
    for block in simulated.faults:
        inside = [d for d in drops if block.start_s <= log["time_s"][d.rows[0]] <= block.end_s]
        if ordinary := [drop for drop in inside if labels.get(drop.rows[0]) != name]:
            labels[max(ordinary, key=lambda drop: drop.seconds).rows[0]] = block.causes[0]
    return [Labelled(scenario, d, labels[d.rows[0]]) for d in drops if d.rows[0] in labels]


def _stretches(simulated: SimulatedDrive, is_periodic: bool, rng: Generator) -> Iterator[slice]:
    scenario = simulated.scenario
    good = scenario.log.throughput_mbps >= scenario.threshold_mbps
    start, clear = int(rng.integers(10, 20)), 3 if is_periodic else _CLEAR_S
    while start < good.size - 20:
        stop = start + int(rng.integers(4, 9))
        if is_free := good[start - clear : stop + clear].all():
            yield slice(start, stop)
        start += PERIOD_S if is_periodic else int(rng.integers(25, 90)) if is_free else 1
