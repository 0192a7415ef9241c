"""Reads an exported drive log."""

from dataclasses import replace
from math import nan
from pathlib import Path

import numpy as np

from cellsleuth.drive.log import Floats, Log, known, near
from cellsleuth.drive.lost_time.target import with_derived_target
from cellsleuth.drive.scenario import Rates, Scenario, Source
from cellsleuth.drive.units import rate
from cellsleuth.errors import InputError
from cellsleuth.readers.connection import rnti_events
from cellsleuth.readers.direction import in_direction
from cellsleuth.readers.formats.opening import Hints, opened_tables
from cellsleuth.readers.gps import without_false_fixes
from cellsleuth.readers.headers.columns import RATE_FIELDS
from cellsleuth.readers.outages import glitch_limit_mbps, with_outages_as_zeros
from cellsleuth.readers.overlap import require_one_recording
from cellsleuth.readers.resample import resample
from cellsleuth.readers.samples import (
    as_log,
    read_columns,
    read_events,
    require_drive,
    with_pci_generation,
)
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.timeline import stated_offset_s, take_times
from cellsleuth.readers.tables.values import MISSING

# A ping's result is logged when it ends. The download stops before it, and takes a moment after.
_PING_BEFORE_S, _PING_AFTER_S = 2, 1


def read_log(path: Path, threshold_mbps: float | None, hints: Hints) -> Scenario:
    with opened_tables(path, hints, "time", *RATE_FIELDS) as (table, *unread):
        require_drive(table, "log")
        time_s = take_times(table, hints.date_order)
        if np.unique(time_s).size * 10 < time_s.size and not (time_s % 60).any():
            raise InputError("The times have no seconds. Export the log again with them.")
        table, direction, other_test = in_direction(table, time_s, hints.direction)
        columns = read_columns(table)
        if other_test is not None:
            columns["paused"] = np.where(other_test, 1, columns.get("paused", nan))
        require_one_recording(table, time_s, columns)
        sampled = _with_pings(as_log(*resample(time_s, columns)), table, time_s)
        limit_mbps = glitch_limit_mbps(known(sampled.throughput_mbps))
        glitches = sampled.throughput_mbps > limit_mbps
        log = with_outages_as_zeros(sampled.take(~glitches) if glitches.any() else sampled)
        log, gps_notes = without_false_fixes(with_pci_generation(log, table))
        events = read_events(table, time_s)
        if events is None:
            events = rnti_events(table, time_s, log)
    notes = [*table.notes, *gps_notes]
    if glitches.any():
        notes.append(
            f"Throughput samples over {rate(limit_mbps)} Mbps are left out as counter glitches: "
            f"{glitches.sum()}."
        )
    if unread:
        notes.append(f"Sheets with other columns are not read: {len(unread)}.")
    rates = known(columns.get("throughput_mbps", sampled.throughput_mbps))
    mean_mbps = float(rates[rates <= limit_mbps].mean())
    source = Source(path.name, table.used, float(time_s[0]), float(time_s[-1]), mean_mbps)
    scenario = Scenario(
        log,
        (),
        threshold_mbps or nan,
        events=None if events is None else tuple(events),
        notes=tuple(notes),
        source=replace(
            source, direction=direction, unread=table.unread, utc_offset_s=stated_offset_s(table)
        ),
        unmended=Rates(sampled.time_s, sampled.throughput_mbps, sampled.paused),
    )
    return with_derived_target(scenario) if threshold_mbps is None else scenario


def _with_pings(log: Log, table: Table, time_s: Floats) -> Log:
    pings_s = time_s[table.parsed("ping", lambda text: text.casefold() not in MISSING) == 1]
    # Where every row has a ping, it runs beside the download and pauses nothing.
    if not 0 < pings_s.size < time_s.size / 4:
        return log
    pinging = near(log.time_s, pings_s, _PING_BEFORE_S, _PING_AFTER_S)
    return replace(log, paused=np.where(pinging, 1, log.paused))
