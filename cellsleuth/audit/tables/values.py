"""Values that cannot be right: outside 3GPP's ranges, or outside what a mast can be."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from cellsleuth.audit.findings import Finding, Proposal, named
from cellsleuth.audit.inventory import Inventory
from cellsleuth.audit.tables.pci_plan import LTE_PCIS, NR_PCIS, PciPlan
from cellsleuth.drive.log import Flags, Floats, typical
from cellsleuth.drive.network import Cell, Unreadable

_TIMES_TO_TRIGGER_MS = (
    *(0, 40, 64, 80, 100, 128, 160, 256),
    *(320, 480, 512, 640, 1024, 1280, 2560, 5120),
)
_HIGHEST_EARFCN = 262_143  # TS 36.331, maxEARFCN2


@dataclass(frozen=True)
class _Range:
    title: str
    low: float
    high: float
    unit: str
    source: str


_OF_CELLS = {
    "azimuth_deg": _Range("an azimuth", 0, 360, "degrees", "a compass has"),
    "downtilt_deg": _Range("a downtilt", -15, 35, "degrees", "a macro antenna has"),
    "height_m": _Range("a height", 1, 400, "m", "a macro antenna has"),
    "vertical_beamwidth_deg": _Range("a vertical beamwidth", 2, 180, "degrees", "antennas have"),
    "horizontal_beamwidth_deg": _Range("a beamwidth", 10, 360, "degrees", "antennas have"),
    "power_dbm": _Range("a power", -60, 65, "dBm", "radios send"),
}
_OF_SETTINGS = {
    "a3_offset_db": _Range("an A3 offset", -15, 15, "dB", "TS 38.331 allows"),
    "a3_hysteresis_db": _Range("a hysteresis", 0, 15, "dB", "TS 38.331 allows"),
    "a2_threshold_dbm": _Range("an A2 threshold", -156, -30, "dBm", "TS 38.331 allows"),
    "a5_serving_dbm": _Range("an A5 threshold", -156, -30, "dBm", "TS 38.331 allows"),
}
_UNUSED_INDOORS = "downtilt_deg", "height_m", "vertical_beamwidth_deg", "horizontal_beamwidth_deg"


class _Peers:
    """What a cell's own mast, or else the whole table, has for a setting."""

    def __init__(self, inventory: Inventory, values: Floats, wrong: Flags) -> None:
        self._inventory, self._sound = inventory, np.where(wrong, np.nan, values)
        self._usual = _middle(self._sound)

    def value(self, cell: int) -> float:
        mast = self._inventory.mast[cell]
        own = _middle(self._sound[self._inventory.sectors[mast]]) if mast >= 0 else np.nan
        return self._usual if isnan(own) else own


def impossible_values(inventory: Inventory, plan: PciPlan, notes: list[str]) -> Iterator[Finding]:
    """A column that is out of range nearly throughout is in another convention, and is noted."""
    yield from _identities(inventory, plan)
    for field, allowed in (_OF_CELLS | _OF_SETTINGS).items():
        values = _column(inventory, field)
        if field in _UNUSED_INDOORS:
            values[inventory.small] = np.nan
        wrong = (values < allowed.low) | (values > allowed.high)
        if wrong.sum() > max(3, 0.2 * np.sum(~np.isnan(values))):
            notes.append(
                f"{wrong.sum():,} cells have {allowed.title} outside {allowed.low:g} to "
                f"{allowed.high:g} {allowed.unit}, too many to be mistakes. Check the unit."
            )
            continue
        peers = _Peers(inventory, values, wrong)
        for index in np.flatnonzero(wrong).tolist():
            cell, value = inventory.cells[index], values[index]
            evidence = (
                f"{named(cell)} has {allowed.title} of {value:g} {allowed.unit}, and "
                f"{allowed.source} {allowed.low:g} to {allowed.high:g}."
            )
            if field == "azimuth_deg":
                yield _finding(cell, evidence, field, value % 360, "The same bearing is")
            else:
                yield _finding(cell, evidence, field, peers.value(index), "Its peers have")
    yield from _configured(inventory)


def unreadable_values(inventory: Inventory, refused: Sequence[Unreadable]) -> Iterator[Finding]:
    """What the readers had to leave blank."""
    rows: dict[tuple[int, str], list[int]] = {}
    for index, cell in enumerate(inventory.cells if refused else ()):
        rows.setdefault((cell.pci, cell.site), []).append(index)
    columns = {
        field: _column(inventory, field)
        for field in {entry.field for entry in refused}
        & {*_OF_CELLS, *_OF_SETTINGS, "time_to_trigger_ms"} - {"azimuth_deg"}
    }
    peers = {
        field: _Peers(inventory, column, np.isnan(column)) for field, column in columns.items()
    }
    for entry in refused:
        evidence = f'Line {entry.line}: "{entry.text}" under "{entry.header}" {entry.reason}.'
        found = rows.get((entry.pci, entry.site), []) if entry.pci is not None else []
        if entry.field in columns:
            found = [index for index in found if isnan(columns[entry.field][index])] or found
        elif entry.field in ("longitude", "latitude"):
            found = [index for index in found if not inventory.placed[index]] or found
        if not found:
            cells = () if entry.pci is None else (Cell(entry.pci, entry.site),)
            yield Finding("impossible_value", cells, evidence, "Correct it. The row is not used.")
            continue
        if _is_not_applicable(entry, inventory.small[found[0]]):
            continue
        cell = inventory.cells[found[0]]
        evidence = f"{named(cell)}. {evidence}"
        if entry.field in ("longitude", "latitude"):
            yield _unplaced(inventory, cell, evidence)
        else:
            value = peers[entry.field].value(found[0]) if entry.field in peers else np.nan
            yield _finding(cell, evidence, entry.field, value, "Its peers have")


def _is_not_applicable(entry: Unreadable, small: bool) -> bool:
    """Site sheets fill the antenna columns of an omni or indoor cell with a word, or with 0."""
    of_antenna = entry.field.endswith(("_deg", "height_m"))
    return of_antenna and bool(small or re.search("omni|indoor|全向|室", entry.text, re.I))


def _identities(inventory: Inventory, plan: PciPlan) -> Iterator[Finding]:
    lte = inventory.generation == 4
    count = np.where(lte, LTE_PCIS, NR_PCIS)
    for index in np.flatnonzero(inventory.pci >= count).tolist():
        cell, pci = inventory.cells[index], plan.renumber(index)
        system = "LTE" if lte[index] else "NR"
        evidence = f"{named(cell)} does not exist: {system} has 0 to {count[index] - 1}."
        yield _finding(cell, evidence, "pci", np.nan if pci is None else pci, "A free PCI is")
    for index in np.flatnonzero(lte & (inventory.arfcn > _HIGHEST_EARFCN)).tolist():
        cell = inventory.cells[index]
        evidence = f"{named(cell)} is an LTE cell, but {cell.arfcn:.0f} is an NR-ARFCN."
        yield Finding("impossible_value", (cell,), evidence, "Correct its technology or its ARFCN.")


def _configured(inventory: Inventory) -> Iterator[Finding]:
    for cell, entry in zip(inventory.cells, inventory.settings, strict=True):
        if entry is None:
            continue
        if (time_ms := entry.time_to_trigger_ms) >= 0 and time_ms not in _TIMES_TO_TRIGGER_MS:
            evidence = (
                f"{named(cell)} has a time to trigger of {time_ms:g} ms, which TS 38.331 lacks."
            )
            nearest = min(_TIMES_TO_TRIGGER_MS, key=lambda allowed: abs(allowed - time_ms))
            yield _finding(cell, evidence, "time_to_trigger_ms", nearest, "The nearest it has is")
        for pci in sorted(pci for pci in entry.neighbors or () if pci >= NR_PCIS):
            evidence = f"{named(cell)} lists PCI {pci}, and no PCI is over {NR_PCIS - 1}."
            change = Proposal(cell, "remove_neighbor", pci)
            yield Finding("impossible_value", (cell,), evidence, "Remove the entry.", (change,))


def _unplaced(inventory: Inventory, cell: Cell, evidence: str) -> Finding:
    placed = [index for index in inventory.of_site.get(cell.site, ()) if inventory.placed[index]]
    if not placed:
        return Finding("impossible_value", (cell,), evidence, "Take its position from the survey.")
    peer = inventory.cells[placed[0]]
    action = f"Correct it. Its site is at {peer.latitude:.6f}, {peer.longitude:.6f}."
    changes = Proposal(cell, "latitude", peer.latitude), Proposal(cell, "longitude", peer.longitude)
    return Finding("impossible_value", (cell,), evidence, action, changes)


def _finding(cell: Cell, evidence: str, field: str, value: float, source: str) -> Finding:
    if isnan(value):
        return Finding("impossible_value", (cell,), evidence, "Correct it.")
    change = Proposal(cell, field, float(value))
    return Finding(
        "impossible_value", (cell,), evidence, f"Correct it. {source} {value:g}.", (change,)
    )


def _column(inventory: Inventory, field: str) -> Floats:
    if field in _OF_CELLS:
        return inventory.column(field)
    return np.array([getattr(entry, field, np.nan) for entry in inventory.settings])


def _middle(values: Floats) -> float:
    """The value nearest the median, since a setting halfway between two may not exist."""
    median = typical(values)
    return median if isnan(median) else float(values[np.nanargmin(np.abs(values - median))])
