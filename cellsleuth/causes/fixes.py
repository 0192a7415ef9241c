"""What to do about each cause, computed from the drop's own data."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor, isnan

import numpy as np

from cellsleuth.causes.declare import Measurement
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.settings import serving_settings
from cellsleuth.drive.drops import Drop, place
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.log import known, typical
from cellsleuth.drive.network import Cell
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change
from cellsleuth.radio.geometry import depression_deg

_PCI_PLAN_M = 10_000
_LTE_PCIS, _NR_PCIS = 504, 1008
# A rival this many beamwidths above its boresight is 12 dB down, by the antenna pattern.
_BEAMWIDTHS_OFF = 1


@dataclass(frozen=True)
class Fix:
    action: str
    change: Change | None = None
    """The same as a setting, where it is one."""


@dataclass(frozen=True)
class Found:
    """A cause that holds, and the measurement that shows it."""

    scenario: Scenario
    drop: Drop
    limits: Limits
    measurement: Measurement

    @property
    def where(self) -> str:
        spot = place(self.scenario.log, self.drop)
        return (
            f"at {spot[0]:.5f}, {spot[1]:.5f}"
            if spot
            else f"where the phone was at {self.drop.start:%H:%M:%S}"
        )

    @property
    def serving(self) -> str:
        return self.drop.cell or "the serving cell"

    @property
    def pci(self) -> int:
        """The cell that the measurement names, or else the serving one."""
        return int(self.measurement.details.get("pci", self.drop.pci or 0))

    def cell(self) -> Cell | None:
        return self.scenario.cell(self.pci, self.drop.rows[0])

    def angles_deg(self, cell: Cell) -> tuple[float, float]:
        """The least and greatest angle below the horizon at which a cell sees the drop."""
        log, rows = self.scenario.log, self.drop.rows
        distances = distance_m(
            log.longitude[rows], log.latitude[rows], cell.longitude, cell.latitude
        )
        angles = known(depression_deg(cell.height_m, distances))
        return (float(angles.min()), float(angles.max())) if angles.size else (np.nan, np.nan)


Remedy = Callable[[Found], Fix]


def advice(text: str) -> Remedy:
    """A fix that is no single setting. The text may use {where}, {serving} and {pci}."""
    return lambda found: Fix(text.format(where=found.where, serving=found.serving, pci=found.pci))


def uptilt(found: Found) -> Fix:
    cell = found.cell()
    assert cell
    far_deg, _ = found.angles_deg(cell)
    # The least change that puts the far end well inside the lobe, and not on its edge.
    tilt = floor(far_deg + cell.vertical_beamwidth_deg / 4)
    return Fix(
        f"Reduce the total downtilt of PCI {cell.pci} from {cell.downtilt_deg:g} to {tilt} "
        f"degrees, which puts the stretch {found.where} inside its main lobe.",
        Change(cell.pci, "downtilt_deg", tilt),
    )


def downtilt(found: Found) -> Fix:
    """For a cell that should not reach the drop's place."""
    cell = found.cell()
    wanted = (
        found.angles_deg(cell)[1] + _BEAMWIDTHS_OFF * cell.vertical_beamwidth_deg
        if cell
        else np.nan
    )
    if cell is None or not wanted > cell.downtilt_deg:
        return Fix(
            f"Lower the power of PCI {found.pci}, or turn it away from the road {found.where}."
        )
    return Fix(
        f"Increase the total downtilt of PCI {cell.pci} from {cell.downtilt_deg:g} to "
        f"{ceil(wanted)} degrees, which takes its main lobe off the road {found.where}. "
        "Check that a nearer cell covers the place.",
        Change(cell.pci, "downtilt_deg", ceil(wanted)),
    )


def free_pci(found: Found) -> Fix:
    log, rows = found.scenario.log, found.drop.rows
    nearby = log.between(log.time_s[rows[0]] - 60, log.time_s[rows[-1]] + 60)
    heard = {*known(log.pci[nearby]).tolist(), *known(log.neighbor_pci[nearby]).tolist()}
    used = set(log.pcis)
    if spot := place(log, found.drop):
        used |= found.scenario.network.pcis_within(_PCI_PLAN_M, spot[1], spot[0])
    pcis = np.arange(_LTE_PCIS if typical(log.generation[rows]) == 4 else _NR_PCIS)
    residues = np.bincount([int(pci) % 30 for pci in heard - {found.pci}], minlength=30)
    apart = pcis - (found.drop.pci or 0)
    # The last of these counts most.
    clashes = (apart % 3 == 0) + 1 * (apart % 4 == 0), residues[pcis % 30], np.isin(pcis, [*used])
    pci = int(np.lexsort(clashes)[0])
    check = (
        ""
        if found.scenario.cells
        else " Check it against the PCI plan, as no cell table was given."
    )
    return Fix(
        f"Renumber PCI {found.pci} to {pci}, the free PCI that clashes least with the cells heard "
        f"{found.where}.{check}",
        Change(found.pci, "pci", pci),
    )


def add_neighbor(found: Found) -> Fix:
    action = f"Add PCI {found.pci} to the neighbour list of {found.serving}."
    return Fix(action, Change(found.drop.pci or 0, "add_neighbor", found.pci))


def usual_a3_margin(found: Found) -> Fix:
    settings = serving_settings(found.scenario, found.drop)
    assert settings
    margin = (found.limits.min_a3_margin_db + found.limits.max_a3_margin_db) / 2
    offset = settings.a3_offset_db + margin - settings.a3_margin_db
    return Fix(
        f"Set the A3 offset of {found.serving} from {settings.a3_offset_db:g} to {offset:g} dB, "
        f"for a margin of {margin:g} dB.",
        Change(settings.pci, "a3_offset_db", offset),
    )


def leave_later(found: Found) -> Fix:
    level = found.limits.weak_rsrp_dbm - 5
    return Fix(
        f"Lower the inter-frequency A2 threshold of PCI {found.pci} to {level:g} dBm.",
        Change(found.pci, "a2_threshold_dbm", level),
    )


def more_pdcch(found: Found) -> Fix:
    settings = serving_settings(found.scenario, found.drop)
    if settings is None or isnan(settings.pdcch_symbols) or settings.pdcch_symbols >= 3:
        return Fix(f"Enlarge the CORESET of {found.serving}, or move users off it, {found.where}.")
    symbols = settings.pdcch_symbols + 1
    return Fix(
        f"Give the PDCCH of {found.serving} {symbols:g} symbols in place of {symbols - 1:g}.",
        Change(settings.pci, "pdcch_symbols", symbols),
    )


def find_interferer(found: Found) -> Fix:
    log, rows = found.scenario.log, found.drop.rows
    strong = log.neighbor_rsrp_dbm[rows] > log.rsrp_dbm[rows, None] - found.limits.mod30_gap_db
    pcis, counts = np.unique(known(log.neighbor_pci[rows][strong]), return_counts=True)
    named = [f"{pci:g}" for pci in pcis[np.argsort(-counts)] if pci != found.drop.pci][:3]
    if named:
        return Fix(
            f"Inspect the tilt, azimuth and load of PCI {', '.join(named)}, which "
            f"{'rivals' if len(named) == 1 else 'rival'} {found.serving} {found.where}."
        )
    return Fix(
        f"Scan the channel of {found.serving} {found.where} for other cells or an outside source."
    )
