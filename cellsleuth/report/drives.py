"""What every report is made from: a diagnosis, with the scenario that it is of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from cellsleuth.campaign.campaign import Campaign, campaign_of
from cellsleuth.campaign.record import Skipped
from cellsleuth.diagnosis.chain import Check
from cellsleuth.diagnosis.explain import sentence
from cellsleuth.diagnosis.record import LOG_DETAILS, Record, log_record, without
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.drive.log import EPOCH, Flags, Floats, known
from cellsleuth.drive.lost_time.pauses import Pause
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario
from cellsleuth.drive.units import rate
from cellsleuth.report.names import flat, log_name
from cellsleuth.report.terminal import would_settle


@dataclass(frozen=True)
class Band:
    """How a stretch of the route is drawn. Its width says the same as its colour."""

    name: str
    color: str
    width_px: float


_BAND_EDGES = 0.5, 1, 1.5
"""As multiples of the target."""

# About 2 km. Cells in a square that the route crosses, or next to one, are shown.
_SQUARE_DEG = 0.02


@dataclass(frozen=True)
class Drive:
    scenario: Scenario
    diagnosis: Diagnosis

    @property
    def name(self) -> str:
        return log_name(self.diagnosis)

    @cached_property
    def placed(self) -> Flags:
        return ~np.isnan(self.scenario.log.longitude + self.scenario.log.latitude)

    @cached_property
    def bands(self) -> Sequence[Band]:
        low, target, high = (rate(edge * self.diagnosis.threshold_mbps) for edge in _BAND_EDGES)
        return (
            Band(f"under {low} Mbps", "#9e0142", 9),
            Band(f"{low} to {target} Mbps", "#f46d43", 6.5),
            Band(f"{target} to {high} Mbps", "#5b9fcf", 4),
            Band(f"{high} Mbps or more", "#274b9f", 2.5),
            Band("idle or paused", "#8b93a1", 1),
        )

    @cached_property
    def band_numbers(self) -> Floats:
        """For each sample, its place in `bands`, or NaN without a throughput."""
        log = self.scenario.log
        edges = np.multiply(_BAND_EDGES, self.diagnosis.threshold_mbps)
        numbers = np.digitize(log.throughput_mbps, edges).astype(np.float64)
        for pause in self.diagnosis.pauses:
            if pause.kind != "recording_gap":
                numbers[log.between(*span_s(pause))] = len(self.bands) - 1
        return np.where(np.isnan(log.throughput_mbps), np.nan, numbers)

    @cached_property
    def serving(self) -> Sequence[tuple[slice, Cell]]:
        """Each stay on a cell whose position is known."""
        log = self.scenario.log
        rows = np.flatnonzero(self.placed & ~np.isnan(log.pci))
        if not (rows.size and self.scenario.cells):
            return []
        ends = np.flatnonzero(np.diff(log.pci[rows], prepend=-1, append=-1)).tolist()
        stays = [slice(int(rows[first]), int(rows[end - 1]) + 1) for first, end in pairwise(ends)]
        found = [(stay, self.scenario.cell(log.pci[stay.start], stay.start)) for stay in stays]
        return [(stay, cell) for stay, cell in found if cell and _has_position(cell)]

    @cached_property
    def cells(self) -> Sequence[Cell]:
        """The cells that serve, and the others near the route."""
        log = self.scenario.log
        crossed = np.unique(known(_squares(log.longitude, log.latitude)))
        around = [east + north * 1j for east in (-1, 0, 1) for north in (-1, 0, 1)]
        cells = self.scenario.cells
        own = _squares(
            np.array([c.longitude for c in cells]), np.array([c.latitude for c in cells])
        )
        near = [cells[i] for i in np.flatnonzero(np.isin(own, np.add.outer(crossed, around)))]
        serving = (cell for _, cell in self.serving)
        return list({cell_key(cell): cell for cell in (*near, *serving)}.values())


@dataclass(frozen=True)
class Report:
    diagnoses: Sequence[Diagnosis]
    scenarios: Sequence[Scenario] = ()
    """One for each diagnosis. Maps and charts need them, and tables do not."""
    skipped: Sequence[Skipped] = ()

    @cached_property
    def campaign(self) -> Campaign:
        return campaign_of(self.diagnoses)

    @cached_property
    def drives(self) -> Sequence[Drive]:
        return [Drive(*pair) for pair in zip(self.scenarios, self.campaign, strict=True)]

    @property
    def changes(self) -> str:
        """The what-ifs that make the report hypothetical, if any do."""
        changes = (change for diagnosis in self.diagnoses for change in diagnosis.source.changes)
        return ", ".join(dict.fromkeys(changes))

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the rest."""
        what_if = (
            f"Hypothetical: what if {self.changes}. The checks use these settings in place of "
            "the network's own, with the measurements as recorded."
        )
        skipped = [f"Skipped {entry.name}: {entry.message}" for entry in self.skipped]
        return [what_if, *skipped] if self.changes else skipped

    def titled(self, title: str) -> str:
        return f"{title} (hypothetical)" if self.changes else title


def to_draw(drive: Drive) -> Scenario:
    """Only what a map or a chart shows: no far cells, no settings and no cached results."""
    scenario = drive.scenario
    shown, serving = set(map(cell_key, drive.cells)), set(known(scenario.log.pci).tolist())
    cells = tuple(c for c in scenario.cells if c.pci in serving or cell_key(c) in shown)
    return replace(scenario, log=replace(scenario.log), cells=cells, settings=(), driven=None)


def about_log(diagnosis: Diagnosis) -> Record:
    """What each of a log's rows and features says of it, since they are copied one by one."""
    record = without(log_record(diagnosis), *LOG_DETAILS, "threshold_mbps")
    return {"log": log_name(diagnosis)} | flat({k: v for k, v in record.items() if v != ()})


def span_s(pause: Pause) -> tuple[float, float]:
    return (pause.start - EPOCH).total_seconds(), (pause.end - EPOCH).total_seconds()


def cell_key(cell: Cell) -> tuple[int, float, float]:
    return cell.pci, cell.longitude, cell.latitude


def deciding_check(verdict: Verdict) -> Check | None:
    return next((check for check in verdict.checks if check.cause.name == verdict.cause), None)


def evidence(verdict: Verdict) -> str:
    if check := deciding_check(verdict):
        return sentence(check.finding)
    return would_settle(verdict) if verdict.checks else "No tool checked this answer."


def _has_position(cell: Cell) -> bool:
    return not np.isnan(cell.longitude + cell.latitude)


def _squares(longitude: Floats, latitude: Floats) -> Floats:
    """Each grid square as one complex number, which numpy can sort and look up."""
    return np.asarray(np.floor(longitude / _SQUARE_DEG) + 1j * np.floor(latitude / _SQUARE_DEG))
