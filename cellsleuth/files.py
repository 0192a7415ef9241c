"""Reading users' text files within a size limit, and writing results whole or not at all."""

import csv
import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from errno import ENOSPC
from pathlib import Path
from uuid import uuid4

from charset_normalizer import from_bytes

from cellsleuth.errors import InputError


def read_text(path: Path, limit_mb: int) -> str:
    limit = limit_mb * 10**6
    with reading(path), path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit_mb} MB.")
    decoded = from_bytes(data).best()
    if decoded is None:
        raise InputError(f"{path} is not a text file.")
    text = str(decoded)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if "\0" in str(path):
        raise InputError(f"Cannot read {str(path)!r}: a file's name cannot hold a NUL.")
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    write_files({path: text})


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """No file takes its name until all of them are written."""
    drafts = {path: path.parent / f".{uuid4().hex}.part" for path in contents}
    try:
        for path, content in contents.items():
            check_writable(path)
            data = content.encode(errors="replace") if isinstance(content, str) else content
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].touch()
                if path.exists():
                    # A file that its owner made private stays so.
                    drafts[path].chmod(path.stat().st_mode | stat.S_IWUSR)
                drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def check_writable(path: Path) -> None:
    """Finds what would stop a file from being written, before time is spent on its content."""
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a device or a pipe. Name a file.")
        folder = next((folder for folder in path.absolute().parents if folder.exists()), path)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(
            f"{path} cannot be written, as {folder} is not a writable folder. Choose another place."
        )


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the user's file, and not a draft of it, in a failure."""
    try:
        yield
    except OSError as error:
        # numpy reports a short write with no number.
        remedy = "Free some space, or choose" if error.errno in (ENOSPC, None) else "Choose"
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. {remedy} another place."
        ) from error


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return table.getvalue()


def _as_text(value: object) -> object:
    # A spreadsheet would run these as formulas.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
