"""A table's columns by meaning, from a question or a file, as numbers in the project's units."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from math import nan
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from cellsleuth.drive.log import Floats, Rows, known
from cellsleuth.errors import InputError
from cellsleuth.readers.headers.columns import DATA, RATE_FIELDS, UNITS, Column, split_header
from cellsleuth.readers.headers.hints import (
    Unknown,
    closest,
    missing_columns,
    naming,
    naming_with_unit,
)
from cellsleuth.readers.tables.marks import DecimalMarks
from cellsleuth.readers.tables.values import MISSING, degrees, numbers, without_units

Distinct = tuple[Sequence[str], NDArray[np.integer]]
"""A column's texts, and for each row the index of its own. Repeats are then parsed only once."""

Parse = Callable[[Sequence[str]], list[float]]
"""Raises ValueError, with the reason, if it refuses any of the texts."""

_MARK_SAMPLE = 1000
_BLOCK = 4096
_LEAST_PEAK_MBPS = 5


class Table:
    """A strict table refuses any bad value. Another blanks a few, and says so in `notes`."""

    def __init__(
        self,
        header: Sequence[str],
        columns: Sequence[Column],
        lines: Rows,
        distinct: Callable[[int], Distinct],
        strict: bool,
        separator: str,
        first_rows: Sequence[Sequence[str]] = (),
    ) -> None:
        self.header, self.lines, self.strict = header, lines, strict
        self.uplink_columns = [column for column in columns if column.is_uplink]
        """These are set aside. See `uplink`."""
        columns = [column for column in columns if not column.is_uplink]
        self.used: dict[str, str] = {}
        self.notes: list[str] = []
        self.blanked: dict[Column, tuple[Rows, Mapping[int, str]]] = {}
        """The rows whose value was refused, and the reason for each of the column's texts."""
        self._first_rows = first_rows
        self._whole = whole = cache(distinct)
        self._marks = DecimalMarks(
            [*columns, *self.uplink_columns], lambda c: whole(c.index)[0][:_MARK_SAMPLE], separator
        )
        self._kept: Rows | slice = slice(None)
        self._read: set[int] = set()
        self._index(columns)

    @property
    def has_uplink(self) -> bool:
        return any(column.field in RATE_FIELDS for column in self.uplink_columns)

    def copy(self) -> Table:
        """What is read from the copy leaves no mark on this table."""
        table = copy(self)
        table.used, table.notes = dict(self.used), list(self.notes)
        table.blanked, table._read = dict(self.blanked), set(self._read)
        return table

    def uplink(self) -> Table:
        """A copy with the uplink's columns in place of the downlink's."""
        rates = [c for c in self.columns if c.field in RATE_FIELDS and not c.named_by_user]
        # Beside a downlink rate, a plain "MCS" is the downlink's too.
        plain_too = any(c.is_downlink or self.has_uplink for c in rates)
        own = {column.key for column in self.uplink_columns}

        def is_shared(column: Column) -> bool:
            if column.named_by_user or column.quantity not in DATA["directed"]:
                return not column.is_downlink
            return not (column.is_downlink or plain_too or column.key in own)

        # In a log, "Tx Power" is the phone's.
        shared = (
            replace(column, field="tx_power_dbm") if column.field == "power_dbm" else column
            for column in filter(is_shared, self.columns)
        )
        table = self.copy()
        table._index([*shared, *self.uplink_columns])
        return table

    def _index(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._fields: dict[str, list[Column]] = {}
        for column in columns:
            self._fields.setdefault(column.field, []).append(column)

    @property
    def unread(self) -> tuple[str, ...]:
        """The headers whose values nothing has taken so far."""
        return tuple(
            name[:200] for i, name in enumerate(self.header) if name and i not in self._read
        )

    @property
    def unknown(self) -> Unknown:
        mapped = {column.index for column in self.columns}
        return {
            name[:200]: [row[index] for row in self._first_rows if index < len(row)]
            for index, name in enumerate(self.header)
            if name and index not in mapped
        }

    def has(self, *fields: str) -> bool:
        return not self._fields.keys().isdisjoint(fields)

    def ranks(self, field: str) -> set[int]:
        return {column.rank for column in self._fields.get(field, ())}

    def require(self, table: str, needs: Mapping[str, Sequence[str]]) -> None:
        """`needs` has, under an example header, the fields of which any one will do."""
        missing = {fields[0]: name for name, fields in needs.items() if not self.has(*fields)}
        if missing and self.strict:
            name = next(iter(missing.values()))
            close = closest(split_header(name)[0], self.unknown)
            near = f' Closest: "{close}".' if close else ""
            raise InputError(f'The {table} has no "{name}" column.{near} Rename or add it.')
        if missing:
            raise missing_columns(table, missing, self.unknown)

    def find(self, field: str, rank: int = 0) -> Column | None:
        """The best column for a field that holds any value."""
        if field not in self._fields or not (found := self.filled(field, rank)):
            return None
        best = min(found, key=attrgetter("priority"))
        for other in found:
            if other is not best and other.priority == best.priority:
                if not self._alike(best, other):
                    self.skip_or_refuse(best, self._ambiguity(best, other))
                    return None
                self._read.add(other.index)
        self.used[best.key] = best.described
        return best

    def filled(self, field: str, rank: int = 0) -> list[Column]:
        return [
            column
            for column in self._fields.get(field, ())
            if column.rank == rank
            # Files that were joined repeat their header among the values.
            and not (MISSING | {column.header.casefold()}).issuperset(
                map(str.casefold, self._whole(column.index)[0])
            )
        ]

    def distinct(self, column: Column) -> Distinct:
        self._read.add(column.index)
        texts, codes = self._whole(column.index)
        return texts, codes[self._kept]

    def texts_at(self, column: Column, rows: Rows) -> set[str]:
        texts, codes = self._whole(column.index)
        return {texts[code] for code in np.unique(codes[self._kept][rows]).tolist()}

    def keep(self, rows: Rows) -> None:
        """From here on, columns hold these rows in this order. Call it once."""
        self._kept, self.lines = rows, self.lines[rows]

    def texts(self, field: str) -> list[str]:
        column = self.find(field)
        if column is None:
            return [""] * self.lines.size
        texts, codes = self.distinct(column)
        return list(map(list(texts).__getitem__, codes.tolist()))

    def numbers(self, field: str, rank: int = 0) -> Floats:
        """NaN for blanks, or throughout if the column is absent."""
        column = self.find(field, rank)
        return self.column_numbers(column) if column else np.full(self.lines.size, nan)

    def column_numbers(self, column: Column) -> Floats:
        try:
            values = self._parsed(column, self._number_parser(column))
            if column.layout_unit and column.quantity == "throughput_mbps":
                self._check_layout_unit(column, known(values))
        except InputError as error:
            self.skip_or_refuse(column, error)
            return np.full(self.lines.size, nan)
        return values

    def parsed(self, field: str, parse: Callable[[str], float], rank: int = 0) -> Floats:
        column = self.find(field, rank)
        if column is None:
            return np.full(self.lines.size, nan)
        return self._parsed(column, lambda texts: list(map(parse, texts)))

    def scale(self, column: Column) -> float:
        factors = UNITS.get(column.quantity, {column.unit: 1})
        if column.unit not in factors:
            raise self._unknown_unit(column)
        return factors[column.unit]

    def refusal(self, column: Column, row: int, text: str, reason: str) -> InputError:
        return InputError(
            f'Line {self.lines[row]}: "{text[:40]}" under "{column.header}" {reason}.'
        )

    def skip_or_refuse(self, column: Column, error: InputError) -> None:
        """A column that a diagnosis can do without gets a note in place of the refusal."""
        if column.quantity not in DATA["optional"] and (self.strict or not column.is_neighbor):
            raise error
        self.used.pop(column.key, None)
        self._read.discard(column.index)
        self.notes.append(f'"{column.header}" is not read. {error}')

    def _number_parser(self, column: Column) -> Parse:
        scale, comma = self.scale(column), self._marks.uses_comma(column)
        low, high = DATA["ranges"].get(column.quantity, (-1e9, 1e9))
        whole = column.field.endswith(("pci", "cell_id"))
        read = degrees if column.field in ("longitude", "latitude") else numbers

        def scaled(texts: Sequence[str]) -> list[float]:
            try:
                values = read(texts, comma)
            except ValueError:
                values = read(without_units(texts, _typed_units(column)), comma)
            if scale != 1:
                values = [value * scale for value in values]
            # A comparison with NaN is false, so blanks pass.
            if min(low, *values) < low or max(high, *values) > high:
                raise ValueError(f"is outside {low / scale:g} to {high / scale:g}")
            if whole and any(value % 1 > 0 for value in values):
                raise ValueError("is not a whole number")
            return values

        return scaled

    def _parsed(self, column: Column, parse: Parse) -> Floats:
        texts, codes = self.distinct(column)
        values, reasons = _parse_all(texts, parse)
        parsed = values[codes]
        if reasons and (bad := np.flatnonzero(np.isin(codes, list(reasons)))).size:
            code = int(codes[bad[0]])
            # One value that stands for "none" may fill a column. Many mean that it was misread.
            many = bad.size > 0.2 * np.sum(~np.isnan(parsed))
            if self.strict or (many and len(self.texts_at(column, bad)) > 2):
                raise self.refusal(column, int(bad[0]), texts[code], reasons[code])
            self.blanked[column] = bad, reasons
            self.notes.append(
                f'{bad.size} values under "{column.header}" count as missing: '
                f'"{texts[code][:40]}" {reasons[code]}.'
            )
        return parsed

    def _check_layout_unit(self, column: Column, mbps: Floats) -> None:
        """A table may keep a vendor's headers after its values were converted to Mbps."""
        written = mbps / self.scale(column)
        # Kbit/s are logged as whole numbers, and an idle phone does log only a few.
        idle = column.unit == "kbps" and np.allclose(written, written.round())
        if 0 < mbps.max(initial=0) < _LEAST_PEAK_MBPS and not idle:
            raise self._unknown_unit(column)

    def _unknown_unit(self, column: Column) -> InputError:
        finding = f'The column "{column.header}" has no known unit.'
        if self.strict:
            units = ", ".join(filter(None, UNITS[column.quantity]))
            return InputError(f"{finding} Write one of {units} in brackets after it.")
        return InputError(t"{finding} Add {naming_with_unit(column.field, column.header)}.")

    def _alike(self, one: Column, other: Column) -> bool:
        (texts, codes), (other_texts, other_codes) = map(self._whole, (one.index, other.index))
        pairs = np.unique(np.column_stack([codes, other_codes]), axis=0).tolist()
        headers = one.header, other.header
        values = ((texts[a], other_texts[b]) for a, b in pairs)
        return one.unit == other.unit and all(a == b or (a, b) == headers for a, b in values)

    def _ambiguity(self, one: Column, other: Column) -> InputError:
        finding = f'The columns "{one.header}" and "{other.header}" mean the same, but differ.'
        if self.strict or one.rank or one.header.casefold() == other.header.casefold():
            return InputError(f"{finding} Remove one.")
        return InputError(t"{finding} Choose with {naming(one.field, 'HEADER')}.")


def _typed_units(column: Column) -> tuple[str, ...]:
    """What may follow a value, as in "30 m", and leave its meaning as the header has it."""
    ending = column.quantity.rpartition("_")[2]
    return (column.unit,) if column.unit else (ending, "°") if ending == "deg" else (ending,)


def _parse_all(texts: Sequence[str], parse: Parse) -> tuple[Floats, dict[int, str]]:
    """The values, with NaN and a reason for each text that is refused."""
    values, reasons = np.empty(len(texts)), {}
    for start in range(0, len(texts), _BLOCK):
        block = texts[start : start + _BLOCK]
        try:
            values[start : start + _BLOCK] = parse(block)
        except ValueError:
            for code, text in enumerate(block, start):
                try:
                    [values[code]] = parse([text])
                except ValueError as error:
                    values[code], reasons[code] = nan, str(error)
    return values, reasons
