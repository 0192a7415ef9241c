"""Adds a cell, configuration or signalling file to a scenario."""

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from pathlib import Path

from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.readers.formats.opening import Hints, opened_tables
from cellsleuth.readers.network.antennas import AntennaCodes
from cellsleuth.readers.network.sites import CELL_FIELDS, SETTING_FIELDS, read_cells, read_settings
from cellsleuth.readers.samples import read_events
from cellsleuth.readers.tables.table import Table


def with_companions(scenario: Scenario, paths: Mapping[str, Path], hints: Hints) -> Scenario:
    """`paths` are by role: cells, config or signaling."""
    for role, add in (
        ("cells", with_cells),
        ("config", with_settings),
        ("signaling", with_signaling),
    ):
        if role in paths:
            scenario = add(scenario, paths[role], hints)
    return scenario


def with_cells(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with opened_tables(path, hints, "pci", *CELL_FIELDS) as tables:
        tables = [table for table in tables if table.has("pci")] or tables
        cells = tuple(cell for table in tables for cell in read_cells(table, AntennaCodes()))
        if not any(isfinite(cell.longitude + cell.latitude) for cell in cells):
            raise InputError("The cell table has no row with a PCI, a longitude and a latitude.")
        configured = (table for table in tables if table.has(*SETTING_FIELDS))
        settings = tuple(entry for table in configured for entry in read_settings(table))
    added = replace(scenario, cells=cells, settings=settings or scenario.settings)
    return _noted(added, tables, "cells")


def with_settings(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with opened_tables(path, hints, "pci", *SETTING_FIELDS) as tables:
        settings = tuple(entry for table in tables for entry in read_settings(table))
        if not settings:
            raise InputError("The configuration table has no row with a PCI.")
    return _noted(replace(scenario, settings=settings), tables, "config")


def with_signaling(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with opened_tables(path, hints, "time", "event") as (table, *_):
        table.require("signalling table", "Time", "time")
        table.require("signalling table", "Event Name", "event")
        time_s = table.take_times(hints.date_order)
        events = read_events(table, time_s) or []
    log_s = scenario.log.time_s
    if time_s[-1] < log_s[0] - 60 or time_s[0] > log_s[-1] + 60:
        note = f"{path.name} is not used, as its times lie outside those of {scenario.source.name}."
        return replace(scenario, notes=(*scenario.notes, note))
    if not events:
        table.notes.append(f"{path.name} names no known event, such as a handover or a failure.")
    merged = tuple(sorted({*events, *(scenario.events or ())}))
    return _noted(replace(scenario, events=merged), [table], "signaling")


def _noted(scenario: Scenario, tables: list[Table], role: str) -> Scenario:
    used = {f"{role}.{key}": name for table in tables for key, name in table.used.items()}
    source = replace(scenario.source, columns={**scenario.source.columns, **used})
    notes = (note for table in tables for note in table.notes)
    return replace(scenario, notes=(*scenario.notes, *notes), source=source)
