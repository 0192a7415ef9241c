"""What is usual among the cells around a cell, and the resets that would bring it back to that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import floor, isnan, log2
from typing import Literal, get_args

import numpy as np

from cellsleuth.drive.network import SAME_MAST_M, Cell, Settings
from cellsleuth.radio.antenna import Sight
from cellsleuth.radio.changes import A3_SETTINGS, Adjustment, Change, changed_cell
from cellsleuth.radio.geometry import depression_deg, turn_deg

type Fault = Literal[
    "excessive_downtilt",
    "wrong_azimuth",
    "low_power",
    "overshooting",
    "missing_neighbor",
    "handover_threshold_high",
    "handover_threshold_low",
]
FAULTS: frozenset[str] = frozenset(get_args(Fault.__value__))
"""The causes that the twin can undo."""

_FEWEST_PEERS = 2
# A setting is odd when it lies this far from its peers'.
_ODD_TILT_DEG, _ODD_POWER_DB, _ODD_AZIMUTH_DEG, _ODD_MARGIN_DB, _ODD_WAIT_OCTAVES = 3, 3, 30, 2, 1.5
_FAR_SPACINGS, _OUT_OF_ORDER = 2, 5
_SOUND_MARGINS_DB, _LONGEST_SOUND_WAIT_MS = (1, 6), 1280
_COMMON_PRACTICE = Settings(0, a3_offset_db=3, a3_hysteresis_db=1, time_to_trigger_ms=320)
# No plan moves a setting further than this.
MAX_TILT_STEP_DEG, MAX_POWER_STEP_DB = 15, 20
_TILT_LEEWAY_DEG, _TURN_STEP_DEG, _SECTOR_DEG = 2, 10, 120


@dataclass(frozen=True)
class PlanStep:
    """One setting of one cell: what it is, what its peers have, and what it is to be."""

    cell: Cell
    setting: str
    old: float | None
    usual: float | None
    """None for a neighbour that is added, and for a tilt that geometry sets."""
    new: float

    @property
    def change(self) -> Change:
        return Change(self.cell.pci, self.setting, self.new)

    @property
    def adjustment(self) -> Adjustment:
        return Adjustment(self.change, self.cell)


@dataclass(frozen=True)
class Reset:
    """The steps that would undo one suspected fault."""

    fault: Fault
    steps: tuple[PlanStep, ...]
    oddness: float
    """How far the cell is from its peers, where 1 is just odd."""
    departure: float = 0
    """On the same scale, how far it would still be afterwards."""

    @property
    def adjustments(self) -> tuple[Adjustment, ...]:
        return tuple(step.adjustment for step in self.steps)


def usual(peers: Sequence[Cell] | Sequence[Settings], setting: str, percentile: int = 50) -> float:
    """A value that some peer really has, and so one that the equipment takes."""
    values = sorted(value for peer in peers if not isnan(value := getattr(peer, setting)))
    if len(values) < _FEWEST_PEERS:
        return np.nan
    return float(values[round((len(values) - 1) * percentile / 100)])


def raised_beams(cell: Cell, peers: Sequence[Cell]) -> Iterator[Reset]:
    tilt = usual(peers, "downtilt_deg")
    if (oddness := (cell.downtilt_deg - tilt) / _ODD_TILT_DEG) >= 1:
        for new in (tilt, tilt - _TILT_LEEWAY_DEG, tilt + _TILT_LEEWAY_DEG):
            new = max(new, cell.downtilt_deg - MAX_TILT_STEP_DEG, min(tilt, 0))
            step = PlanStep(cell, "downtilt_deg", cell.downtilt_deg, tilt, new)
            yield Reset("excessive_downtilt", (step,), oddness, abs(new - tilt) / _ODD_TILT_DEG)


def aimed_further(cell: Cell, distance_m: float) -> Iterator[Reset]:
    """For a cell that serves this far away, well above its beam, though its peers tilt as much."""
    far_deg = float(depression_deg(cell.height_m, distance_m))
    above_deg = cell.downtilt_deg - cell.vertical_beamwidth_deg / 2 - far_deg
    if above_deg >= _ODD_TILT_DEG:
        new = max(
            floor(far_deg + cell.vertical_beamwidth_deg / 4), cell.downtilt_deg - MAX_TILT_STEP_DEG
        )
        yield Reset(
            "excessive_downtilt", (PlanStep(cell, "downtilt_deg", cell.downtilt_deg, None, new),), 1
        )


def raised_powers(cell: Cell, peers: Sequence[Cell]) -> Iterator[Reset]:
    power = usual(peers, "power_dbm")
    if (oddness := (power - cell.power_dbm) / _ODD_POWER_DB) >= 1:
        for new in dict.fromkeys(usual(peers, "power_dbm", share) for share in (50, 75, 25)):
            new = min(new, cell.power_dbm + MAX_POWER_STEP_DB)
            step = PlanStep(cell, "power_dbm", cell.power_dbm, power, new)
            if new > cell.power_dbm:
                yield Reset("low_power", (step,), oddness, abs(new - power) / _ODD_POWER_DB)


def shortened_reaches(cell: Cell, peers: Sequence[Cell]) -> Iterator[Reset]:
    """For a cell that is tilted less than its peers, or is louder, or both."""
    tilt, power = usual(peers, "downtilt_deg"), usual(peers, "power_dbm")
    flat = float(np.fmax((tilt - cell.downtilt_deg) / _ODD_TILT_DEG, 0))
    loud = float(np.fmax((cell.power_dbm - power) / _ODD_POWER_DB, 0))
    if max(flat, loud) < 1:
        return
    tilts = [tilt, tilt + _TILT_LEEWAY_DEG] if flat else []
    for new_tilt, new_power in product([*tilts, None], [power, None] if loud else [None]):
        steps, departure = [], 0.0
        if new_tilt is None:
            departure += flat
        else:
            new_tilt = min(new_tilt, cell.downtilt_deg + MAX_TILT_STEP_DEG)
            steps.append(PlanStep(cell, "downtilt_deg", cell.downtilt_deg, tilt, new_tilt))
            departure += abs(new_tilt - tilt) / _ODD_TILT_DEG
        if new_power is None:
            departure += loud
        else:
            new_power = max(new_power, cell.power_dbm - MAX_POWER_STEP_DB)
            steps.append(PlanStep(cell, "power_dbm", cell.power_dbm, power, new_power))
        if steps:
            yield Reset("overshooting", tuple(steps), flat + loud, departure)


def reined_in(cell: Cell, peers: Sequence[Cell], distance_m: float) -> Iterator[Reset]:
    """For a cell that serves this far away, beyond the masts that should serve there."""
    here = np.array([cell.longitude]), np.array([cell.latitude])
    apart_m = Sight.of([cell, *peers], *here).distance_m
    spacing_m = apart_m[apart_m > SAME_MAST_M].min(initial=np.inf)
    # A place that is a beamwidth above the boresight gets 12 dB less.
    wanted = np.ceil(depression_deg(cell.height_m, distance_m) + cell.vertical_beamwidth_deg)
    new = min(float(wanted), cell.downtilt_deg + MAX_TILT_STEP_DEG)
    if distance_m > _FAR_SPACINGS * spacing_m and wanted > cell.downtilt_deg:
        step = PlanStep(cell, "downtilt_deg", cell.downtilt_deg, None, new)
        yield Reset("overshooting", (step,), distance_m / spacing_m / _FAR_SPACINGS)


def numbering(sectors: Sequence[Cell]) -> int:
    """1 if a mast's sectors run clockwise in the order of their PCIs, -1 if the other way, or 0."""
    azimuths = [sector.azimuth_deg for sector in sectors]
    turned_deg = sum((after - before) % 360 for before, after in pairwise([*azimuths, azimuths[0]]))
    circuits = 0 if isnan(turned_deg) else round(turned_deg / 360)
    return int(circuits == 1) - int(circuits == len(sectors) - 1)


def turns(cell: Cell, sectors: Sequence[Cell], usual_numbering: int) -> Iterator[Reset]:
    """Toward the middle of the widest gap between the mast's other sectors, or part of the way."""
    others = np.sort([sector.azimuth_deg % 360 for sector in sectors if sector is not cell])
    if not others.size or isnan(others.sum() + cell.azimuth_deg):
        return
    gaps = np.diff(others, append=others[0] + 360)
    start, gap = others[gaps.argmax()], gaps.max()
    middle = float(start + gap / 2) % 360
    # Two sectors need not face apart, so any bearing that is a sector's width away is usual.
    leeway = max(gap / 2 - _SECTOR_DEG, 0) if others.size == 1 else 0

    def off(azimuth: float) -> float:
        return max(abs(float(turn_deg(middle, azimuth))) - leeway, 0) / _ODD_AZIMUTH_DEG

    if (oddness := off(cell.azimuth_deg)) < 1:
        return
    turned = cell.azimuth_deg + np.arange(_TURN_STEP_DEG, 360, _TURN_STEP_DEG)
    for new in (turned % 360).tolist():
        if off(new) <= oddness - 2 / 3 and abs(turn_deg(middle, new)) < gap / 2 - _ODD_AZIMUTH_DEG:
            step = PlanStep(cell, "azimuth_deg", cell.azimuth_deg, round(middle), new)
            # Of two sectors that point one way, the stray one is that which is out of order.
            order = numbering([changed_cell(sector, step.change) for sector in sectors])
            disorder = _OUT_OF_ORDER * (order * usual_numbering < 0)
            yield Reset("wrong_azimuth", (step,), oddness, off(new) + disorder)


def usual_handovers(cell: Cell, own: Settings, peers: Sequence[Settings]) -> Iterator[Reset]:
    """For a cell that lets go of the phone later than its peers do, or sooner."""
    # Where a whole area is set wrong, or too few cells are given, common practice stands in.
    if not _SOUND_MARGINS_DB[0] <= usual(peers, "a3_margin_db") <= _SOUND_MARGINS_DB[1] or (
        usual(peers, "time_to_trigger_ms") > _LONGEST_SOUND_WAIT_MS
    ):
        peers = [_COMMON_PRACTICE] * _FEWEST_PEERS
    margin = (own.a3_margin_db - usual(peers, "a3_margin_db")) / _ODD_MARGIN_DB
    waits_ms = np.fmax([own.time_to_trigger_ms, usual(peers, "time_to_trigger_ms")], 40)
    timed = not isnan(own.time_to_trigger_ms + usual(peers, "time_to_trigger_ms"))
    wait = log2(waits_ms[0] / waits_ms[1]) / _ODD_WAIT_OCTAVES if timed else 0
    directions: dict[Fault, int] = {"handover_threshold_high": 1, "handover_threshold_low": -1}
    for fault, sign in directions.items():
        odd_margin, odd_wait = sign * margin >= 1, sign * wait >= 1
        odd = dict(zip(A3_SETTINGS, (odd_margin, odd_margin, odd_wait), strict=True))
        steps = tuple(
            PlanStep(cell, name, getattr(own, name), usual(peers, name), usual(peers, name))
            for name in A3_SETTINGS
            if odd[name] and sign * (getattr(own, name) - usual(peers, name)) > 0
        )
        if steps:
            yield Reset(fault, steps, (odd_margin and abs(margin)) + (odd_wait and abs(wait)))
