"""Runs every check that the inputs allow, and says which they do not."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellsleuth.audit.drives.antennas import contradiction
from cellsleuth.audit.drives.gaps import missing_cells, unlisted_neighbors
from cellsleuth.audit.drives.heard import Sightings, heard_in
from cellsleuth.audit.drives.survey import surveys
from cellsleuth.audit.findings import TITLES, Audit, Finding, counted
from cellsleuth.audit.inventory import MOST_SECTORS, Inventory
from cellsleuth.audit.tables.borders import Borders
from cellsleuth.audit.tables.lists import dead_entries
from cellsleuth.audit.tables.pci_plan import PciPlan
from cellsleuth.audit.tables.pcis import equal_remainders, reused_pcis
from cellsleuth.audit.tables.relations import relation_faults
from cellsleuth.audit.tables.sites import corrections, misplaced_cells, overlapping_sectors
from cellsleuth.audit.tables.values import impossible_values, unreadable_values
from cellsleuth.drive.log import Flags, Log
from cellsleuth.drive.network import Tables


def audit_tables(tables: Tables, logs: Sequence[Log] = ()) -> Audit:
    inventory = as_written = Inventory(tables.cells, tables.settings)
    # A misplaced site leaves a hole, across which its neighbours would seem to meet.
    if misplaced := list(misplaced_cells(as_written)):
        inventory = Inventory(tables.cells, tables.settings, corrections(as_written, misplaced))
    borders = Borders(inventory)
    plan = PciPlan(inventory, borders)
    notes = [*tables.notes, *_unchecked(inventory)]
    findings = [
        *unreadable_values(as_written, tables.unreadable),
        *impossible_values(inventory, plan, notes),
        *reused_pcis(inventory, borders, plan),
        *equal_remainders(inventory, borders, plan),
        *misplaced,
        *overlapping_sectors(inventory),
    ]
    unlisted, cells_heard = {}, 0
    if logs:
        heard = heard_in(logs, inventory)
        unlisted = unlisted_neighbors(inventory, heard)
        findings += [*unlisted.values(), *missing_cells(inventory, heard)]
        findings = _with_contradictions(inventory, heard, findings)
        cells_heard = np.unique(heard.cell[heard.cell >= 0]).size
    if not cells_heard:
        why = "no log measures a listed cell's RSRP at a known place" if logs else "there is no log"
        notes.append(f"Feeders, azimuths and positions are not checked against drives: {why}.")
    findings += relation_faults(inventory, borders, set(unlisted))
    missing = {pci for f in findings if f.kind == "missing_cell" for pci in f.pcis}
    findings += dead_entries(inventory, missing, notes)
    rank = {kind: position for position, kind in enumerate(TITLES)}
    findings.sort(key=lambda finding: rank[finding.kind])
    return Audit(tuple(findings), len(tables.cells), len(logs), cells_heard, tuple(notes))


def _with_contradictions(
    inventory: Inventory, heard: Sightings, earlier: list[Finding]
) -> list[Finding]:
    """A site that is in the wrong place is so on every layer, and is reported once."""
    positions = [finding for finding in earlier if finding.kind == "wrong_position"]
    misplaced = {id(cell) for finding in positions if finding.changes for cell in finding.cells}
    found = []
    for survey in surveys(inventory, heard):
        own = [inventory.cells[index] for index in survey.indexes]
        if misplaced.isdisjoint(map(id, own)) and (finding := contradiction(inventory, survey)):
            found.append(finding)
            misplaced.update(map(id, finding.cells) if finding.kind == "wrong_position" else ())
    # A drive may place a site that the table only shows to be far off.
    placed = {id(f) for f in positions if not f.changes and id(f.cells[0]) in misplaced}
    return [finding for finding in earlier if id(finding) not in placed] + found


def _unchecked(inventory: Inventory) -> Iterator[str]:
    def cells(chosen: Flags) -> str:
        return counted(int(np.count_nonzero(chosen)), "cell")

    if (unplaced := ~inventory.placed).any():
        yield f"Without a position, only the values are checked of {cells(unplaced)}."
    if inventory.heaped.any():
        yield (
            f"Where over {MOST_SECTORS} cells of a frequency share one position, it is taken for a "
            f"stand-in. Only the values are checked of {cells(inventory.heaped)}."
        )
    if inventory.mixed.any():
        yield (
            f"Only the values are checked of {cells(inventory.mixed)} without an ARFCN, since "
            "their masts carry several frequencies. Add an ARFCN column."
        )
    if (assumed := np.isnan(inventory.arfcn) & ~inventory.mixed).any():
        yield f"One frequency is assumed for {cells(assumed)} without an ARFCN."
    if np.isnan(inventory.azimuth_deg).all():
        yield "No cell has an azimuth, so it is not known which face each other."
    listless = np.array([entry is None or entry.neighbors is None for entry in inventory.settings])
    if listless.all() and not any(entry.neighbors is not None for entry in inventory.entries):
        yield "Relations are not checked: there are no neighbour lists."
    elif listless.any():
        yield (
            f"Relations are not checked for {cells(listless)} without a neighbour list. Where a "
            "PCI is reused, the configuration needs the site and ARFCN to tell its users apart."
        )
