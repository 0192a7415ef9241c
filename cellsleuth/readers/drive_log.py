"""Reads an exported drive log."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cellsleuth.drive.drops import TARGET_SHARE, good_level_mbps
from cellsleuth.drive.log import Floats, Log, known, near
from cellsleuth.drive.scenario import Scenario, Source
from cellsleuth.drive.units import rate
from cellsleuth.errors import InputError
from cellsleuth.readers.formats.opening import Hints, opened_tables
from cellsleuth.readers.gps import without_false_fixes
from cellsleuth.readers.headers.columns import RATE_FIELDS
from cellsleuth.readers.resample import resample
from cellsleuth.readers.samples import as_log, read_columns, read_events, require_drive
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING

# A ping's result is logged when it ends. The download stops before it, and takes a moment after.
_PING_BEFORE_S, _PING_AFTER_S = 2, 1


def read_log(path: Path, threshold_mbps: float | None, hints: Hints) -> Scenario:
    with opened_tables(path, hints, "time", *RATE_FIELDS) as (table, *unread):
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


def _with_pings(log: Log, table: Table, time_s: Floats) -> Log:
    pings_s = time_s[table.parsed("ping", lambda text: text.casefold() not in MISSING) == 1]
    # Where every row has a ping, it runs beside the download and pauses nothing.
    if not 0 < pings_s.size < time_s.size / 4:
        return log
    pinging = near(log.time_s, pings_s, _PING_BEFORE_S, _PING_AFTER_S)
    return replace(log, paused=np.where(pinging, 1, log.paused))
