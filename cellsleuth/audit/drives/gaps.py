"""Cells and neighbour relations that the drives needed, and the tables lack."""

from collections.abc import Iterator

import numpy as np

from cellsleuth.audit.drives.heard import NOT_IN_TABLE, Sightings
from cellsleuth.audit.findings import Finding, Proposal, length, named
from cellsleuth.audit.inventory import Inventory, numbered
from cellsleuth.drive.log import typical
from cellsleuth.drive.network import REACH_M, Cell

_LEAST_S = 3
_USUAL_MARGIN_DB = 3


def missing_cells(inventory: Inventory, heard: Sightings) -> Iterator[Finding]:
    """A table of one layer does not lack the cells of another."""
    layer = numbered(np.nan_to_num(heard.arfcn), np.nan_to_num(heard.generation))
    absent = heard.cell == NOT_IN_TABLE
    covered = np.bincount(layer, heard.serving & ~absent) > np.bincount(
        layer, heard.serving & absent
    )
    chosen = (
        heard.serving
        & absent
        & covered[layer]
        & ~np.isin(heard.pci, inventory.pci[~inventory.placed])
    )
    for stay in heard.take(chosen).grouped(numbered(layer[chosen], heard.pci[chosen])):
        if stay.seconds.sum() < _LEAST_S:
            continue
        best = stay.rsrp_dbm.argmax()
        east, north = stay.longitude.item(best), stay.latitude.item(best)
        cell = Cell(int(stay.pci[0]), longitude=east, latitude=north, arfcn=stay.arfcn.item(0))
        yield Finding(
            "missing_cell",
            (cell,),
            f"PCI {cell.pci} serves for {stay.seconds.sum():.0f} s, and the table has no cell "
            f"with that PCI within {length(REACH_M)}.",
            f"Add it to the table. It is strongest at {north:.5f}, {east:.5f}, "
            f"with {stay.rsrp_dbm[best]:.0f} dBm.",
        )


def unlisted_neighbors(inventory: Inventory, heard: Sightings) -> dict[tuple[int, int], Finding]:
    """By the serving cell and the neighbour, which was strong enough for a handover."""
    samples = heard.sample.max(initial=0) + 1
    serving, serving_dbm = np.full(samples, NOT_IN_TABLE), np.full(samples, np.nan)
    serving[heard.sample[heard.serving]] = heard.cell[heard.serving]
    serving_dbm[heard.sample[heard.serving]] = heard.rsrp_dbm[heard.serving]
    own = serving[heard.sample]
    stronger = heard.rsrp_dbm > serving_dbm[heard.sample]
    stronger &= (own >= 0) & (heard.cell >= 0) & (own != heard.cell)
    stronger[stronger] = inventory.layer[own[stronger]] == inventory.layer[heard.cell[stronger]]
    found = {}
    for pair in heard.take(stronger).grouped(numbered(own[stronger], heard.cell[stronger])):
        source, target = serving.item(pair.sample[0]), pair.cell.item(0)
        settings, a, b = (
            inventory.settings[source],
            inventory.cells[source],
            inventory.cells[target],
        )
        if settings is None or settings.neighbors is None or b.pci in settings.neighbors:
            continue
        lead_db = pair.rsrp_dbm - serving_dbm[pair.sample]
        due = lead_db > np.nan_to_num(settings.a3_margin_db, nan=_USUAL_MARGIN_DB)
        # A handover that took place shows that the relation exists, whatever the list says.
        followed = serving[np.minimum(pair.sample + 1, samples - 1)] == target
        if pair.seconds[due].sum() >= _LEAST_S and not (
            followed.any() and a.site and a.site == b.site
        ):
            found[source, target] = Finding(
                "missing_relation",
                (a, b),
                f"{named(b)} is {typical(lead_db[due]):.1f} dB stronger than {named(a)} for "
                f"{pair.seconds[due].sum():.0f} s while that serves, and is not in its list.",
                f"Add PCI {b.pci} to the neighbours of {named(a)}.",
                (Proposal(a, "add_neighbor", b.pci),),
            )
    return found
