"""Splits delimited text into fields, and finds its header under any usual separator."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence

SEPARATORS = "|\t;,"
TITLE_ROWS = 50
"""A header is looked for among this many rows."""

_LONGEST_HEADER_LINE = 100_000


def split_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """A field in quotes may run over several lines. Raises csv.Error."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_line(line: str, separator: str) -> list[str]:
    """The fields of one line, without the spaces around them. Raises csv.Error."""
    fields = (
        next(split_rows([line.replace("\r", "")], separator))
        if '"' in line
        else line.split(separator)
    )
    return list(map(str.strip, fields))


def find_header(
    lines: Sequence[str], fit: Callable[[list[str]], tuple[int, ...]]
) -> tuple[int, str, list[str]]:
    """The position, separator and fields of the first line that fits best."""
    readings = (
        (position, separator, split_line(line[:_LONGEST_HEADER_LINE], separator))
        for separator in SEPARATORS
        for position, line in enumerate(lines[:TITLE_ROWS])
    )
    return max(readings, key=lambda reading: fit(reading[2]))
