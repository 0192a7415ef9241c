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


def scan_blocks(
    source: Path | bytes, separator: str, line_end: str, titles: list[str], width: int
) -> Iterator[pl.LazyFrame]:
    """The first `width` columns as text, of the rows under the title lines and the header."""
    title = line_end.join(titles)
    quoted = _has_quoted_fields(source, separator + line_end, title)
    # polars takes the number of columns from the first line, so each later block gets a header too.
    header, skipped, title_quotes = b"", len(titles), title.count('"')
    with _opened(source) as file:
        while start := file.read(BLOCK_BYTES):
            parts = [header, start, file.readline()]
            if quoted:
                parts += _rest_of_field(file, sum(map(_quotes, parts)) - title_quotes)
            yield pl.scan_csv(
                b"".join(parts),
                has_header=False,
                skip_lines=skipped,
                separator=separator,
                eol_char=line_end,
                quote_char='"' if quoted else None,
                infer_schema=False,
                encoding="utf8-lossy",
                truncate_ragged_lines=True,
            ).slice(1)
            header, skipped, title_quotes = (separator.join("x" * width) + line_end).encode(), 0, 0


def _rest_of_field(file: BinaryIO, quotes: int) -> Iterator[bytes]:
    """A field in quotes may hold line ends, and a block must not end within it."""
    while quotes % 2 and (line := file.readline()):
        quotes += line.count(b'"')
        yield line


def _has_quoted_fields(source: Path | bytes, starts: str, title: str) -> bool:
    """A quote within a field, as in 5" mast, is only text. polars would join the rows up to the
    next one, and it may drop those after a quote that is never closed without a word."""
    opening = re.compile(rf'(?:^|[{re.escape(starts)}\ufeff]) ?"')
    quotes, opened = -title.count('"'), -len(opening.findall(title))
    with _opened(source) as file:
        while chunk := file.read(2**20) + file.readline():
            if b'"' in chunk:
                quotes += _quotes(chunk)
                if opened <= 0:
                    opened += len(opening.findall(chunk.decode(errors="replace")))
    if opened > 0 and quotes % 2:
        raise InputError('The file is damaged: it has a quote (") that is never closed.')
    return opened > 0


def _quotes(data: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"')))


def _opened(source: Path | bytes) -> BinaryIO:
    return BytesIO(source) if isinstance(source, bytes) else source.open("rb")
