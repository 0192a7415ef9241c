"""Every measurement of a cell in the logs, matched to its row of the cell table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.spatial import KDTree

from cellsleuth.audit.inventory import Inventory, keyed, numbered, position_m
from cellsleuth.drive.log import Flags, Floats, Log, Rows
from cellsleuth.drive.network import REACH_M

NOT_IN_TABLE, AMBIGUOUS = -1, -2
# A PCI means its nearest user only if the next one is at least this many times as far.
_CLEARLY_NEARER = 2


@dataclass(frozen=True)
class Sightings:
    """One entry for each cell that a sample with a position measured."""

    sample: Rows
    """Counts through all the logs."""
    seconds: Floats
    longitude: Floats
    latitude: Floats
    pci: Floats
    arfcn: Floats
    generation: Floats
    rsrp_dbm: Floats
    serving: Flags
    cell: Rows
    """Its index in the table, NOT_IN_TABLE or AMBIGUOUS."""

    def take(self, chosen: Rows | Flags) -> Sightings:
        return Sightings(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def grouped(self, keys: Rows) -> Iterator[Sightings]:
        """The entries of each key in turn."""
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return (self.take(rows) for rows in groups if rows.size)


def heard_in(logs: Sequence[Log], inventory: Inventory) -> Sightings:
    starts = np.cumsum([0, *(log.time_s.size for log in logs)])
    parts = [
        part for log, start in zip(logs, starts, strict=False) for part in _entries(log, start)
    ]
    sample, seconds, east, north, pci, arfcn, generation, rsrp, serving = np.hstack(parts)
    cell = np.full(sample.size, NOT_IN_TABLE)
    # A log may give the SSB's frequency where the table gives the carrier's.
    known_arfcn = np.where(np.isin(arfcn, inventory.arfcn), arfcn, -1)
    kinds = numbered(known_arfcn, np.nan_to_num(generation))
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        other = np.abs(inventory.generation - generation[rows[0]]) > 0
        if known_arfcn[rows[0]] >= 0:
            other |= np.abs(inventory.arfcn - arfcn[rows[0]]) > 0
        users = np.flatnonzero(inventory.placed & ~other)
        cell[rows] = _matched(inventory, users, position_m(east[rows], north[rows]), pci[rows])
    figures = seconds, east, north, pci, arfcn, generation, rsrp
    return Sightings(sample.astype(np.intp), *figures, serving > 0, cell)


def _entries(log: Log, start: int) -> Iterator[Floats]:
    nothing = np.full(log.time_s.size, np.nan)
    sources = [(log.pci, log.arfcn, log.pci_generation, log.rsrp_dbm, True)]
    for pci, arfcn, rsrp in zip(
        log.neighbor_pci.T, log.neighbor_arfcn.T, log.neighbor_rsrp_dbm.T, strict=True
    ):
        own = np.isnan(arfcn) | (arfcn == log.arfcn)
        layer = np.where(own, log.arfcn, arfcn), np.where(own, log.pci_generation, nothing)
        sources.append((pci, *layer, rsrp, False))
    for carrier in log.component_carriers:
        generation = np.full(log.time_s.size, carrier.generation, dtype=float)
        # The serving cell is among the carriers, and is counted already.
        again = (carrier.pci == log.pci) & (carrier.rsrp_dbm == log.rsrp_dbm)
        pci = np.where(again, nothing, carrier.pci)
        sources.append((pci, carrier.arfcn, generation, carrier.rsrp_dbm, False))
    sample = start + np.arange(log.time_s.size)
    for pci, arfcn, generation, rsrp, serving in sources:
        where = sample, log.duration_s, log.longitude, log.latitude
        table = np.array([*where, pci, arfcn, generation, rsrp, np.full(pci.size, serving)])
        yield table[:, ~np.isnan(log.longitude + log.latitude + pci + rsrp)]


def _matched(inventory: Inventory, users: Rows, xyz_m: Floats, pci: Floats) -> Rows:
    """A PCI that a mast has on several of these layers counts for the first of them."""
    cell = np.full(pci.size, NOT_IN_TABLE)
    if not users.size:
        return cell
    users = users[np.argsort(inventory.layer[users], kind="stable")]
    same = numbered(inventory.place[users], inventory.pci[users])
    layers = np.bincount(numbered(same, inventory.layer[users]))
    antennas = layers[numbered(same, inventory.layer[users])]
    first = np.unique(same, return_index=True)[1]
    users, antennas = users[first], antennas[first]
    tree = KDTree(keyed(inventory.xyz_m[users], inventory.pci[users]))
    apart_m, nearest = tree.query(keyed(xyz_m, pci), 2, distance_upper_bound=2e7)
    found = np.isfinite(apart_m[:, 0])
    in_reach = apart_m[:, 0] <= REACH_M
    # In a table of this drive's area, the one user of a PCI is meant wherever it is said to be.
    matched = in_reach | (found & np.isinf(apart_m[:, 1]) & (in_reach.mean() > 0.3))
    cell[matched] = users[nearest[matched, 0]]
    unclear = apart_m[matched, 1] < _CLEARLY_NEARER * apart_m[matched, 0]
    cell[np.flatnonzero(matched)[unclear | (antennas[nearest[matched, 0]] > 1)]] = AMBIGUOUS
    return cell
