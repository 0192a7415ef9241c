"""Reads an exported drive log, with any cell, configuration and signalling files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path

import numpy as np

from cellsleuth.drive.drops import TARGET_SHARE, good_level_mbps
from cellsleuth.drive.log import Floats, Log, known, near
from cellsleuth.drive.scenario import Scenario, Source
from cellsleuth.drive.units import rate
from cellsleuth.errors import InputError
from cellsleuth.files import reading
from cellsleuth.readers.antennas import AntennaCodes
from cellsleuth.readers.gps import without_false_fixes
from cellsleuth.readers.resample import resample
from cellsleuth.readers.samples import as_log, read_columns, read_events, require_drive
from cellsleuth.readers.sites import CELL_FIELDS, SETTING_FIELDS, read_cells, read_settings
from cellsleuth.readers.tables.columns import RATE_FIELDS, field_named
from cellsleuth.readers.tables.sheets import read_tables
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.times import DateOrder
from cellsleuth.readers.tables.values import MISSING

# A ping's result is logged when it ends. The download stops before it, and takes a moment after.
_PING_BEFORE_S, _PING_AFTER_S = 2, 1


@dataclass(frozen=True)
class Hints:
    """What the user says about their files."""

    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None


def read_log(path: Path, threshold_mbps: float | None, hints: Hints) -> Scenario:
    with _opened(path, hints, "time", *RATE_FIELDS) as (table, *unread):
        require_drive(table, "log")
        time_s = table.take_times(hints.date_order)
        if np.unique(time_s).size * 10 < time_s.size and not (time_s % 60).any():
            raise InputError("The times have no seconds. Export the log again with them.")
        columns = read_columns(table)
        log, gps_notes = without_false_fixes(as_log(*resample(time_s, columns)))
        log = _with_pings(log, table, time_s)
        events = read_events(table, time_s)
        rates = known(columns.get("throughput_mbps", log.throughput_mbps))
        target = "given"
        if threshold_mbps is None:
            level = good_level_mbps(log)
            if not level > 0:
                raise InputError("Throughput is 0 throughout. Give a target with --threshold.")
            threshold_mbps = float(f"{TARGET_SHARE * level:.3g}")
            target = f"{TARGET_SHARE:.0%} of the log's good level of {rate(level)} Mbps"
    skipped = [f"Sheets with other columns are not read: {len(unread)}."] if unread else []
    span = float(time_s[0]), float(time_s[-1])
    return Scenario(
        log,
        (),
        threshold_mbps,
        events=None if events is None else tuple(events),
        notes=(*table.notes, *gps_notes, *skipped),
        source=Source(path.name, table.used, *span, float(rates.mean()), target, target != "given"),
    )


def with_cells(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with _opened(path, hints, "pci", *CELL_FIELDS) as tables:
        tables = [table for table in tables if table.has("pci")] or tables
        cells = tuple(cell for table in tables for cell in read_cells(table, AntennaCodes()))
        if not any(isfinite(cell.longitude + cell.latitude) for cell in cells):
            raise InputError("The cell table has no row with a PCI, a longitude and a latitude.")
        configured = (table for table in tables if table.has(*SETTING_FIELDS))
        settings = tuple(entry for table in configured for entry in read_settings(table))
    added = replace(scenario, cells=cells, settings=settings or scenario.settings)
    return _noted(added, tables, "cells")


def with_settings(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with _opened(path, hints, "pci", *SETTING_FIELDS) as tables:
        settings = tuple(entry for table in tables for entry in read_settings(table))
        if not settings:
            raise InputError("The configuration table has no row with a PCI.")
    return _noted(replace(scenario, settings=settings), tables, "config")


def with_signaling(scenario: Scenario, path: Path, hints: Hints) -> Scenario:
    with _opened(path, hints, "time", "event") as (table, *_):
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


@contextmanager
def _opened(path: Path, hints: Hints, *wanted: str) -> Iterator[list[Table]]:
    """Names the file in any refusal."""
    for key in hints.columns:
        field_named(key)
    with reading(path):
        try:
            yield read_tables(path, wanted, hints.columns)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _noted(scenario: Scenario, tables: list[Table], role: str) -> Scenario:
    used = {f"{role}.{key}": name for table in tables for key, name in table.used.items()}
    source = replace(scenario.source, columns={**scenario.source.columns, **used})
    notes = (note for table in tables for note in table.notes)
    return replace(scenario, notes=(*scenario.notes, *notes), source=source)


def _with_pings(log: Log, table: Table, time_s: Floats) -> Log:
    pings_s = time_s[table.parsed("ping", lambda text: text.casefold() not in MISSING) == 1]
    # Where every row has a ping, it runs beside the download and pauses nothing.
    if not 0 < pings_s.size < time_s.size / 4:
        return log
    pinging = near(log.time_s, pings_s, _PING_BEFORE_S, _PING_AFTER_S)
    return replace(log, paused=np.where(pinging, 1, log.paused))
