"""The resets that could bear on the time lost in one section of a drive."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from cellsleuth.drive.log import Flags, near, typical
from cellsleuth.drive.network import Cell, Settings
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.masts import masts_of
from cellsleuth.radio.plan import peers as resets
from cellsleuth.radio.plan.peers import PlanStep, Reset
from cellsleuth.radio.twin.fit import MAX_SECTOR_ERROR_DB
from cellsleuth.radio.twin.section import Section
from cellsleuth.radio.twin.stretch import NO_CELL

_LEAST_SHIFT_DB = 2
# A cell must come this near to the strongest to serve, and an interferer to matter.
_CONTENDER_DB, _INTERFERER_DB = 1, 8
_HANDOVER_REACH_S = 6
# Lists often lack a cell, but seldom one that outshines the list's own cell on a road.
_UNLISTED_ODDNESS = 2.5


def resets_for(scenario: Scenario, section: Section, lost: Flags) -> Iterator[Reset]:
    """`lost` marks the section's samples that a change might win."""
    yield from _antennas(scenario, section, lost)
    yield from _handovers(scenario, section, lost)
    yield from _neighbor_lists(section, lost)


def _antennas(scenario: Scenario, section: Section, lost: Flags) -> Iterator[Reset]:
    """A cell is raised only if it could then serve, and lowered only if it is in the way."""
    stretch, levels, masts = section.stretch, section.levels_dbm[lost], masts_of(scenario)
    behind_db = levels.max(axis=1, keepdims=True) - levels
    errors_db = stretch.sector_errors_db(section.pattern)
    for column in np.flatnonzero(stretch.placed).tolist():
        cell, behind = stretch.cells[column], behind_db[:, column]
        # Where the table contradicts the log, nobody knows what a new value would do.
        if typical(errors_db[:, column]) > 2 * MAX_SECTOR_ERROR_DB:
            continue
        peers = masts.peers(cell)
        served_m = typical(stretch.sight.distance_m[lost & (stretch.serving == column), column])
        for reset in (
            *([*resets.raised_beams(cell, peers)] or resets.aimed_further(cell, served_m)),
            *resets.raised_powers(cell, peers),
            *resets.turns(cell, masts.sectors(cell), _usual_numbering(peers)),
        ):
            shift = section.shift_db(reset.adjustments)[lost, column]
            if ((shift > _LEAST_SHIFT_DB) & (behind - shift < _CONTENDER_DB)).any():
                yield reset
        if (behind < _INTERFERER_DB).any():
            reaches = [*resets.shortened_reaches(cell, peers)]
            for reset in reaches or resets.reined_in(cell, peers, served_m):
                shift = section.shift_db(reset.adjustments)[lost, column]
                if ((shift < -_LEAST_SHIFT_DB) & (behind < _INTERFERER_DB)).any():
                    yield reset


def _usual_numbering(peers: Sequence[Cell]) -> int:
    masts: dict[tuple[float, float], list[Cell]] = {}
    for peer in sorted(peers, key=lambda peer: peer.pci):
        masts.setdefault((peer.longitude, peer.latitude), []).append(peer)
    return sum(resets.numbering(sectors) for sectors in masts.values() if len(sectors) > 2)


def _handovers(scenario: Scenario, section: Section, lost: Flags) -> Iterator[Reset]:
    stretch = section.stretch
    around = near(stretch.time_s, stretch.time_s[lost], _HANDOVER_REACH_S, 1)
    # A cell that holds the phone for an instant does not show in the log.
    holders = np.union1d(stretch.serving[around], section.as_driven.serving[around])
    eager = []
    for column in holders[holders != NO_CELL].tolist():
        cell, own = stretch.cells[column], stretch.settings[column]
        for reset in (
            resets.usual_handovers(cell, own, _settings_around(cell, scenario)) if own else ()
        ):
            eager += [reset] * (reset.fault == "handover_threshold_low")
            yield reset
    # It takes two cells to pass a phone to and fro.
    for a, b in combinations(eager, 2):
        yield Reset(a.fault, a.steps + b.steps, max(a.oddness, b.oddness))


def _settings_around(cell: Cell, scenario: Scenario) -> list[Settings]:
    network, masts = scenario.network, masts_of(scenario)
    found = (network.settings(peer.pci, peer.arfcn, peer.site) for peer in masts.peers(cell))
    return [entry for entry in found if entry]


def _neighbor_lists(section: Section, lost: Flags) -> Iterator[Reset]:
    stretch, rows = section.stretch, np.flatnonzero(lost & (section.stretch.serving != NO_CELL))
    serving = stretch.serving[rows]
    stronger, columns = (stretch.heard_dbm[rows] > stretch.heard_dbm[rows, serving, None]).nonzero()
    for own, other in sorted({*zip(serving[stronger].tolist(), columns.tolist(), strict=True)}):
        settings, pci = stretch.settings[own], stretch.cells[other].pci
        if settings and settings.neighbors is not None and pci not in settings.neighbors:
            step = PlanStep(stretch.cells[own], "add_neighbor", None, None, pci)
            yield Reset("missing_neighbor", (step,), oddness=_UNLISTED_ODDNESS)
