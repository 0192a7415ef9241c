"""An irregular network of three sites, and changes to its settings."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

SITES = 3
SECTORS = 3
ELEMENT_SPACING_WAVELENGTHS = 0.8


@dataclass(frozen=True)
class Cell:
    site: int
    pci: int
    east_m: float
    north_m: float
    height_m: float
    elements: int
    horizontal_beamwidth_deg: float
    azimuth_deg: float
    downtilt_deg: float
    power_dbm: float
    a3_offset_db: float
    a3_hysteresis_db: float
    time_to_trigger_ms: float
    neighbors: tuple[int, ...]
    # The tables do not show these three. An antenna points at its setting plus its error.
    azimuth_error_deg: float
    downtilt_error_deg: float
    load: float

    @property
    def vertical_beamwidth_deg(self) -> float:
        """The half-power width of a uniform array: 0.886 wavelengths over its length."""
        return math.degrees(0.886 / (self.elements * ELEMENT_SPACING_WAVELENGTHS))


@dataclass(frozen=True)
class Change:
    """`setting` is a field of `Cell`, `add_neighbor` or `remove_neighbor`."""

    pci: int
    setting: str
    value: float


@dataclass(frozen=True)
class Network:
    cells: tuple[Cell, ...]
    terrain_seed: int

    def cell(self, pci: int) -> Cell:
        return {cell.pci: cell for cell in self.cells}[pci]

    def changed(self, changes: Iterable[Change]) -> Network:
        cells = {cell.pci: cell for cell in self.cells}
        for change in changes:
            cells[change.pci] = changed_cell(cells[change.pci], change)
        return Network(tuple(cells.values()), self.terrain_seed)


def changed_cell(cell: Cell, change: Change) -> Cell:
    match change.setting:
        case "add_neighbor":
            return copy.replace(cell, neighbors=tuple(sorted({*cell.neighbors, int(change.value)})))
        case "remove_neighbor":
            return copy.replace(cell, neighbors=tuple(sorted({*cell.neighbors} - {change.value})))
        case setting:
            fields: dict[str, Any] = {setting: change.value}
            return copy.replace(cell, **fields)


def random_network(rng: Random) -> Network:
    """Sites on an uneven triangle around the origin, each with its own mast, antenna and power."""
    spacing_m = rng.uniform(900, 1700)
    turn = rng.uniform(0, math.tau)
    first_pcis = rng.sample(range(0, 504, SECTORS), SITES)
    pcis = sorted(first + sector for first in first_pcis for sector in range(SECTORS))

    cells = []
    for site, first_pci in enumerate(first_pcis, start=1):
        bearing = turn + site * math.tau / SITES + rng.uniform(-0.25, 0.25)
        radius_m = spacing_m / math.sqrt(3) * rng.uniform(0.8, 1.2)
        height_m = rng.randint(28, 50)
        elements = rng.choice((6, 7, 8, 10))
        beamwidth_deg = rng.choice((60, 65, 65, 70))
        power_dbm = rng.choice((43, 46))
        first_azimuth_deg = rng.randrange(0, 360, 5)
        cell_edge_deg = math.degrees(math.atan2(height_m, spacing_m / 2))

        for sector in range(SECTORS):
            pci = first_pci + sector
            cell = Cell(
                site=site,
                pci=pci,
                east_m=round(radius_m * math.sin(bearing)),
                north_m=round(radius_m * math.cos(bearing)),
                height_m=height_m,
                elements=elements,
                horizontal_beamwidth_deg=beamwidth_deg,
                azimuth_deg=(first_azimuth_deg + 120 * sector + rng.randrange(-15, 16, 5)) % 360,
                downtilt_deg=round(cell_edge_deg + rng.uniform(2, 6)),
                power_dbm=power_dbm + rng.choice((-1, 0, 0, 0)),
                a3_offset_db=rng.choice((1, 1, 2)),
                a3_hysteresis_db=1,
                time_to_trigger_ms=rng.choice((100, 160, 256, 320)),
                neighbors=tuple(other for other in pcis if other != pci),
                azimuth_error_deg=round(rng.gauss(0, 4), 1),
                downtilt_error_deg=round(rng.gauss(0, 0.7), 1),
                load=round(rng.uniform(0.3, 0.8), 2),
            )
            cells.append(cell)
    return Network(tuple(cells), terrain_seed=rng.getrandbits(32))
