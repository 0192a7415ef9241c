"""Reading users' text files within a size limit, and writing results whole or not at all.

A result replaces a file only if nothing is lost by it: the file is empty, holds the same result, or
is an earlier result that nobody has edited. Any other file stays, unless the user says otherwise.
"""

import csv
import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from errno import ENOSPC
from functools import partial
from pathlib import Path
from uuid import uuid4

from charset_normalizer import from_bytes

from cellsleuth.errors import InputError

BLANK_CHECKSUM = "cellsleuth-" + "0" * 16
"""A result holds this where its format has room for it, and `with_checksum` fills it in."""
_CHECKSUM = re.compile(rb"cellsleuth-[0-9a-f]{16}")
_LARGEST_RESULT_MB = 1000
DRAFTS = ".*.part"
"""The names of files that are being written. A kill may leave one."""

type IsOurs = Callable[[bytes], bool]
"""Whether a file's content is an earlier result, as cellsleuth wrote it."""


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


def write_files(
    contents: Mapping[Path, str | bytes],
    is_ours: IsOurs = lambda _: False,
    overwrite: bool | None = None,
) -> None:
    """No file takes its name until all of them are written. See `check_replaceable`."""
    encoded = {path: _encoded(content) for path, content in contents.items()}
    for path, data in encoded.items():
        check_replaceable(path, partial(_same_or, is_ours, data), overwrite)
    # A link stays a link, and the file that it points to is replaced.
    targets = {path: path.resolve() for path in contents}
    drafts = {path: target.with_name(f".{uuid4().hex}.part") for path, target in targets.items()}
    try:
        for path, draft in drafts.items():
            with writing(path):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.touch()
                if path.exists():
                    # A file that its owner made private stays so.
                    draft.chmod(path.stat().st_mode | stat.S_IWUSR)
                draft.write_bytes(encoded[path])
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(targets[path])
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_listed(folder: Path, contents: Mapping[str, str], overwrite: bool) -> None:
    """For a run's results, whose formats have no room for a checksum. The folder lists them."""
    listing = folder / ".checksums"
    # Release 0.1.0 kept no list, and the folder is known to be a run's.
    listed = listing.read_bytes().decode(errors="replace").split() if listing.exists() else None
    files = {folder / name: _encoded(text) for name, text in contents.items()}
    for path in files:
        check_replaceable(path, lambda data: not listed or _checksum(data) in listed, overwrite)
    checksums = dict.fromkeys([*(listed or ()), *map(_checksum, files.values())])
    write_files({listing: "\n".join(checksums)} | files, overwrite=True)


def replace_text(path: Path, text: str) -> None:
    """For the working files in a folder that a run has claimed."""
    write_files({path: text}, overwrite=True)


def check_replaceable(path: Path, is_ours: IsOurs, overwrite: bool | None = None) -> None:
    """`overwrite` is the command's --overwrite, or None if it has no such option."""
    check_writable(path)
    if overwrite or not path.exists(follow_symlinks=False):
        return
    if path.exists() and path.stat().st_size <= _LARGEST_RESULT_MB * 10**6:
        with reading(path):
            earlier = path.read_bytes()
        if not earlier or is_ours(earlier):
            return
    option = "" if overwrite is None else ", or add --overwrite"
    raise InputError(
        f"{path} exists, and is not an earlier result of this command, or was edited since. "
        f"It is left as it is. Move it, or choose another name{option}."
    )


def with_checksum(content: str | bytes) -> bytes:
    data = _encoded(content)
    return data.replace(BLANK_CHECKSUM.encode(), _checksum(data).encode())


def is_unedited(data: bytes, from_first_release: IsOurs) -> bool:
    """By its checksum. Release 0.1.0 wrote none, so its results are known by their form."""
    if checksums := _CHECKSUM.findall(data):
        return with_checksum(data.replace(checksums[-1], BLANK_CHECKSUM.encode())) == data
    return from_first_release(data)


def _checksum(data: bytes) -> str:
    return f"cellsleuth-{hashlib.sha256(data).hexdigest()[:16]}"


def _same_or(is_ours: IsOurs, new: bytes, earlier: bytes) -> bool:
    return earlier == new or is_ours(earlier)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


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


def as_excel_csv(rows: Iterable[Iterable[object]]) -> str:
    """Excel on Windows reads UTF-8 only after a byte order mark, which ASCII does not need."""
    text = as_csv(rows)
    return text if text.isascii() else f"\N{BYTE ORDER MARK}{text}"


def _as_text(value: object) -> object:
    # A spreadsheet would run these as formulas.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
