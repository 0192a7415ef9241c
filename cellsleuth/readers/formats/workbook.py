"""Reads a workbook's sheets, once it is known that they fit in memory."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineWorkbook

from cellsleuth.errors import InputError

MAX_UNPACKED_MB = 1000
MAX_SHEET_CELLS = 50_000_000
MAX_TEXT_MB = 200
"""Of a sheet, with a shared string counted once for each cell that holds it."""

_CHUNK_BYTES = 2**22
# A cell or a row that has only a style takes no room.
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>\s*<(?!/)""")
_FILLED_ROW = re.compile(rb"""row r=["'](\d{1,9})["'][^<>/]*>\s*<(?:\w+:)?c\b(?![^<>]*r=)""")
_SHARED_CELL = re.compile(rb"""t\s*=\s*["']s["'](?:[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<)?""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")


def sheet_rows(path: Path) -> Iterator[Iterator[Sequence[object]]]:
    """For each sheet, its rows from the first, and from the first column that holds anything."""
    with ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * 10**6:
            raise InputError(f"The workbook unpacks to over {MAX_UNPACKED_MB} MB. Save it as CSV.")
        lengths = _shared_lengths(archive)
        for name in archive.namelist():
            _check_sheet(_chunks(archive, name), lengths)
    with CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield sheet.iter_rows() if sheet.height else iter(())


def _shared_lengths(archive: ZipFile) -> list[int]:
    """The size of each shared string, and after them that of the longest."""
    parts = (entry for entry in archive.infolist() if "sharedstrings" in entry.filename.lower())
    lengths: list[int] = []
    if part := max(parts, key=lambda entry: entry.file_size, default=None):
        _check_text(part.file_size)
        starts = (match.start() for match in _SHARED_STRING.finditer(archive.read(part)))
        lengths = np.diff(np.fromiter(starts, int), append=part.file_size).tolist()
    return [*lengths, max(lengths, default=0)]


def _chunks(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Each ends with a whole cell."""
    rest = b""
    with archive.open(name) as part:
        while read := part.read(_CHUNK_BYTES):
            chunk, end, rest = (rest + read).rpartition(b"c>")
            if not end:
                chunk, rest = rest, b""
            yield chunk + end
    yield rest


def _check_sheet(chunks: Iterator[bytes], lengths: Sequence[int]) -> None:
    """A sheet is loaded as a full grid, with a copy of a shared string in each of its cells."""
    height, width, text_bytes, longest = 0, 1, 0, len(lengths) - 1
    for chunk in chunks:
        cells = _FILLED_CELL.findall(chunk)
        rows = {row for _, row in cells}.union(_FILLED_ROW.findall(chunk))
        height = max([height, *map(int, rows)])
        width = max([width, *map(_column_number, {letters for letters, _ in cells})])
        if height * width > MAX_SHEET_CELLS:
            raise InputError(f"A sheet spans over {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
        shared = _SHARED_CELL.findall(chunk)
        text_bytes += sum(lengths[min(int(index or longest), longest)] for index in shared)
        _check_text(text_bytes)


def _check_text(size: int) -> None:
    if size > MAX_TEXT_MB * 10**6:
        raise InputError(
            f"A sheet holds over {MAX_TEXT_MB} MB of text. Shorten it, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))
