"""Parses delimited text a block at a time, so that memory does not grow with the file's width."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from cellsleuth.errors import InputError

BLOCK_BYTES = 2**24
_PIECE_BYTES = 2**18
_BLOCK_VALUES = 5_000_000


def scan_blocks(
    source: Path | bytes, separator: str, titles: list[str], columns: list[int]
) -> Iterator[pl.LazyFrame]:
    """The rows under the title lines and the header, as text. Columns are named by index."""
    quoted = _has_quoted_fields(source, separator, "\n".join(titles))
    # polars takes the number of columns from the first line, so each block gets one that is full.
    header = f"{separator.join('x' * (max(columns) + 1))}\n".encode()
    chosen = [pl.nth(index).alias(str(index)) for index in columns]
    with _opened(source) as file:
        for _ in titles:
            file.readline()
        if (names := file.readline()) and quoted:
            list(_rest_of_field(file, _count(b'"', names)))
        while pieces := list(_pieces(file, _BLOCK_VALUES // len(columns))):
            parts = [header, *pieces, file.readline()]
            if quoted:
                parts += _rest_of_field(file, sum(_count(b'"', part) for part in parts))
            scan = pl.scan_csv(
                b"".join(parts),
                separator=separator,
                quote_char='"' if quoted else None,
                has_header=False,
                infer_schema=False,
                encoding="utf8-lossy",
                truncate_ragged_lines=True,
            )
            yield scan.slice(1).select(chosen)


def _pieces(file: BinaryIO, lines: int) -> Iterator[bytes]:
    """One block. Even an empty line takes room in every column, so its lines are limited too."""
    room = BLOCK_BYTES
    while room > 0 and lines > 0 and (piece := file.read(min(_PIECE_BYTES, room, lines))):
        room, lines = room - len(piece), lines - _count(b"\n", piece)
        yield piece


def _rest_of_field(file: BinaryIO, quotes: int) -> Iterator[bytes]:
    """A field in quotes may hold line ends, and a block must not end within it."""
    while quotes % 2 and (line := file.readline()):
        quotes += line.count(b'"')
        yield line


def _has_quoted_fields(source: Path | bytes, separator: str, title: str) -> bool:
    """A quote within a field, as in 5" mast, is only text. polars would join the rows up to the
    next one, and it may drop those after a quote that is never closed without a word."""
    opening = re.compile(rf'(?:^|[{re.escape(separator)}\n\ufeff]) ?"')
    quotes, opened = -title.count('"'), -len(opening.findall(title))
    with _opened(source) as file:
        while chunk := file.read(_PIECE_BYTES) + file.readline():
            if b'"' in chunk:
                quotes += _count(b'"', chunk)
                if opened <= 0:
                    opened += len(opening.findall(chunk.decode(errors="replace")))
    if opened > 0 and quotes % 2:
        raise InputError('The file is damaged: it has a quote (") that is never closed.')
    return opened > 0


def _count(byte: bytes, data: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def _opened(source: Path | bytes) -> BinaryIO:
    return BytesIO(source) if isinstance(source, bytes) else source.open("rb")
