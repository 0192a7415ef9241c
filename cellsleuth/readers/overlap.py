"""Refuses a log that holds two recordings of the same seconds, which would be averaged."""

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows, clock, near
from cellsleuth.drive.stretches import Stretches
from cellsleuth.errors import InputError
from cellsleuth.readers.carriers import Columns
from cellsleuth.readers.resample import HOLD_S
from cellsleuth.readers.samples import rate_column
from cellsleuth.readers.tables.table import Table

_LEAST_ROWS = 8
_STEP_BACK_S = 5
_POSITION = "latitude", "longitude"
_MIXED = "Rows of another phone may be mixed in."
_TWO_PHONES = (
    "The file holds two phones, or a row for each cell. "
    "Export the serving cell of each phone to its own file."
)
_SECOND_S = 1.1
_JUMP_DB, _JUMPS = 4, 40
# By how much two rows differ if they are of two phones: any other cell, or about 200 m.
_APART = {"pci": 0.5, "lte_pci": 0.5, "cell_id": 0.5, "latitude": 0.002, "longitude": 0.003}


def require_one_recording(table: Table, time_s: Floats, columns: Columns) -> None:
    """Also blanks, in `columns`, the positions that alternate between two places."""
    rates = rate_column(columns).reshape(time_s.size, -1)
    rows = np.flatnonzero(~np.isnan(rates).all(axis=1))
    if rows.size > _LEAST_ROWS:
        _check_one_pass(table.lines[rows], time_s[rows], np.nansum(rates[rows], axis=1))
    mixed_s = {
        field: _back_and_forth_s(time_s, columns[field], apart)
        for field, apart in _APART.items()
        if field in columns
    }
    for field, changes_s in mixed_s.items():
        if changes_s.size:
            _check_one_phone(table, field, time_s[rows], columns[field][rows], changes_s[0])
            if field in _POSITION:
                columns[field][near(time_s, changes_s, HOLD_S, HOLD_S)] = np.nan
    for field in "rsrp_dbm", "lte_rsrp_dbm":
        if field in columns:
            _check_one_signal(table, field, time_s[rows], columns[field][rows])


def _check_one_pass(lines: Rows, time_s: Floats, mbps: Floats) -> None:
    """One recording after another: the times start again, and fall between those before."""
    in_file = np.argsort(lines, kind="stable")
    steps = np.diff(time_s[in_file])
    back = steps < -_STEP_BACK_S
    # A file that was sorted by another column steps back all the time.
    if not 0 < back.sum() <= 0.1 * back.size or not (steps > 0).any():
        return
    recording = np.empty(lines.size, dtype=np.intp)
    recording[in_file] = np.append(0, back.cumsum())
    usual_s = np.quantile(steps[steps > 0], 0.1)
    mixed = (np.diff(recording) != 0) & (np.diff(time_s) < 0.75 * usual_s)
    crowded = np.convolve(mixed, np.ones(3 * _LEAST_ROWS))[: mixed.size] >= _LEAST_ROWS
    # A file that was appended to itself agrees with itself, and does no harm.
    if (clashes := np.flatnonzero(mixed & crowded & (np.diff(mbps) != 0))).size:
        row = clashes[0]
        first, second = sorted(lines[row : row + 2])
        raise InputError(
            f"Lines {first} and {second} are both of {clock(time_s[row]):%H:%M:%S}: the times "
            "start again. The file holds two phones, two days without their dates, or the "
            "repeated hour of a clock change. Give each part as its own file."
        )


def _check_one_phone(
    table: Table, field: str, time_s: Floats, values: Floats, first_s: float
) -> None:
    """Takes the rows with a throughput. Real exports do hold other rows of another phone."""
    finding = _finding(table, field, first_s)
    if _back_and_forth_s(time_s, values, _APART[field]).size > time_s.size / 2:
        raise InputError(f"{finding} {_TWO_PHONES}")
    if not any(_MIXED in note for note in table.notes):
        blanked = " Positions count as missing there." * (field in _POSITION)
        table.notes.append(f"{finding} {_MIXED}{blanked}")


def _check_one_signal(table: Table, field: str, time_s: Floats, rsrp_dbm: Floats) -> None:
    """Two phones on one cell. Fading makes one phone's RSRP jump too, but not on every row."""
    rows = np.flatnonzero(~np.isnan(rsrp_dbm))
    # Rows of one instant come in any order.
    rows = rows[np.lexsort((rsrp_dbm[rows], time_s[rows]))]
    jumps = np.abs(np.diff(rsrp_dbm[rows]))[1:] >= _JUMP_DB
    runs = Stretches.of(jumps & (time_s[rows[2:]] - time_s[rows[:-2]] <= _SECOND_S))
    if (first := runs.first[runs.end - runs.first >= _JUMPS]).size:
        raise InputError(f"{_finding(table, field, time_s[rows[first[0]]])} {_TWO_PHONES}")


def _finding(table: Table, field: str, first_s: float) -> str:
    # The plain columns of an LTE log are filed under the LTE leg.
    header = table.used.get(field) or table.used[field.removeprefix("lte_")]
    return f'"{header}" goes back and forth within a second, from {clock(first_s):%H:%M:%S}.'


def _back_and_forth_s(time_s: Floats, values: Floats, apart: float) -> Floats:
    """When a value leaves and comes back within a second, if it does so often."""
    rows = np.flatnonzero(~np.isnan(values))
    time_s, values = time_s[rows], values[rows]
    moves = np.abs(np.diff(values)) > apart
    # With one row a second each, two phones change the value twice in a second.
    changes_s = time_s[1:][moves]
    rapid_s = changes_s[:-2][changes_s[2:] - changes_s[:-2] <= _SECOND_S]
    often = rapid_s.size >= max(2 * _LEAST_ROWS, 0.1 * rows.size)
    return rapid_s if often and _returns(values, moves, apart) else rapid_s[:0]


def _returns(values: Floats, moves: Flags, apart: float) -> bool:
    visited = values[1:][moves]
    return bool(np.mean(np.abs(visited[2:] - visited[:-2]) <= apart) > 0.3)
