"""PCI collision and confusion, and mod 3 and mod 30 between cells that face each other."""

from collections.abc import Iterator
from math import isnan

import numpy as np
from scipy.spatial import KDTree

from cellsleuth.audit.findings import Finding, Kind, Proposal, length, named
from cellsleuth.audit.inventory import Inventory, keyed
from cellsleuth.audit.tables.borders import Borders, Pairs
from cellsleuth.audit.tables.pci_plan import PciPlan
from cellsleuth.drive.network import REACH_M

_NEAREST_TWINS = 3
_SMALL_CELL_REACH_M = 200
_HARM = {
    3: "so their synchronisation signals, and on LTE their reference signals, interfere",
    30: "so their uplink reference signals use the same sequences, and they are equal mod 3 too",
}


def reused_pcis(inventory: Inventory, borders: Borders, plan: PciPlan) -> Iterator[Finding]:
    """Collision is one PCI on adjacent masts. Confusion is one PCI on two masts around a third."""
    cells = inventory.cells
    for one, other in _twins(inventory):
        colliding = _collide(inventory, borders, one, other)
        witness = None if colliding else _witness(inventory, borders, one, other)
        if (not colliding and witness is None) or inventory.are_one_cell(one, other):
            continue
        together = inventory.place[one] == inventory.place[other]
        where = (
            "on one mast" if together else f"{length(inventory.apart_m(one, other).item())} apart"
        )
        layer = "" if isnan(cells[one].arfcn) else f" on ARFCN {cells[one].arfcn:.0f}"
        evidence = f"{named(cells[one])} and {named(cells[other])} are {where}{layer}"
        pair = cells[one], cells[other]
        action, changes = _new_pci(inventory, plan, other, one)
        if witness is None:
            harm = "A phone that hears both cannot tell them apart."
            yield Finding("pci_collision", pair, f"{evidence}. {harm}", action, changes)
        else:
            harm = f"both border {named(cells[witness])}, which cannot tell which to hand over to."
            yield Finding("pci_confusion", pair, f"{evidence}, and {harm}", action, changes)


def equal_remainders(inventory: Inventory, borders: Borders, plan: PciPlan) -> Iterator[Finding]:
    """Three remainders cannot part every pair, so mod 3 is a finding only if it can be mended."""
    kinds: dict[int, Kind] = {30: "pci_mod30", 3: "pci_mod3"}
    for modulus, kind in kinds.items():
        for pairs in (borders.co_sited, borders.facing):
            step = inventory.pci[pairs.one] - inventory.pci[pairs.other]
            graver = step == 0 if modulus == 30 else step % 30 == 0
            for one, other in pairs.where((step % modulus == 0) & ~graver).listed():
                if mended := _parted(inventory, plan, one, other, modulus):
                    pair = inventory.cells[one], inventory.cells[other]
                    yield Finding(kind, pair, _opposed(inventory, one, other, modulus), *mended)


def _twins(inventory: Inventory) -> list[tuple[int, int]]:
    """Each cell with the nearest others that have its PCI on its layer."""
    cells = np.flatnonzero(inventory.placed & ~inventory.mixed & ~inventory.heaped)
    points = keyed(inventory.xyz_m[cells], inventory.layer[cells], inventory.pci[cells])
    _, nearest = KDTree(points).query(points, _NEAREST_TWINS + 1, distance_upper_bound=2 * REACH_M)
    own, rank = np.nonzero(nearest < cells.size)
    ends = np.sort([cells[own], cells[nearest[own, rank]]], axis=0)
    pairs = Pairs(*np.divmod(np.unique(ends[0] * inventory.pci.size + ends[1]), inventory.pci.size))
    return pairs.where(pairs.one != pairs.other).listed()


def _collide(inventory: Inventory, borders: Borders, one: int, other: int) -> bool:
    low, high = sorted((inventory.mast.item(one), inventory.mast.item(other)))
    if low >= 0:
        return low == high or high in borders.around[low]
    # A small cell hears the macro cells around it, and only the nearest other small cells.
    reach_m = max(_SMALL_CELL_REACH_M, borders.spacing_m[high] if high >= 0 else 0)
    return bool(inventory.apart_m(one, other) <= reach_m)


def _witness(inventory: Inventory, borders: Borders, one: int, other: int) -> int | None:
    """The cell between two others that most needs both as neighbours."""
    masts = inventory.mast.item(one), inventory.mast.item(other)
    if min(masts) < 0 or not (between := borders.around[masts[0]] & borders.around[masts[1]]):
        return None

    def lists(cell: int) -> bool:
        settings = inventory.settings[cell]
        return (
            not settings or settings.neighbors is None or inventory.pci[one] in settings.neighbors
        )

    cells = np.array([c for mast in sorted(between) for c in inventory.sectors[mast] if lists(c)])
    if not cells.size:
        return None
    toward = inventory.bearing_deg(cells, np.array([[one], [other]])) - inventory.azimuth_deg[cells]
    return int(cells[np.nan_to_num(np.cos(np.radians(toward))).sum(axis=0).argmax()])


def _new_pci(inventory: Inventory, plan: PciPlan, *cells: int) -> tuple[str, tuple[Proposal, ...]]:
    if plan.is_changed(*cells):
        return _worded(inventory, plan.proposed(*cells))
    # Sectors are numbered in a row, so the one that is out of its row is the mistake.
    for cell in sorted(cells, key=lambda cell: _in_row(inventory, cell)):
        if (pci := plan.renumber(cell)) is not None:
            return _worded(inventory, {cell: pci})
    return "No PCI is free here. Plan the PCIs of this area again.", ()


def _parted(
    inventory: Inventory, plan: PciPlan, one: int, other: int, modulus: int
) -> tuple[str, tuple[Proposal, ...]] | None:
    if (plan.pci[one] - plan.pci[other]) % modulus:
        return _worded(inventory, plan.proposed(one, other))
    cells = sorted((other, one), key=lambda cell: _in_row(inventory, cell))
    for cell in cells:
        if (
            not plan.is_changed(cell)
            and (pci := plan.renumber(cell, clear_of_mod3=True)) is not None
        ):
            return _worded(inventory, {cell: pci})
    if inventory.mast[one] != inventory.mast[other] and (
        pcis := plan.exchange(*cells) or plan.exchange(*cells[::-1])
    ):
        return _worded(inventory, pcis)
    return _new_pci(inventory, plan, *cells) if modulus == 30 else None


def _in_row(inventory: Inventory, cell: int) -> bool:
    mast, pci = inventory.mast.item(cell), inventory.pci.item(cell)
    others = (sector for sector in inventory.sectors[mast] if sector != cell) if mast >= 0 else ()
    return any(abs(inventory.pci.item(sector) - pci) <= 2 for sector in others)


def _opposed(inventory: Inventory, one: int, other: int, modulus: int) -> str:
    a, b = inventory.cells[one], inventory.cells[other]
    where = "are side by side on one mast"
    if inventory.mast[one] != inventory.mast[other]:
        where = f"face each other across {length(inventory.apart_m(one, other).item())}"
    both = f"Both are {a.pci % modulus} mod {modulus}, {_HARM[modulus]}."
    return f"{named(a)} and {named(b)} {where}. {both}"


def _worded(inventory: Inventory, pcis: dict[int, int]) -> tuple[str, tuple[Proposal, ...]]:
    changes = tuple(Proposal(inventory.cells[cell], "pci", pci) for cell, pci in pcis.items())
    steps = " and ".join(f"{named(change.cell)} to {change.value}" for change in changes)
    return f"Change {steps}.", changes
