"""Opens a user's file as tables, with what the user says about it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cellsleuth.errors import InputError
from cellsleuth.files import reading
from cellsleuth.readers.formats.sheets import read_tables
from cellsleuth.readers.headers.columns import field_named
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.times import DateOrder


@dataclass(frozen=True)
class Hints:
    """What the user says about their files."""

    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None


@contextmanager
def opened_tables(path: Path, hints: Hints, *wanted: str) -> Iterator[list[Table]]:
    """Names the file in any refusal."""
    for key in hints.columns:
        field_named(key)
    with reading(path):
        try:
            yield read_tables(path, wanted, hints.columns)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
