"""The neighbours that the phone hears during a drop, worked out once for all of the checks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isnan

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, Floats, Rows, known
from cellsleuth.drive.network import differ, on_separate_sites
from cellsleuth.drive.scenario import Scenario, remembered


@dataclass(frozen=True)
class Heard:
    """A line for each sample with a serving PCI and RSRP, and a column for each neighbour slot."""

    rows: Rows
    serving: Floats
    pcis: Floats
    gaps_db: Floats
    """Serving minus neighbour RSRP, or infinity where the slot holds no other cell."""
    relations: Flags
    """Three tables: on the serving frequency; on another site; site not known."""

    def gaps_by_pci(
        self, least: float, counted: Flags | bool = True
    ) -> Iterator[tuple[int, Floats]]:
        """The gap on each sample, of each neighbour that is heard at least this many times."""
        gaps_db = np.where(counted, self.gaps_db, inf)
        for pci, times in Counter(known(self.pcis).tolist()).items():
            if times >= least:
                yield int(pci), np.where(self.pcis == pci, gaps_db, inf).min(axis=1)


@remembered
def heard_in(scenario: Scenario, drop: Drop) -> Heard:
    return _heard(scenario, drop.rows)


@remembered
def heard_on_cell(scenario: Scenario, drop: Drop) -> Heard:
    """While the drop's own cell serves."""
    if drop.served_rows.size == drop.rows.size:
        return heard_in(scenario, drop)
    return _heard(scenario, drop.served_rows)


def _heard(scenario: Scenario, rows: Rows) -> Heard:
    log = scenario.log
    rows = rows[~np.isnan(log.pci[rows] + log.rsrp_dbm[rows])]
    serving, pcis = log.pci[rows, None], log.neighbor_pci[rows]
    gaps = (log.rsrp_dbm[rows, None] - log.neighbor_rsrp_dbm[rows]).round(2)
    gaps[np.isnan(gaps + pcis) | (pcis == serving)] = inf
    return Heard(rows, serving, pcis, gaps, _relations(scenario, rows))


def _relations(scenario: Scenario, rows: Rows) -> Flags:
    log = scenario.log
    pcis, arfcns = log.neighbor_pci[rows], log.neighbor_arfcn[rows]
    # Each pair of cells is looked up once, where it is first heard. Number 0 is an empty slot.
    found, numbers, slots = [(False, False, False)], dict[tuple[float, float], int](), []
    for row, serving, line in zip(
        rows.tolist(), log.pci[rows].tolist(), pcis.tolist(), strict=True
    ):
        for slot, pci in enumerate(line):
            if not isnan(pci) and (serving, pci) not in numbers:
                numbers[serving, pci] = len(found)
                found.append(_relation(scenario, row, pci, log.neighbor_arfcn.item(row, slot)))
            slots.append(numbers.get((serving, pci), 0))
    flags: Flags = np.array(found).T[:, slots].reshape(3, *pcis.shape)
    flags[0] &= ~(np.abs(arfcns - log.arfcn[rows, None]) > 0)
    return flags


def _relation(scenario: Scenario, row: int, pci: float, arfcn: float) -> tuple[bool, bool, bool]:
    serving = scenario.cell(scenario.log.pci.item(row), row)
    neighbor = scenario.cell(pci, row, arfcn)
    if serving is None or neighbor is None:
        return True, False, True
    apart = on_separate_sites(serving, neighbor)
    return not differ(serving.arfcn, neighbor.arfcn), bool(apart), apart is None
