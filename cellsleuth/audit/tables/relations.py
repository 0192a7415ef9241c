"""Neighbour relations that go only one way, or that are missing between cells that meet."""

from collections.abc import Iterator

import numpy as np

from cellsleuth.audit.findings import Finding, Proposal, length, named
from cellsleuth.audit.inventory import Inventory
from cellsleuth.audit.tables.borders import Borders, Pairs
from cellsleuth.drive.log import Flags

# A relation is missing only if the network defines at least this share of its kind. Many leave
# those within a site implicit, or have them added as phones report them.
_USUAL_SHARE = {"co_sited": 0.6, "facing": 0.6, "meeting": 0.9}
_WHERE = {
    "co_sited": "are side by side on one mast",
    "facing": "face each other across {}",
    "meeting": "share the border between their masts, which are {} apart",
}


def relation_faults(
    inventory: Inventory, borders: Borders, reported: set[tuple[int, int]]
) -> Iterator[Finding]:
    """`reported` are the relations that drives have shown to be missing, from and to."""
    lists = [entry.neighbors if entry else None for entry in inventory.settings]
    known = np.array([entry is not None for entry in lists])
    pcis = inventory.pci.tolist()

    def listing(pairs: Pairs) -> tuple[Pairs, Flags]:
        """The pairs whose lists are both known, and whether each of the two lists the other."""
        distinct = inventory.pci[pairs.one] != inventory.pci[pairs.other]
        pairs = pairs.where(known[pairs.one] & known[pairs.other] & distinct)
        ways = [
            (pcis[other] in (lists[one] or ()), pcis[one] in (lists[other] or ()))
            for one, other in pairs.listed()
        ]
        return pairs, np.array(ways, dtype=bool).reshape(-1, 2)

    for pairs, ways in map(listing, (Pairs(*inventory.co_sited), borders.nearby)):
        lopsided = (ways[:, 0] != ways[:, 1]) & ~inventory.mixed[pairs.one]
        for ends, forward in zip(pairs.where(lopsided).listed(), ways[lopsided, 0], strict=True):
            listed, lister = ends[::-1] if forward else ends
            if (listed, lister) not in reported and not _means_another(inventory, lister, listed):
                yield _one_way(inventory, lister, listed)

    done = {(min(ends), max(ends)) for ends in reported}
    for how, usual in _USUAL_SHARE.items():
        pairs, ways = listing(getattr(borders, how))
        related = ways.any(axis=1)
        # A few pairs cannot show that leaving them out is this network's habit.
        if related.size > 2 and related.mean() < usual:
            continue
        for one, other in pairs.where(~related).listed():
            if (ends := (min(one, other), max(one, other))) not in done:
                done.add(ends)
                yield _missing(inventory, one, other, _WHERE[how])


def _means_another(inventory: Inventory, lister: int, listed: int) -> bool:
    """A list holds only PCIs, so its entry may be for a cell of another band at the same site."""
    place = inventory.place.item(lister)
    return (
        place != inventory.place[listed]
        and (place, inventory.pci.item(listed)) in inventory.pcis_in_place
    )


def _one_way(inventory: Inventory, lister: int, listed: int) -> Finding:
    a, b = inventory.cells[lister], inventory.cells[listed]
    evidence = f"{named(a)} lists {named(b)}, which does not list it: a phone cannot hand back."
    action = f"Add PCI {a.pci} to the neighbours of {named(b)}."
    return Finding(
        "one_way_relation", (b, a), evidence, action, (Proposal(b, "add_neighbor", a.pci),)
    )


def _missing(inventory: Inventory, one: int, other: int, where: str) -> Finding:
    a, b = inventory.cells[one], inventory.cells[other]
    where = where.format(length(inventory.apart_m(one, other).item()))
    evidence = f"{named(a)} and {named(b)} {where}, and neither lists the other."
    changes = Proposal(a, "add_neighbor", b.pci), Proposal(b, "add_neighbor", a.pci)
    return Finding("missing_relation", (a, b), evidence, "Add the relation both ways.", changes)
