"""A table's columns by meaning, from a question or a file, as numbers in the project's units."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache, cached_property
from math import nan
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.errors import InputError
from cellsleuth.readers.headers.columns import DATA, UNITS, Column
from cellsleuth.readers.tables.times import DAY_S, DateOrder, midnights_s, seconds
from cellsleuth.readers.tables.values import (
    MISSING,
    has_decimal_comma,
    has_decimal_point,
    may_be_grouped,
    numbers,
)

Distinct = tuple[Sequence[str], NDArray[np.integer]]
"""A column's texts, and for each row the index of its own. Repeats are then parsed only once."""

Parse = Callable[[Sequence[str]], list[float]]
"""Raises ValueError, with the reason, if it refuses any of the texts."""

# The decimal mark of the spreadsheets that save with each separator.
_USUAL_MARKS = {";": ",", "\t": "."}
_COMMA_SAMPLE = 1000
_BLOCK = 4096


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
    ) -> None:
        self._separator = separator
        self.header, self.columns, self.lines, self.strict = header, columns, lines, strict
        self.used: dict[str, str] = {}
        self.notes: list[str] = []
        self._whole = cache(distinct)
        self._kept: Rows | slice = slice(None)
        self._fields: dict[str, list[Column]] = {}
        for column in columns:
            self._fields.setdefault(column.field, []).append(column)

    def has(self, *fields: str) -> bool:
        return not self._fields.keys().isdisjoint(fields)

    def ranks(self, field: str) -> set[int]:
        return {column.rank for column in self._fields.get(field, ())}

    def require(self, table: str, example: str, *fields: str) -> None:
        if self.has(*fields):
            return
        mapped = {column.index for column in self.columns}
        others = {
            name[:200].casefold(): name[:200]
            for i, name in enumerate(self.header)
            if i not in mapped
        }
        words = re.findall(r"\w+", example.casefold())
        related = [name for name in others if any(word in name for word in words)]
        close = get_close_matches(example.casefold(), related or others, 1, 0 if related else 0.4)
        closest = others[close[0]] if close else "HEADER"
        key = fields[0].removesuffix("_mbps")
        remedy = "Rename or add it" if self.strict else f'Name it with --column {key}="{closest}"'
        hint = f' Closest: "{closest}".' if close else ""
        raise InputError(f'The {table} has no "{example}" column.{hint} {remedy}.')

    def find(self, field: str, rank: int = 0) -> Column | None:
        """The best column for a field that holds any value."""
        found = self.filled(field, rank)
        if not found:
            return None
        found.sort(key=attrgetter("priority"))
        if len(found) > 1 and found[0].priority == found[1].priority:
            remedy = "Remove one" if self.strict else f'Choose with --column {field}="HEADER"'
            raise InputError(
                f'The columns "{found[0].header}" and "{found[1].header}" mean the same. {remedy}.'
            )
        self.used[f"{field} {rank}" if rank else field] = found[0].described
        return found[0]

    def filled(self, field: str, rank: int = 0) -> list[Column]:
        return [
            column
            for column in self._fields.get(field, ())
            if column.rank == rank
            and not MISSING.issuperset(map(str.casefold, self._whole(column.index)[0]))
        ]

    def distinct(self, column: Column) -> Distinct:
        texts, codes = self._whole(column.index)
        return texts, codes[self._kept]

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
        scale, comma = self.scale(column), self._uses_comma(column)
        low, high = DATA["ranges"].get(column.quantity, (-1e9, 1e9))
        whole = column.field.endswith(("pci", "cell_id"))

        def scaled(texts: Sequence[str]) -> list[float]:
            values = numbers(texts, comma)
            if scale != 1:
                values = [value * scale for value in values]
            # A comparison with NaN is false, so blanks pass.
            if min(low, *values) < low or max(high, *values) > high:
                raise ValueError(f"is outside {low / scale:g} to {high / scale:g}")
            if whole and any(value % 1 > 0 for value in values):
                raise ValueError("is not a whole number")
            return values

        return self._parsed(column, scaled)

    def parsed(self, field: str, parse: Callable[[str], float], rank: int = 0) -> Floats:
        column = self.find(field, rank)
        if column is None:
            return np.full(self.lines.size, nan)
        return self._parsed(column, lambda texts: list(map(parse, texts)))

    def take_times(self, order: DateOrder | None) -> Floats:
        """The times in ascending order. From here on, columns hold these rows in this order."""
        column = self.find("time") or self.find("date")
        if column is None:
            raise InputError("The time column has no values.")
        try:
            times = self._times_s(column, order)
        except ValueError as error:
            raise InputError(f'The column "{column.header}" {error}.') from None
        bad = np.isnan(times)
        if bad.any():
            self._check_bad_times(column, bad)
        if bad.any() or (times[1:] < times[:-1]).any():
            self._kept = np.argsort(times, kind="stable")[: np.count_nonzero(~bad)]
            self.lines = self.lines[self._kept]
        return times[self._kept]

    def _check_bad_times(self, column: Column, bad: Flags) -> None:
        texts, codes = self.distinct(column)
        typed = bad & np.fromiter(map(bool, texts), bool)[codes]
        if bad.all() or self.strict or typed.sum() > max(20, 0.05 * bad.size):
            row = int(typed.argmax() if typed.any() else bad.argmax())
            reason = "is not a time such as 2026-03-14 09:30:00"
            raise self._refusal(column, row, texts[codes[row]], reason)
        if typed.any():
            self.notes.append(f"{typed.sum()} rows without a time, such as totals, are left out.")

    def _times_s(self, column: Column, order: DateOrder | None) -> Floats:
        texts, codes = self.distinct(column)
        times = seconds(texts, column.unit, order)[codes]
        if (times >= DAY_S).any() or column.unit in ("s", "ms"):
            return times
        # A spreadsheet puts a bare time of day on its own day zero, in 1899.
        times %= DAY_S
        if dates := self.find("date"):
            texts, codes = self.distinct(dates)
            times += midnights_s(texts, order)[codes]
        # Within one stated date, or none, a step back of over twelve hours is midnight.
        rows = np.flatnonzero(~np.isnan(times))
        crossed = (np.diff(times[rows]) < -DAY_S / 2) & (np.diff(times[rows] // DAY_S) == 0)
        times[rows[1:]] += DAY_S * np.cumsum(crossed)
        return times

    def _parsed(self, column: Column, parse: Parse) -> Floats:
        texts, codes = self.distinct(column)
        values, reasons = _parse_all(texts, parse)
        parsed = values[codes]
        if reasons and (bad := np.flatnonzero(np.isin(codes, list(reasons)))).size:
            code = int(codes[bad[0]])
            # One value that stands for "none" may fill a column. Many mean that it was misread.
            many = bad.size > 0.2 * np.sum(~np.isnan(parsed))
            if self.strict or (
                many and len({texts[c] for c in np.unique(codes[bad]).tolist()}) > 2
            ):
                raise self._refusal(column, int(bad[0]), texts[code], reasons[code])
            self.notes.append(
                f'{bad.size} values under "{column.header}" count as missing: '
                f'"{texts[code][:40]}" {reasons[code]}.'
            )
        return parsed

    def scale(self, column: Column) -> float:
        factors = UNITS.get(column.quantity, {column.unit: 1})
        if column.unit in factors:
            return factors[column.unit]
        units = [unit for unit in factors if unit]
        example = f"{column.header} [{units[0]}]"
        remedy = f'Write "{example}"' if self.strict else f'Add --column {column.field}="{example}"'
        raise InputError(
            f'The column "{column.header}" has no known unit. {remedy}, '
            f"with one of {', '.join(units)}."
        )

    def _refusal(self, column: Column, row: int, text: str, reason: str) -> InputError:
        return InputError(
            f'Line {self.lines[row]}: "{text[:40]}" under "{column.header}" {reason}.'
        )

    def _uses_comma(self, column: Column) -> bool:
        """As the table does, unless this column has a point that cannot be grouping thousands."""
        if self._decimal_comma:
            return not any(map(has_decimal_point, self._sample(column)))
        if self._separator not in _USUAL_MARKS or self._decimal_point:
            return False
        # No value shows which the decimal mark is, so 1.281 and 1,281 could each be either.
        doubtful = next(filter(may_be_grouped, self._sample(column)), "")
        if not doubtful or column.field.endswith(("pci", "cell_id", "arfcn")):
            return "." in doubtful
        usual = _USUAL_MARKS[self._separator]
        # Thousands have unmarked hundreds beside them, where fixed decimals have none.
        looks_grouped = any(text.isdigit() and text != "0" for text in self._sample(column))
        if (usual in doubtful) == looks_grouped:
            raise InputError(
                f'The mark in "{doubtful}" under "{column.header}" could stand for decimals or '
                "thousands. Save the file without thousands separators, or with commas between "
                "its columns."
            )
        return usual == ","

    @cached_property
    def _decimal_point(self) -> bool:
        numeric = (column for column in self.columns if column.field not in ("time", "date"))
        return any(has_decimal_point(text) for column in numeric for text in self._sample(column))

    def _sample(self, column: Column) -> Sequence[str]:
        return self._whole(column.index)[0][:_COMMA_SAMPLE]

    @cached_property
    def _decimal_comma(self) -> bool:
        samples = (self._sample(column) for column in self.columns if column.field != "neighbors")
        texts = (text for sample in samples if "," in "".join(sample) for text in sample)
        return any(map(has_decimal_comma, texts))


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
