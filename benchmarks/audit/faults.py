"""Each function spoils a case, and returns the PCIs that a finding of its name must hold.

A fault that only a drive can show is put on a cell that served, since no audit could see another.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from benchmarks.audit.networks import METRES_PER_DEGREE, Case, metres
from cellsleuth.drive.log import Floats, Rows

LEAST_SERVED_S = 5


def crossed_feeders(case: Case, rng: Generator) -> set[int]:
    one = _serving(case, rng)
    other = rng.choice(np.setdiff1d(_sectors(case, one), one))
    a, b = case.cells["PCI"][[one, other]]
    _renumber_log(case, {a: b, b: a})
    return {a, b}


def wrong_azimuth(case: Case, rng: Generator) -> set[int]:
    cell = _serving(case, rng)
    turned = case.cells["Azimuth"][cell] + rng.choice((-1, 1)) * rng.integers(50, 91)
    case.cells.loc[cell, "Azimuth"] = turned % 360
    return {case.cells["PCI"][cell]}


def wrong_position(case: Case, rng: Generator) -> set[int]:
    """By half to twice the distance to the nearest site."""
    cell = _serving(case, rng)
    apart_m = _apart_m(case, cell)
    step = apart_m[apart_m > 0].min() * rng.uniform(0.5, 2) / METRES_PER_DEGREE
    heading = rng.uniform(0, 2 * np.pi)
    site = case.cells["Site ID"] == case.cells["Site ID"][cell]
    across = np.cos(np.radians(case.cells["Latitude"][cell]))
    case.cells.loc[site, "Longitude"] += step * np.sin(heading) / across
    case.cells.loc[site, "Latitude"] += step * np.cos(heading)
    return {case.cells["PCI"][cell]}


def pci_collision(case: Case, rng: Generator) -> set[int]:
    """With a cell of one of the two nearest sites."""
    cell = _serving(case, rng)
    other = rng.choice(_by_distance(case, cell)[3:9])
    return _renumber(case, other, case.cells["PCI"][cell])


def pci_confusion(case: Case, rng: Generator) -> set[int]:
    """Of the five sites nearest to one, the two that are furthest apart share a PCI."""
    around = _by_distance(case, _serving(case, rng))[3:18]
    apart_m = np.array([_apart_m(case, cell)[around] for cell in around])
    one, other = around[rng.choice(np.argwhere(apart_m == apart_m.max()))]
    return _renumber(case, other, case.cells["PCI"][one])


def pci_mod3(case: Case, rng: Generator) -> set[int]:
    return _equal_remainder(case, rng, 3)


def pci_mod30(case: Case, rng: Generator) -> set[int]:
    return _equal_remainder(case, rng, 30)


def one_way_relation(case: Case, rng: Generator) -> set[int]:
    cell = _serving(case, rng)
    other = rng.choice(_by_distance(case, cell)[3:15])
    return _unlist(case, other, cell)


def missing_relation(case: Case, rng: Generator) -> set[int]:
    one, other = _facing(case, rng)
    return _unlist(case, one, other) | _unlist(case, other, one)


def impossible_value(case: Case, rng: Generator) -> set[int]:
    cell = _serving(case, rng)
    wrong = {"Azimuth": 400, "Height (m)": -30, "Downtilt": 120, "Latitude": 95, "PCI": 1200}
    header = rng.choice(list(wrong))
    case.cells.loc[cell, header] = wrong[header]
    return {case.cells["PCI"][cell]}


FAULTS: list[Callable[[Case, Generator], set[int]]] = [
    *(crossed_feeders, wrong_azimuth, wrong_position, pci_collision, pci_confusion),
    *(pci_mod3, pci_mod30, one_way_relation, missing_relation, impossible_value),
]


def _driven(case: Case) -> Rows:
    return np.flatnonzero(case.cells["ARFCN"] == case.log["ARFCN"][0])


def _serving(case: Case, rng: Generator) -> int:
    seconds = case.log["Serving PCI"].value_counts()
    pcis = case.cells["PCI"][_driven(case)]
    return int(rng.choice(pcis.index[pcis.isin(seconds.index[seconds >= LEAST_SERVED_S])]))


def _apart_m(case: Case, cell: int) -> Floats:
    """To each cell on the driven frequency, which come first in the table."""
    places = metres(case.cells)
    return np.asarray(np.hypot(*(places[_driven(case)] - places[cell]).T))


def _by_distance(case: Case, cell: int) -> Rows:
    return np.argsort(_apart_m(case, cell), kind="stable")


def _sectors(case: Case, cell: int) -> Rows:
    return _by_distance(case, cell)[:3]


def _facing(case: Case, rng: Generator) -> tuple[int, int]:
    """Of a site's sectors and those of its three nearest, the two that most face each other."""
    cells = _by_distance(case, _serving(case, rng))
    places, azimuth = metres(case.cells), np.radians(case.cells["Azimuth"].to_numpy())

    def aim(one: int, other: int) -> float:
        return float(np.cos(np.arctan2(*(places[other] - places[one])) - azimuth[one]))

    pairs = [(int(one), int(other)) for one in cells[:3] for other in cells[3:12]]
    return max(pairs, key=lambda pair: min(aim(*pair), aim(*pair[::-1])))


def _equal_remainder(case: Case, rng: Generator, modulus: int) -> set[int]:
    one, other = _facing(case, rng)
    pci = case.cells["PCI"][one]
    free = np.setdiff1d(np.arange(504), case.cells["PCI"])
    free = free[((free - pci) % modulus == 0) & ((modulus == 30) | ((free - pci) % 30 > 0))]
    return {pci} | _renumber(case, other, rng.choice(free))


def _renumber(case: Case, cell: int, pci: int) -> set[int]:
    old, driven = case.cells["PCI"][cell], _driven(case)
    case.cells.loc[cell, "PCI"] = case.config.loc[cell, "PCI"] = pci
    lists = case.config["Neighbors"][driven]
    case.config.loc[driven, "Neighbors"] = lists.str.replace(rf"\b{old}\b", str(pci), regex=True)
    _renumber_log(case, {old: pci})
    return {pci}


def _renumber_log(case: Case, pcis: dict[int, int]) -> None:
    columns = case.log.columns[case.log.columns.str.endswith("PCI")]
    case.log[columns] = case.log[columns].replace(pcis)


def _unlist(case: Case, cell: int, neighbor: int) -> set[int]:
    own, pci = case.cells["PCI"][[cell, neighbor]]
    kept = [entry for entry in case.config["Neighbors"][cell].split() if entry != str(pci)]
    case.config.loc[cell, "Neighbors"] = " ".join(kept)
    return {own, pci}
