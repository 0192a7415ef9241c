"""Sectors that point the same way, and positions that the rest of the table contradicts."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.spatial import KDTree

from cellsleuth.audit.findings import Finding, Proposal, length, named
from cellsleuth.audit.inventory import ROOF_M, Inventory, position_m
from cellsleuth.audit.tables.borders import Pairs
from cellsleuth.drive.network import REACH_M, Cell
from cellsleuth.radio.geometry import turn_deg

# Sectors this close are within 6 dB of each other over nearly all of both main beams.
_OVERLAP_BEAMWIDTHS = 1 / 3
_ISOLATED_M = 100_000
_STRAY_M, _REMOTE_RADIO_M = 300, 20_000


def overlapping_sectors(inventory: Inventory) -> Iterator[Finding]:
    pairs = Pairs(*inventory.co_sited)
    azimuth, width = inventory.azimuth_deg, inventory.beamwidth_deg
    between_deg = np.abs(turn_deg(azimuth[pairs.one], azimuth[pairs.other]))
    close = between_deg < _OVERLAP_BEAMWIDTHS * np.minimum(width[pairs.one], width[pairs.other])
    close &= (inventory.pci[pairs.one] != inventory.pci[pairs.other]) & ~inventory.mixed[pairs.one]
    proposed = azimuth.copy()
    for one, other in pairs.where(close).listed():
        if proposed[one] != azimuth[one] or proposed[other] != azimuth[other]:
            continue
        aims = proposed[inventory.sectors[inventory.mast[one]]]
        aims = np.sort(aims[~np.isnan(aims)] % 360)
        gaps = np.diff(aims, append=aims[0] + 360)
        middle = 5 * round((aims[gaps.argmax()] + gaps.max() / 2) / 5) % 360
        turned = min((other, one), key=lambda cell: abs(turn_deg(azimuth[cell], middle).item()))
        proposed[turned] = middle
        a, b, cell = inventory.cells[one], inventory.cells[other], inventory.cells[turned]
        yield Finding(
            "sector_overlap",
            (a, b),
            f"{named(a)} and {named(b)} point at {a.azimuth_deg:g} and {b.azimuth_deg:g} degrees "
            "from one mast and on one frequency, so each interferes with all of the other.",
            f"Check both azimuths. PCI {cell.pci} at {middle} degrees would fill the widest gap.",
            (Proposal(cell, "azimuth_deg", middle),),
        )


def misplaced_cells(inventory: Inventory) -> Iterator[Finding]:
    strays = dict(_strays(inventory))
    yield from strays.values()
    yield from _far_off(inventory, set(strays))


def corrections(
    inventory: Inventory, misplaced: Iterable[Finding]
) -> dict[int, tuple[float, float] | None]:
    """The longitude and latitude that are proposed for each misplaced row, if any are."""
    rows = {id(cell): index for index, cell in enumerate(inventory.cells)}
    places: dict[int, tuple[float, float] | None] = {}
    for finding in misplaced:
        proposed = {change.setting: change.value for change in finding.changes}
        place = (proposed["longitude"], proposed["latitude"]) if proposed else None
        places |= {rows[id(cell)]: place for cell in finding.cells}
    return places


def moved(cells: Iterable[Cell], longitude: float, latitude: float) -> tuple[Proposal, ...]:
    place = {"latitude": round(latitude, 6), "longitude": round(longitude, 6)}
    return tuple(Proposal(cell, name, value) for cell in cells for name, value in place.items())


def _strays(inventory: Inventory) -> Iterator[tuple[int, Finding]]:
    """One cell away from the rest of its site, in a network that has few remote radios."""
    sites: list[list[int]] = []
    for members in inventory.of_site.values():
        for generation in {str(inventory.cells[index].generation) for index in members}:
            own = [i for i in members if str(inventory.cells[i].generation) == generation]
            sites.append([index for index in own if inventory.mast[index] >= 0])
    place = inventory.place.tolist()
    spread = [site for site in sites if len({place[index] for index in site}) > 1]
    least_m = _REMOTE_RADIO_M if len(spread) > max(1, 0.05 * len(sites)) else _STRAY_M
    for site in sorted(spread):
        places, first, counts = np.unique(
            inventory.place[site], return_index=True, return_counts=True
        )
        if places.size != 2 or counts.min() != 1 or counts.max() < 2:
            continue
        stray, home = site[first[counts.argmin()]], site[first[counts.argmax()]]
        if (apart_m := inventory.apart_m(stray, home).item()) > least_m:
            cell, peer = inventory.cells[stray], inventory.cells[home]
            evidence = f"{named(cell)} is {length(apart_m)} from the other cells of its site."
            action = (
                f"Unless it is a remote radio, put it at {peer.latitude:.6f}, {peer.longitude:.6f}."
            )
            changes = moved([cell], peer.longitude, peer.latitude)
            yield stray, Finding("wrong_position", (cell,), evidence, action, changes)


def _far_off(inventory: Inventory, reported: set[int]) -> Iterator[Finding]:
    """A site far from all others, where a slip of the keyboard has put it."""
    places, first = np.unique(inventory.place, return_index=True)
    first = first[places >= 0]
    # Sites with one coordinate pasted over the other may land together, and are no company.
    pasted = inventory.longitude[first] == inventory.latitude[first]
    if first.size < 3 or pasted.mean() >= 0.5:
        return
    tree = KDTree(inventory.xyz_m[first[~pasted]])
    nearest_m = tree.query(inventory.xyz_m[first], 2)[0]
    alone_m = np.where(pasted, nearest_m[:, 0], nearest_m[:, 1])
    isolated = alone_m > np.where(pasted, REACH_M, _ISOLATED_M)
    # An island's site is far from the others too, but not further than the network is wide.
    rest = inventory.xyz_m[first[~isolated]]
    width_m = np.linalg.norm(np.ptp(rest, axis=0)) if isolated.mean() < 0.5 else np.inf
    for site in np.flatnonzero(isolated).tolist():
        if (index := first.item(site)) in reported:
            continue
        cells = inventory.standing_with(index)
        far = f"{named(cells[0])} is over {length(_ISOLATED_M)} from every other site"
        if finding := _mistyped(cells, tree, far):
            yield finding
        elif pasted[site] or alone_m[site] > width_m:
            same = f"{named(cells[0])} has one figure for both latitude and longitude"
            evidence = f"{same if pasted[site] else far}, and lies outside the network."
            yield Finding("wrong_position", cells, evidence, "Check its position in the survey.")


def _mistyped(cells: tuple[Cell, ...], sites: KDTree, far: str) -> Finding | None:
    east, north = cells[0].longitude, cells[0].latitude
    slips = {
        "its longitude and latitude are exchanged": (north, east),
        "its longitude has the other sign": (-east, north),
        "its latitude has the other sign": (east, -north),
    }
    for slip, place in slips.items():
        xyz_m = position_m(*np.array(place))
        apart_m, nearest = sites.query(xyz_m)
        itself = np.linalg.norm(sites.data[nearest] - position_m(*np.array([east, north]))) < ROOF_M
        if apart_m < REACH_M and not itself and east != north:
            evidence = f"{far}, and {length(apart_m)} from one if {slip}."
            action = f"Put it at {place[1]:.6f}, {place[0]:.6f}."
            return Finding("wrong_position", cells, evidence, action, moved(cells, *place))
    return None
