"""Opens a CSV, TSV, xlsx or Parquet file as a Table, and reads only the columns that are known."""

import csv
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import batched, chain, islice
from lzma import LZMAError
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import polars as pl
from charset_normalizer import from_bytes
from charset_normalizer.utils import is_multi_byte_encoding
from python_calamine import CalamineError

from cellsleuth.errors import InputError
from cellsleuth.readers.formats.blocks import scan_blocks
from cellsleuth.readers.formats.packed import PackedColumns
from cellsleuth.readers.formats.parquet import UndecodedError, collect_apart, scan_parquet
from cellsleuth.readers.formats.workbook import sheet_rows
from cellsleuth.readers.headers.columns import Column, map_header
from cellsleuth.readers.tables.delimited import TITLE_ROWS, find_header, split_line
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING

MAX_ROWS = 5_000_000
MAX_COLUMNS = 5000
MAX_KNOWN_COLUMNS = 500
MAX_VALUES = 250_000_000
"""In the known columns."""

_HEAD_BYTES = 500_000
_BLOCKS_AHEAD = 2
_SHEET_BLOCK = 2000
_VALUE = re.compile(r"[-+\d][-+\d.,:/_ TZe]*")
_UNREADABLE = (
    pl.exceptions.PolarsError,
    CalamineError,
    csv.Error,
    UnicodeError,
    pl.exceptions.PanicException,
    UndecodedError,
    BadZipFile,
    # zipfile raises these for an archive that is cut off, packed in another way, or locked.
    EOFError,
    zlib.error,
    LZMAError,
    RuntimeError,
)


@dataclass(frozen=True)
class _Header:
    row: int
    names: list[str]
    columns: tuple[Column, ...]
    separator: str = ""
    first_rows: Sequence[Sequence[str]] = ()

    def fit(self, wanted: Sequence[str]) -> tuple[int, int, int]:
        fields = {column.field for column in self.columns}
        return len(fields.intersection(wanted)), len(fields), sum(map(bool, self.names))

    @property
    def most_rows(self) -> int:
        if len(self.columns) > MAX_KNOWN_COLUMNS:
            raise InputError(f"The file is past the limit of {MAX_KNOWN_COLUMNS} known columns.")
        return min(MAX_ROWS, MAX_VALUES // max(len(self.columns), 1))


Sheets = list[tuple[_Header, Iterable[pl.LazyFrame]]]
"""Each header, and the known columns under it in blocks of rows."""


def read_tables(path: Path, wanted: Sequence[str], named: Mapping[str, str]) -> list[Table]:
    """The header is the row, under any separator, with most `wanted` fields.

    A workbook gives a table for each layout of sheet that fits too, the best first.
    """
    readers = {".xlsx": _workbook, ".xlsm": _workbook, ".parquet": _parquet}
    try:
        sheets = readers.get(path.suffix.lower(), _delimited)(path, wanted, named)
        return [_table(*sheet) for sheet in sheets]
    except _UNREADABLE as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"The file is damaged, or not of the kind that its name says: {reason}"
        ) from None


def _table(header: _Header, blocks: Iterable[pl.LazyFrame]) -> Table:
    most, packed, rows = header.most_rows, PackedColumns(header.columns), 0
    for frame in _collected(block.head(most + 1) for block in blocks):
        if (rows := rows + frame.height) > most:
            raise InputError(f"The file has more than the limit of {most:,} rows.")
        packed.add(frame)
    lines = np.arange(rows) + header.row + 2
    return Table(
        header.names, header.columns, lines, packed.take, False, header.separator, header.first_rows
    )


def _collected(blocks: Iterable[pl.LazyFrame]) -> Iterator[pl.DataFrame]:
    """In order. The next few are parsed while the caller works on one."""
    with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:
        coming = deque[Future[pl.DataFrame]]()
        for block in blocks:
            coming.append(pool.submit(lambda lazy: lazy.collect(engine="streaming"), block))
            if len(coming) > _BLOCKS_AHEAD:
                yield coming.popleft().result()
        yield from (future.result() for future in coming)


def _header(position: int, row: Sequence[object], named: Mapping[str, str]) -> _Header:
    if len(row) > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS} columns.")
    names = [" ".join(str(cell).split()) for cell in row]
    words = ["" if _VALUE.fullmatch(name) else name for name in names]
    return _Header(position, words, map_header(words, named))


def _delimited(path: Path, wanted: Sequence[str], named: Mapping[str, str]) -> Sheets:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    decoded = from_bytes(head).best()
    if decoded is None:
        raise InputError("The file is not a text, xlsx or Parquet file.")
    if not str(decoded).strip():
        raise InputError("The file is empty.")
    text = str(decoded)
    line_end = "\n" if "\n" in text else "\r"
    lines = text.split(line_end, TITLE_ROWS)[:TITLE_ROWS]
    position, separator, names = find_header(lines, lambda row: _header(0, row, named).fit(wanted))
    first_rows = [split_line(line[:100_000], separator) for line in lines[position + 1 : -1]]
    header = replace(_header(position, names, named), separator=separator, first_rows=first_rows)
    if not header.columns:
        return [(header, [])]
    if "time" in wanted:
        header = replace(header, columns=_without_superseded(header))
    # Names and numbers are ASCII in every one-byte encoding, so only wider ones are converted.
    wide = is_multi_byte_encoding(decoded.encoding) and not decoded.encoding.startswith("utf_8")
    source = path.read_bytes().decode(decoded.encoding).encode() if wide else path
    if line_end == "\r":
        source = (source if isinstance(source, bytes) else path.read_bytes()).replace(b"\r", b"\n")
    scans = scan_blocks(source, separator, lines[: header.row], [c.index for c in header.columns])
    return [(header, scans)]


def _without_superseded(header: _Header) -> tuple[Column, ...]:
    """A log may have several columns for a field. Once one has a value, the worse go unparsed."""
    best: dict[tuple[str, bool], int] = {}
    for column in header.columns:
        texts = (row[column.index] for row in header.first_rows if column.index < len(row))
        if any(map(_VALUE.fullmatch, (text for text in texts if text not in MISSING))):
            key = column.key, column.is_uplink
            best[key] = min(column.priority, best.get(key, column.priority))
    return tuple(
        c for c in header.columns if c.priority <= best.get((c.key, c.is_uplink), c.priority)
    )


def _parquet(path: Path, wanted: Sequence[str], named: Mapping[str, str]) -> Sheets:
    scan = scan_parquet(path)
    header = _header(0, collect_apart(scan.head(0)).columns, named)
    texts = [pl.nth(c.index).cast(pl.String).alias(str(c.index)) for c in header.columns]
    return [(header, [collect_apart(scan.select(texts).head(header.most_rows + 1)).lazy()])]


def _workbook(path: Path, wanted: Sequence[str], named: Mapping[str, str]) -> Sheets:
    layouts: dict[tuple[str, ...], tuple[_Header, list[pl.LazyFrame]]] = {}
    for rows in sheet_rows(path):
        top = list(islice(rows, TITLE_ROWS))
        headers = (_header(*row, named) for row in enumerate(top or [[]]))
        header = max(headers, key=lambda header: header.fit(wanted))
        body = top[header.row + 1 :]
        header = replace(header, first_rows=[list(map(str, row)) for row in body])
        frames = layouts.setdefault(tuple(header.names), (header, []))[1]
        for block in batched(chain(body, rows), _SHEET_BLOCK, strict=False):
            columns = {
                str(column.index): [str(row[column.index]).removesuffix(".0") for row in block]
                for column in header.columns
            }
            frames.append(pl.LazyFrame(columns, schema=dict.fromkeys(columns, pl.String)))
    if not layouts:
        raise InputError("The workbook has no sheets.")
    ranked = sorted(layouts.values(), key=lambda entry: entry[0].fit(wanted), reverse=True)
    enough = min(2, ranked[0][0].fit(wanted)[0])
    return [(head, parts) for head, parts in ranked if head.fit(wanted)[0] >= enough]
