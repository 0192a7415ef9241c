"""Entries of a neighbour list that lead to no cell of the table."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cellsleuth.audit.findings import Finding, Proposal, counted, named
from cellsleuth.audit.inventory import Inventory
from cellsleuth.audit.tables.pci_plan import NR_PCIS
from cellsleuth.drive.network import REACH_M

# More such entries than this lead to other bands, or out of the table's area.
_FEW, _FEW_SHARE = 3, 0.01


def dead_entries(inventory: Inventory, reported: set[int], notes: list[str]) -> Iterator[Finding]:
    """`reported` are the PCIs that drives have shown to be missing from the table."""
    lists = {
        index: entry.neighbors
        for index, entry in enumerate(inventory.settings)
        if entry and entry.neighbors
    }
    few = max(_FEW, _FEW_SHARE * len(lists))
    users = {pci: np.flatnonzero(inventory.pci == pci) for pci in set(inventory.pci.tolist())}

    # A list holds only PCIs, and a cell of another band may share the lister's.
    circular = [
        index
        for index, listed in lists.items()
        if (pci := inventory.pci.item(index)) in listed
        and np.count_nonzero(~(inventory.apart_m(index, users[pci]) > REACH_M)) == 1
    ]
    if len(circular) > few:
        notes.append(f"{len(circular):,} cells list their own PCI. It may be another band's.")
    else:
        yield from (_lists_itself(inventory, index) for index in circular)

    absent = set(range(NR_PCIS)) - users.keys() - reported
    listers = defaultdict(list)
    for index, listed in lists.items():
        for pci in listed & absent:
            listers[pci].append(index)
    if len(listers) > few:
        notes.append(
            f"The neighbour lists hold {len(listers):,} PCIs that no cell has, such as "
            f"{min(listers)}. They may be of other bands, or outside the table's area."
        )
    else:
        yield from (_lists_nobody(inventory, pci, listers[pci]) for pci in sorted(listers))


def _lists_itself(inventory: Inventory, index: int) -> Finding:
    cell = inventory.cells[index]
    evidence = f"{named(cell)} lists itself as a neighbour."
    action = "Remove the entry, unless it is for another band."
    change = Proposal(cell, "remove_neighbor", cell.pci)
    return Finding("impossible_value", (cell,), evidence, action, (change,))


def _lists_nobody(inventory: Inventory, pci: int, listers: list[int]) -> Finding:
    cells = tuple(inventory.cells[index] for index in listers)
    others = f" and {counted(len(cells) - 1, 'other cell')}" if len(cells) > 1 else ""
    evidence = f"No cell has PCI {pci}, which is listed by {named(cells[0])}{others}."
    action = "Add the cell to the table or, if it is gone or renumbered, correct the entry."
    return Finding("missing_cell", cells, evidence, action)
