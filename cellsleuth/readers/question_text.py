"""Splits a question's text into its tables and the prose around them."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from cellsleuth.errors import InputError
from cellsleuth.readers.headers.columns import map_header, recognise
from cellsleuth.readers.tables.delimited import SEPARATORS, split_line
from cellsleuth.readers.tables.table import Distinct, Table

MAX_COLUMNS = 500
MAX_TABLES = 20

_UNMISTAKABLE = "|\t"
"""The separators that sentences do not hold."""
_NUMERIC = re.compile(r"[-+\u2212]?\d[-+\d.,:/ TZe]*")


@dataclass(frozen=True)
class _Block:
    header: list[str]
    separator: str
    rows: dict[int, list[str]]
    """By line number."""

    def holds(self, cells: list[str]) -> bool:
        wide = self.separator in _UNMISTAKABLE or 2 * len(cells) > len(self.header)
        return wide and len(cells) - cells.count("") > 1 and any(map(_NUMERIC.fullmatch, cells))

    def add(self, cells: list[str], line: int) -> None:
        width = len(self.header)
        if any(self.header[len(cells) :]) or any(cells[width:]):
            raise InputError(
                f"Line {line} has {len(cells)} values, but its table has {width} columns. "
                'Write "-" for a missing value.'
            )
        self.rows[line] = cells

    def table(self) -> Table:
        codes, texts = np.arange(len(self.rows)), list(zip(*self.rows.values(), strict=False))

        def distinct(index: int) -> Distinct:
            return texts[index] if texts else (), codes

        lines = np.array(list(self.rows), dtype=np.intp)
        return Table(self.header, map_header(self.header), lines, distinct, True, self.separator)


def split_tables(text: str) -> tuple[list[Table], list[str]]:
    """A table's rows are the lines of values from its header to the next header."""
    blocks: list[_Block] = []
    prose: list[str] = []
    block: _Block | None = None
    for position, line in enumerate(text.splitlines(), start=1):
        if not line.strip(SEPARATORS + " :-+=\u00a0"):
            continue
        cells = _cells(line, block.separator) if block else []
        if block and block.holds(cells):
            block.add(cells, position)
        elif opened := _headed(line):
            block = next((seen for seen in blocks if seen.header == opened.header), opened)
            if block is opened:
                blocks.append(block)
        else:
            prose.append(line.strip(SEPARATORS + ' "'))
        if len(blocks) > MAX_TABLES:
            raise InputError(f"Line {position}: a question may hold at most {MAX_TABLES} tables.")
    return [block.table() for block in blocks], prose


def _cells(line: str, separator: str) -> list[str]:
    if line.count(separator) > MAX_COLUMNS:
        if separator in _UNMISTAKABLE:
            raise InputError(f"A table may have at most {MAX_COLUMNS} columns.")
        return []
    try:
        return split_line(line, separator)
    except csv.Error:
        return []


def _headed(line: str) -> _Block | None:
    for separator in SEPARATORS:
        if separator in line:
            cells = _cells(line, separator)
            known = len(list(filter(recognise, cells)))
            if known >= 2 or (separator in _UNMISTAKABLE and _are_names(cells)):
                return _Block(cells, separator, {})
    return None


def _are_names(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= 3 and not any(map(_NUMERIC.fullmatch, cells))
