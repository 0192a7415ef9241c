"""Opens a user's file as tables, with what the user says about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cellsleuth.drive.scenario import Direction
from cellsleuth.errors import InputError
from cellsleuth.files import reading
from cellsleuth.readers.formats.sheets import read_tables
from cellsleuth.readers.headers.columns import field_named
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.times import DateOrder

MAX_FILE_MB = 4000


@dataclass(frozen=True)
class Hints:
    """What the user says about their files."""

    columns: tuple[tuple[str, str], ...] = ()
    """Fields, each with its header."""
    date_order: DateOrder | None = None
    direction: Direction | None = None


@contextmanager
def opened_file(path: Path) -> Iterator[None]:
    """Names the file in any refusal."""
    with reading(path):
        try:
            if path.stat().st_size > MAX_FILE_MB * 10**6:
                raise InputError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")
            if path.is_char_device() or path.is_fifo():
                raise InputError("It is a device or a pipe. Name a file.")
            yield
        except InputError as error:
            raise InputError(t"{path}: {error}") from None


@contextmanager
def opened_tables(path: Path, hints: Hints, *wanted: str) -> Iterator[list[Table]]:
    for key, _ in hints.columns:
        field_named(key)
    with opened_file(path):
        yield read_tables(path, wanted, dict(hints.columns))
