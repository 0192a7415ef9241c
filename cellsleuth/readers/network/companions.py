"""Adds cell, configuration and signalling files to a scenario.

The latest file of each kind is remembered by its content, so that a batch of logs reads it once,
and its scenarios share one copy.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import isfinite
from pathlib import Path

from cellsleuth.drive.network import Cell, Network, Settings, Tables, Unreadable
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.readers.formats.opening import Hints, opened_file, opened_tables
from cellsleuth.readers.network.antennas import AntennaCodes
from cellsleuth.readers.network.matching import mismatch_notes
from cellsleuth.readers.network.signaling import Signaling, with_events
from cellsleuth.readers.network.sites import (
    CELL_FIELDS,
    PCI_FIELDS,
    SETTING_FIELDS,
    read_cells,
    read_settings,
    unreadable_values,
)
from cellsleuth.readers.samples import read_events
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.timeline import stated_offset_s, take_times


@dataclass(frozen=True)
class _File:
    """Two are equal if they would be read alike."""

    digest: bytes
    suffix: str
    hints: Hints
    path: Path = field(compare=False)


@dataclass(frozen=True)
class _Reading:
    """How a file was read, with each key and header under the file's role."""

    used: Mapping[str, str]
    unread: tuple[str, ...]
    notes: tuple[str, ...]
    unreadable: tuple[Unreadable, ...] = ()


def with_companions(scenario: Scenario, paths: Mapping[str, Path], hints: Hints) -> Scenario:
    """`paths` are by role: cells, config or signaling."""
    files = {role: _identified(path, hints) for role, path in paths.items()}
    notes: list[str] = []
    if "cells" in files:
        cells, settings, reading = _cells(files["cells"])
        scenario = replace(scenario, cells=cells, settings=settings or scenario.settings)
        scenario = _noted(scenario, reading)
    if "config" in files:
        settings, reading = _settings(files["config"])
        scenario = _noted(replace(scenario, settings=settings), reading)
    if "signaling" in files:
        signaling, reading = _signaling(files["signaling"])
        scenario, notes = with_events(_noted(scenario, reading), signaling, paths["signaling"].name)
    if "cells" in files or "config" in files:
        _keep_alive(scenario.network)
        notes += mismatch_notes(scenario, {role: path.name for role, path in paths.items()})
    return replace(scenario, notes=(*scenario.notes, *notes))


def read_network(cells: Path, config: Path | None, hints: Hints) -> Tables:
    """The tables alone, with no log."""
    listed, settings, reading = _cells(_identified(cells, hints))
    if config is None:
        return Tables(listed, settings, reading.unreadable, reading.notes)
    settings, other = _settings(_identified(config, hints))
    return Tables(
        listed, settings, reading.unreadable + other.unreadable, reading.notes + other.notes
    )


def _identified(path: Path, hints: Hints) -> _File:
    with opened_file(path), path.open("rb") as file:
        return _File(hashlib.file_digest(file, "sha256").digest(), path.suffix, hints, path)


@lru_cache(maxsize=1)
def _cells(file: _File) -> tuple[tuple[Cell, ...], tuple[Settings, ...], _Reading]:
    with opened_tables(file.path, file.hints, "pci", *CELL_FIELDS) as tables:
        tables = [table for table in tables if table.has(*PCI_FIELDS)] or tables
        placed = [table for table in tables if table.has("longitude")] or tables
        needs = {"PCI": PCI_FIELDS, "Longitude": ("longitude",), "Latitude": ("latitude",)}
        placed[0].require("cell table", needs)
        cells = tuple(cell for table in tables for cell in read_cells(table, AntennaCodes()))
        if not any(isfinite(cell.longitude + cell.latitude) for cell in cells):
            raise InputError("The cell table has no row with a PCI, a longitude and a latitude.")
        configured = (table for table in tables if table.has(*SETTING_FIELDS))
        settings = tuple(entry for table in configured for entry in read_settings(table))
    return cells, settings, _reading(tables, "cells")


@lru_cache(maxsize=1)
def _settings(file: _File) -> tuple[tuple[Settings, ...], _Reading]:
    with opened_tables(file.path, file.hints, "pci", *SETTING_FIELDS) as tables:
        settings = tuple(entry for table in tables for entry in read_settings(table))
        if not settings:
            raise InputError("The configuration table has no row with a PCI.")
    return settings, _reading(tables, "config")


@lru_cache(maxsize=1)
def _signaling(file: _File) -> tuple[Signaling, _Reading]:
    with opened_tables(file.path, file.hints, "time", "event") as (table, *_):
        table.require("signalling table", {"Time": ["time"], "Event Name": ["event"]})
        time_s = take_times(table, file.hints.date_order)
        events = tuple(read_events(table, time_s) or ())
    signaling = Signaling(events, float(time_s[0]), float(time_s[-1]), stated_offset_s(table))
    return signaling, _reading([table], "signaling")


@lru_cache(maxsize=1)
def _keep_alive(network: Network) -> None:
    """An index is shared while anything holds it, and a batch may hold one log at a time."""


def _reading(tables: Sequence[Table], role: str) -> _Reading:
    tabled = tables if role != "signaling" else ()
    unreadable = tuple(value for table in tabled for value in unreadable_values(table))
    return _Reading(
        {f"{role}.{key}": name for table in tables for key, name in table.used.items()},
        tuple(dict.fromkeys(f"{role}.{name}" for table in tables for name in table.unread)),
        tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        unreadable,
    )


def _noted(scenario: Scenario, reading: _Reading) -> Scenario:
    source = scenario.source
    columns, unread = {**source.columns, **reading.used}, source.unread + reading.unread
    unreadable = source.unreadable + reading.unreadable
    source = replace(source, columns=columns, unread=unread, unreadable=unreadable)
    return replace(scenario, notes=scenario.notes + reading.notes, source=source)
