"""Splits a question's text into its tables and the prose around them."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from math import nan

import numpy as np

from cellsleuth.drive.columns import RANGES, Column, recognise
from cellsleuth.drive.scenario import Floats
from cellsleuth.drive.values import has_decimal_comma, number, seconds
from cellsleuth.errors import InputError

SEPARATORS = "|\t;,"
MAX_COLUMNS = 500

_UNMISTAKABLE = "|\t"
"""The separators that sentences do not hold."""
_NUMERIC = re.compile(r"[-+\u2212]?\d[-+\d.,:/ TZe]*")


@dataclass(frozen=True)
class Table:
    header: list[str]
    separator: str
    rows: dict[int, list[str]]
    """By line number."""

    @cached_property
    def columns(self) -> list[tuple[int, Column]]:
        return [(i, column) for i, name in enumerate(self.header) if (column := recognise(name))]

    def has(self, field: str) -> bool:
        return any(column.field == field for _, column in self.columns)

    def ranks(self, field: str) -> set[int]:
        return {column.rank for _, column in self.columns if column.field == field}

    def require(self, field: str, table: str, example: str) -> None:
        if self.has(field):
            return
        others = [name for name in self.header if name and not recognise(name)]
        closest = get_close_matches(example, [name[:200] for name in others], n=1, cutoff=0.4)
        hint = f'Closest: "{closest[0]}". Rename it' if closest else "Add one"
        raise InputError(f'The {table} has no "{example}" column. {hint}.')

    def texts(self, field: str) -> list[str]:
        found = self._find(field)
        return [row[found[0]] if found else "" for row in self.rows.values()]

    def times_s(self) -> Floats:
        return self.parsed("time", seconds)

    def numbers(self, field: str, rank: int = 0) -> Floats:
        """A column in the field's own unit, with NaN for blanks or if it is absent."""
        found = self._find(field, rank)
        if found is None:
            return np.full(len(self.rows), nan)
        scale = found[1].scale()
        low, high = RANGES.get(field, (-1e9, 1e9))

        def value(text: str) -> float:
            scaled = number(text, self._decimal_comma) * scale
            if scaled < low or scaled > high:
                raise ValueError(f"is outside {low / scale:g} to {high / scale:g}")
            return scaled

        return self.parsed(field, value, rank)

    def parsed(self, field: str, parse: Callable[[str], float], rank: int = 0) -> Floats:
        values = np.full(len(self.rows), nan)
        if found := self._find(field, rank):
            index, column = found
            for position, (line, row) in enumerate(self.rows.items()):
                try:
                    values[position] = parse(row[index])
                except ValueError as error:
                    raise InputError(
                        f'Line {line}: "{row[index][:40]}" under "{column.header}" {error}.'
                    ) from None
        return values

    def _find(self, field: str, rank: int = 0) -> tuple[int, Column] | None:
        found = [(i, c) for i, c in self.columns if c.field == field and c.rank == rank]
        if len(found) > 1:
            raise InputError(
                f'The columns "{found[0][1].header}" and "{found[1][1].header}" '
                "mean the same. Remove one."
            )
        return found[0] if found else None

    @cached_property
    def _decimal_comma(self) -> bool:
        values = (row[index] for row in self.rows.values() for index, _ in self.columns)
        return any("," in value and has_decimal_comma(value) for value in values)


def split_tables(text: str) -> tuple[list[Table], list[str]]:
    """A table's rows are the lines of values from its header to the next header."""
    tables: list[Table] = []
    prose: list[str] = []
    table: Table | None = None
    for position, line in enumerate(text.splitlines(), start=1):
        if not line.strip(SEPARATORS + " :-+=\u00a0"):
            continue
        cells = _cells(line, table.separator) if table else []
        if table and _is_row(cells, table):
            table.rows[position] = _fitted(cells, table, position)
        elif opened := next(_headers(line), None):
            table = next((known for known in tables if known.header == opened.header), opened)
            if table is opened:
                tables.append(table)
        else:
            prose.append(line.strip(SEPARATORS + ' "'))
        if len(tables) > 20:
            raise InputError(f"Line {position}: a question may hold at most 20 tables.")
    return tables, prose


def _cells(line: str, separator: str) -> list[str]:
    if line.count(separator) > MAX_COLUMNS:
        if separator in _UNMISTAKABLE:
            raise InputError(f"A table may have at most {MAX_COLUMNS} columns.")
        return []
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _headers(line: str) -> Iterator[Table]:
    for separator in SEPARATORS:
        if separator in line:
            cells = _cells(line, separator)
            known = sum(recognise(cell) is not None for cell in cells)
            if known >= 2 or (separator in _UNMISTAKABLE and _are_names(cells)):
                yield Table(cells, separator, {})


def _are_names(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= 3 and not any(map(_NUMERIC.fullmatch, cells))


def _is_row(cells: list[str], table: Table) -> bool:
    filled = [cell for cell in cells if cell]
    wide = table.separator in _UNMISTAKABLE or 2 * len(cells) > len(table.header)
    return wide and len(filled) > 1 and any(map(_NUMERIC.fullmatch, filled))


def _fitted(cells: list[str], table: Table, line: int) -> list[str]:
    width = len(table.header)
    used = max(index for index, name in enumerate(table.header) if name) + 1
    if len(cells) < used or any(cells[width:]):
        raise InputError(
            f"Line {line} has {len(cells)} values, but its table has {width} columns. "
            'Write "-" for a missing value.'
        )
    return cells
