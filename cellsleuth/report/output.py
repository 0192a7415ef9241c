"""Writes a report in the format that its name ends in."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cellsleuth.errors import InputError
from cellsleuth.files import write_csv, write_text
from cellsleuth.report.drives import Drive
from cellsleuth.report.features import as_geojson
from cellsleuth.report.kml import as_kml
from cellsleuth.report.sheets import as_xlsx, drop_table
from cellsleuth.report.webpage import as_html, tile_server

_WRITERS: dict[str, Callable[[Path, Sequence[Drive]], None]] = {
    ".html": lambda path, drives: write_text(path, as_html(drives)),
    ".csv": lambda path, drives: write_csv(path, drop_table(drives)),
    ".xlsx": lambda path, drives: _write_bytes(path, as_xlsx(drives)),
    ".geojson": lambda path, drives: write_text(path, as_geojson(drives)),
    ".kml": lambda path, drives: write_text(path, as_kml(drives)),
}
SUFFIXES = tuple(_WRITERS)


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Finds what would stop the report, before any time is spent on the diagnosis."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"--report {path} names no known format. End the name in one of {', '.join(SUFFIXES)}."
        )
    if path.is_dir():
        raise InputError(f"--report {path} is a folder. Name a file in it.")
    for source in inputs:
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(
                f"--report {path} would overwrite the input {source}. Choose another name."
            )
    folder = next(folder for folder in path.absolute().parents if folder.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(
            f"--report {path} cannot be written, as {folder} is not a writable folder. "
            "Choose another place."
        )
    if path.suffix.lower() == ".html":
        tile_server()


def write_report(path: Path, drives: Sequence[Drive]) -> str:
    """Returns a line that tells the user what was written."""
    suffix = path.suffix.lower()
    _WRITERS[suffix](path, drives)
    unplaced = [drive.name for drive in drives if not drive.placed.any()]
    if unplaced and suffix in (".geojson", ".kml"):
        return f"Wrote {path}. No GPS in {', '.join(unplaced)}: those drops have no position."
    return f"Wrote {path}"


def _write_bytes(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)
