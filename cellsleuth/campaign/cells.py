"""Groups drops by cell. PCIs are reused, so a cell is its technology, channel, PCI and place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import isnan, nan

import numpy as np

from cellsleuth.campaign.passes import Pass, pass_of
from cellsleuth.campaign.roads import squared_distances
from cellsleuth.campaign.spots import Hit, Spot
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.drive.log import Floats, Rows, differences, known
from cellsleuth.drive.network import differ
from cellsleuth.drive.track import Track
from cellsleuth.kpis.measures import TECHNOLOGIES

SAME_CELL_M = 5000
"""Without a cell table, stays on one PCI and channel that come no closer are on two cells."""

_NEW_PASS_S = 60
_POINTS = 5
_NOWHERE = np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class _Stay:
    """The samples on one cell, until the phone has been off it for a minute."""

    log: int
    rows: Rows
    generation: float
    arfcn: float
    points_m: Floats
    """A few, from its start to its end. Empty without GPS."""
    hits: list[Hit] = field(default_factory=list)

    @property
    def site(self) -> str:
        return next((hit.verdict.site for hit in self.hits if hit.verdict.site), "")


class _SameCell:
    """Stays that are on one cell, which the first of them describes."""

    def __init__(self, first: _Stay) -> None:
        self.first, self.stays, self._points_m = first, [first], first.points_m

    def distance_m(self, stay: _Stay) -> float:
        """NaN if the stay is on another cell."""
        first = self.first
        if differ(first.generation, stay.generation) or differ(first.arfcn, stay.arfcn):
            return nan
        if first.site and stay.site:
            return 0 if first.site == stay.site else nan
        if self._points_m.size and stay.points_m.size:
            squared = squared_distances(self._points_m, stay.points_m).min()
            return float(abs(squared) ** 0.5) if squared <= SAME_CELL_M**2 else nan
        # Nothing says that a log without GPS was anywhere near one that has it.
        unplaced = not (self._points_m.size or stay.points_m.size)
        return SAME_CELL_M if unplaced or any(s.log == stay.log for s in self.stays) else nan

    def add(self, stay: _Stay) -> None:
        self.stays.append(stay)
        if stay.hits:
            self._points_m = np.concatenate([self._points_m, stay.points_m])


def by_cell(diagnoses: Sequence[Diagnosis], anywhere: bool = False) -> list[Spot]:
    """`anywhere` says that the logs are of one area, whatever positions they have or lack."""
    hits: dict[tuple[bool, float], list[Hit]] = defaultdict(list)
    for log, diagnosis in enumerate(diagnoses):
        track = diagnosis.track
        for verdict in filter(lambda verdict: verdict.drop.cell, diagnosis.drops):
            row = int(verdict.drop.served_rows[verdict.drop.served_rows.size // 2])
            identity = "pci" in track.log.recorded, track.log.serving.item(row)
            hits[identity].append(Hit(log, verdict, verdict.drop.seconds, row))
    stays: dict[tuple[bool, float], list[_Stay]] = defaultdict(list)
    for log, diagnosis in enumerate(diagnoses):
        track = diagnosis.track
        for serving in np.unique(known(track.log.serving)).tolist():
            if (identity := ("pci" in track.log.recorded, serving)) in hits:
                own = [hit for hit in hits[identity] if hit.log == log]
                for stay in _stays(log, track, serving, own):
                    stays[identity].append(replace(stay, points_m=_NOWHERE) if anywhere else stay)
    tracks = [diagnosis.track for diagnosis in diagnoses]
    return [spot for same in stays.values() for spot in _spots(_cells(same), tracks)]


def cell_name(verdict: Verdict) -> str | None:
    cell = verdict.drop.cell
    return f"{cell} on site {verdict.site}" if verdict.site else cell


def _stays(log: int, track: Track, serving: float, hits: Sequence[Hit]) -> Iterator[_Stay]:
    samples = track.log
    rows = np.flatnonzero((samples.serving == serving) & track.testing)
    kinds = np.column_stack([_filled(samples.pci_generation[rows]), _filled(samples.arfcn[rows])])
    if "pci" not in samples.recorded:
        # A cell ID says it all, and a logger may be late with the technology.
        kinds[:] = nan
    codes = np.nan_to_num(kinds) @ (1, 10)
    for code in np.unique(codes):
        own, (generation, arfcn) = rows[codes == code], kinds[codes == code][0].tolist()
        breaks = np.flatnonzero(differences(samples.time_s[own]) > _NEW_PASS_S) + 1
        for first, end in pairwise([0, *breaks.tolist(), own.size]):
            stay = own[first:end]
            points_m = track.trajectory.points_m[stay]
            points_m = points_m[~np.isnan(points_m[:, 0])]
            few = np.linspace(0, len(points_m) - 1, min(_POINTS, len(points_m)), dtype=np.intp)
            within = [hit for hit in hits if stay[0] <= hit.row <= stay[-1] and hit.row in stay]
            yield _Stay(log, stay, generation, arfcn, points_m[few], within)


def _filled(values: Floats) -> Floats:
    """A blank takes the next value, as a logger gives a cell's channel some time after its PCI."""
    present = np.flatnonzero(~np.isnan(values))
    if not present.size:
        return values
    return values[present[present.searchsorted(np.arange(values.size)).clip(max=present.size - 1)]]


def _cells(stays: Sequence[_Stay]) -> list[_SameCell]:
    """The stays that say most of their cell come first, so that the vaguer ones join them."""

    def vagueness(stay: _Stay) -> tuple[bool, ...]:
        return not stay.hits, not stay.site, not stay.points_m.size, isnan(stay.arfcn)

    cells: list[_SameCell] = []
    for stay in sorted(stays, key=vagueness):
        apart_m = np.array([cell.distance_m(stay) for cell in cells])
        if known(apart_m).size:
            cells[int(np.nanargmin(apart_m))].add(stay)
        elif stay.hits:
            cells.append(_SameCell(stay))
    return cells


def _spots(cells: Sequence[_SameCell], tracks: Sequence[Track]) -> Iterator[Spot]:
    """Cells of one name also get their technology, channel and place."""
    names = [cell_name(cell.first.hits[0].verdict) or "" for cell in cells]
    uses = Counter(names)
    for name, cell in zip(names, cells, strict=True):
        hits = sorted((hit for s in cell.stays for hit in s.hits), key=lambda hit: -hit.seconds)
        place = next((hit.verdict.place for hit in hits if hit.verdict.place), None)
        generation, arfcn = cell.first.generation, cell.first.arfcn
        details = (
            "" if isnan(generation) else TECHNOLOGIES[int(generation)],
            "" if isnan(arfcn) else f"ARFCN {arfcn:.0f}",
            "near {:.3f}, {:.3f}".format(*place) if place else "no GPS",
        )
        told_apart = f"{name} ({', '.join(filter(None, details))})"
        passes = [_as_pass(stay, tracks[stay.log]) for stay in cell.stays]
        yield Spot(told_apart if uses[name] > 1 else name, hits, passes, place, is_place=False)


def _as_pass(stay: _Stay, track: Track) -> Pass:
    seconds = track.log.duration_s[stay.rows]
    return pass_of(stay.log, track, stay.rows, seconds, weights=seconds)
