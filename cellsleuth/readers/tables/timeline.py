"""Puts a table's rows in order of time, and leaves out those that have none."""

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows, clock
from cellsleuth.errors import InputError
from cellsleuth.readers.headers.columns import Column, recognise
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.times import DAY_S, DateOrder, midnights_s, seconds, utc_offset_s

_HOUR_S = 3600
# A change of the clocks is known by the rows this close to it, on either side.
_CLOCK_CHANGE_S = 120
# Summer time begins at night, in these months of either hemisphere.
_SPRING_MONTHS, _LATEST_HOUR = (3, 4, 9, 10), 3


def take_times(table: Table, order: DateOrder | None) -> Floats:
    """The times in ascending order. From here on, the table holds these rows in this order."""
    column = _time_column(table)
    try:
        times = _times_s(table, column, order)
    except InputError as error:
        raise InputError(t'The column "{column.header}" {error}.') from None
    bad = np.isnan(times)
    if bad.any():
        _check_bad_times(table, column, bad)
    _undo_clock_change(table, times, np.flatnonzero(~bad))
    if bad.any() or (times[1:] < times[:-1]).any():
        rows = np.argsort(times, kind="stable")[: np.count_nonzero(~bad)]
        table.keep(rows)
        return times[rows]
    return times


def stated_offset_s(table: Table) -> float:
    """How far the table's clock is ahead of UTC, or NaN if it does not say."""
    column = _time_column(table)
    [first] = table.texts_at(column, np.array([table.lines.argmin()]))
    return utc_offset_s(first, column.unit)


def _time_column(table: Table) -> Column:
    if column := table.find("time") or table.find("date"):
        return column
    raise InputError("The time column has no values.")


def _times_s(table: Table, column: Column, order: DateOrder | None) -> Floats:
    texts, codes = table.distinct(column)
    times = seconds(texts, column.unit, order)[codes]
    if (times >= DAY_S).any() or column.unit in ("s", "ms"):
        return times
    # A spreadsheet puts a bare time of day on its own day zero, in 1899.
    times %= DAY_S
    if dates := table.find("date"):
        texts, codes = table.distinct(dates)
        times += midnights_s(texts, order)[codes]
    # Within one stated date, or none, a step back of over twelve hours is midnight.
    rows = np.flatnonzero(~np.isnan(times))
    crossed = (np.diff(times[rows]) < -DAY_S / 2) & (np.diff(times[rows] // DAY_S) == 0)
    times[rows[1:]] += DAY_S * np.cumsum(crossed)
    return times


def _check_bad_times(table: Table, column: Column, bad: Flags) -> None:
    texts, codes = table.distinct(column)
    typed = bad & np.fromiter(map(bool, texts), bool)[codes]
    typed &= ~_repeated_headers(table, column, typed)
    if bad.all() or table.strict or typed.sum() > max(20, 0.05 * bad.size):
        row = int(typed.argmax() if typed.any() else bad.argmax())
        reason = "is not a time such as 2026-03-14 09:30:00"
        raise table.refusal(column, row, texts[codes[row]], reason)
    if typed.any():
        table.notes.append(f"{typed.sum()} rows without a time, such as totals, are left out.")


def _repeated_headers(table: Table, time: Column, untimed: Flags) -> Flags:
    """Files that were joined each bring a header, which must be like the first."""
    texts, codes = table.distinct(time)
    names = {name.casefold() for name in table.header}

    def plain(text: str) -> str:
        return " ".join(text.lstrip("\ufeff").split()).casefold()

    def is_header(text: str) -> bool:
        return text[:1].isalpha() and (text in names or recognise(text) is not None)

    heading = [code for code in np.unique(codes[untimed]).tolist() if is_header(plain(texts[code]))]
    repeated = untimed & np.isin(codes, heading)
    rows = np.flatnonzero(repeated)
    for column in table.columns if rows.size else ():
        own = "", column.header.casefold()
        if others := [text for text in table.texts_at(column, rows) if plain(text) not in own]:
            raise InputError(
                f'A second header, at or after line {table.lines[rows[0]]}, has "{others[0][:60]}" '
                f'where the first has "{column.header}". Files with other columns, or with their '
                "columns in another order, were joined. Give them separately."
            )
    return repeated


def _undo_clock_change(table: Table, times: Floats, rows: Rows) -> None:
    """On the hour, the clocks go back by an hour in autumn and forward in spring."""
    steps_s = np.diff(times[rows])
    for step in np.flatnonzero(np.abs(np.abs(steps_s) - _HOUR_S) < 2 * _CLOCK_CHANGE_S)[:2]:
        before, after = times[rows[step : step + 2]].tolist()
        hour = round(before / _HOUR_S) * _HOUR_S
        shift_s, way = (_HOUR_S, "forward") if after > before else (-_HOUR_S, "back")
        on_the_hour = (
            0 < hour - before < _CLOCK_CHANGE_S and 0 <= after - shift_s - hour < _CLOCK_CHANGE_S
        )
        # At any other time, a step forward is an hour's break.
        spring_night = clock(hour).month in _SPRING_MONTHS and clock(hour).hour <= _LATEST_HOUR
        if on_the_hour and (shift_s < 0 or spring_night):
            times[rows[step + 1 :]] -= shift_s
            table.notes.append(
                f"The clock goes {way} an hour at {clock(hour):%H:%M}. "
                "Later times are shown as if it had not."
            )
