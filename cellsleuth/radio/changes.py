"""A change to one cell's setting, and the scenario as it would be with it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.network import Cell, Settings, differ
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.errors import InputError

CELL_SETTINGS = (
    "downtilt_deg",
    "height_m",
    "vertical_beamwidth_deg",
    "azimuth_deg",
    "power_dbm",
    "horizontal_beamwidth_deg",
)
A3_SETTINGS = "a3_offset_db", "a3_hysteresis_db", "time_to_trigger_ms"
CONFIGURED = (*A3_SETTINGS, "a2_threshold_dbm", "pdcch_symbols")
_RANGES = {
    "downtilt_deg": (-20, 45),
    "height_m": (2, 1000),
    "vertical_beamwidth_deg": (1, 180),
    "a3_offset_db": (-15, 15),
    "a2_threshold_dbm": (-156, -31),
    "pdcch_symbols": (1, 3),
    "pci": (0, 1007),
    "add_neighbor": (0, 1007),
    "azimuth_deg": (0, 360),
    "power_dbm": (-30, 70),
    "horizontal_beamwidth_deg": (1, 360),
    "a3_hysteresis_db": (0, 15),
    "time_to_trigger_ms": (0, 5120),
}
SETTINGS = tuple(_RANGES)
_SHORT_NAMES = {
    "h": "height_m",
    "hysteresis": "a3_hysteresis_db",
    "ttt": "time_to_trigger_ms",
    "a3": "a3_offset_db",
    "a3_": "a3_offset_db",
}


@dataclass(frozen=True)
class Change:
    pci: int
    setting: str
    value: float

    def __str__(self) -> str:
        return f"{self.pci}:{self.setting}={self.value:g}"


@dataclass(frozen=True)
class Adjustment:
    """A change, and the cell that it is meant for, since a network reuses its PCIs."""

    change: Change
    cell: Cell | None = None
    """None stands for every cell with the PCI."""

    def reaches(self, cell: Cell) -> bool:
        return cell.pci == self.change.pci and (self.cell is None or same_cell(cell, self.cell))


def as_driven(scenario: Scenario) -> Scenario:
    """The network that the log was recorded in, which is what a twin is fitted to."""
    driven = scenario.driven or scenario
    return driven if driven.threshold_mbps == scenario.threshold_mbps else _retargeted(scenario)


@remembered
def _retargeted(scenario: Scenario) -> Scenario:
    return replace(scenario.driven or scenario, threshold_mbps=scenario.threshold_mbps)


def same_cell(a: Cell, b: Cell) -> bool:
    """Whether two entries, perhaps read with different logs, describe one cell."""
    pairs = (a.longitude, b.longitude), (a.latitude, b.latitude), (a.arfcn, b.arfcn)
    return a.pci == b.pci and not any(differ(*pair) for pair in pairs)


def parse_change(text: str) -> Change:
    """From PCI:SETTING=VALUE, where the start of a setting's name is enough."""
    match = re.fullmatch(
        r"(\d{1,5}):(\w+)=(-?\d{1,5}(?:\.\d+)?(?:e-\d+)?)", text.replace(" ", "").lower()
    )
    setting = setting_named(match[2]) if match else ""
    if not (match and setting):
        raise InputError(
            f'"{text}" is not a change such as 455:downtilt=4. '
            f"The settings are {', '.join(SETTINGS)}."
        )
    return Change(int(match[1]), setting, float(match[3]))


def setting_named(start: str) -> str:
    """The setting with this short name, or the only one whose name starts so, or nothing."""
    if start in _SHORT_NAMES:
        return _SHORT_NAMES[start]
    names = [name for name in SETTINGS if name.startswith(re.sub("^tilt", "downtilt", start))]
    # These could as well be the start of "tilt".
    return names[0] if len(names) == 1 and start not in ("t", "ti") else ""


def what_if(scenario: Scenario, change: Change) -> Scenario:
    """Every cell with the PCI changes. The measurements stay as they were recorded."""
    in_cells = any(cell.pci == change.pci for cell in scenario.cells)
    in_settings = any(entry.pci == change.pci for entry in scenario.settings)
    low, high = _RANGES[change.setting]
    whole = change.setting not in ("pci", "add_neighbor", "pdcch_symbols") or change.value % 1 == 0
    if not (low <= change.value <= high and whole):
        raise InputError(
            f"In {change}, {change.setting} must be a possible value from {low} to {high}."
        )
    if change.setting in CELL_SETTINGS and not in_cells:
        raise InputError(f"PCI {change.pci} is not in the cell table.")
    if change.setting in (*CONFIGURED, "add_neighbor") and not in_settings:
        raise InputError(f"PCI {change.pci} is not in the configuration table.")
    log = scenario.log
    if change.setting == "add_neighbor":
        tabled = {cell.pci for cell in scenario.cells} | {entry.pci for entry in scenario.settings}
        if change.value == change.pci:
            raise InputError(f"PCI {change.pci} cannot be its own neighbour.")
        if change.value not in tabled | log.pcis:
            raise InputError(f"PCI {change.value:g} is in neither the log nor the tables.")
    if change.setting == "pci":
        if not (in_cells or change.pci in log.pcis):
            raise InputError(f"PCI {change.pci} is in neither the log nor the cell table.")
        if change.value in log.pcis:
            raise InputError(f"PCI {change.value:g} is already in the log. Choose a free one.")
        pci, neighbor = (
            np.where(v == change.pci, int(change.value), v) for v in (log.pci, log.neighbor_pci)
        )
        log = replace(log, pci=pci, neighbor_pci=neighbor)
    note = f"What if {change}: the checks use this setting, with the measurements as recorded."
    return replace(
        scenario,
        driven=scenario.driven or scenario,
        log=log,
        cells=tuple(changed_cell(cell, change) for cell in scenario.cells),
        settings=tuple(changed_settings(entry, change) for entry in scenario.settings),
        notes=(*scenario.notes, note),
        source=replace(scenario.source, changes=(*scenario.source.changes, str(change))),
    )


def changed_drop(drop: Drop, change: Change) -> Drop:
    if change.setting != "pci" or drop.pci != change.pci:
        return drop
    return replace(drop, pci=int(change.value), cell=f"PCI {change.value:g}")


def changed_cell(cell: Cell, change: Change) -> Cell:
    if cell.pci != change.pci or change.setting not in (*CELL_SETTINGS, "pci"):
        return cell
    value = int(change.value) if change.setting == "pci" else change.value
    return replace(cell, **{change.setting: value})  # type: ignore[arg-type]


def changed_settings(entry: Settings, change: Change) -> Settings:
    own, number = entry.pci == change.pci, int(change.value)
    if change.setting == "pci":
        listed = entry.neighbors and frozenset(
            number if p == change.pci else p for p in entry.neighbors
        )
        return replace(entry, pci=number if own else entry.pci, neighbors=listed)
    if own and change.setting == "add_neighbor":
        return replace(entry, neighbors=(entry.neighbors or frozenset()) | {number})
    if own and change.setting in CONFIGURED:
        return replace(entry, **{change.setting: change.value})  # type: ignore[arg-type]
    return entry
