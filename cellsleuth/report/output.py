"""Writes a report in the format that its name ends in."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from cellsleuth.errors import InputError
from cellsleuth.files import as_csv, check_writable, write_files
from cellsleuth.report.drives import Drive
from cellsleuth.report.features import as_geojson
from cellsleuth.report.kml import as_kml
from cellsleuth.report.sheets import as_xlsx, drop_table
from cellsleuth.report.webpage import as_html, tile_server

Format = Literal["html", "csv", "xlsx", "geojson", "kml"]
FORMATS: dict[Format, Callable[[Sequence[Drive]], str | bytes]] = {
    "html": as_html,
    "csv": lambda drives: as_csv(drop_table(drives)),
    "xlsx": as_xlsx,
    "geojson": as_geojson,
    "kml": as_kml,
}


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Finds what would stop the report, before any time is spent on the diagnosis."""
    if _format(path) == "html":
        tile_server()
    check_writable(path)
    for source in inputs:
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(
                f"--report {path} would overwrite the input {source}. Choose another name."
            )


def write_report(path: Path, drives: Sequence[Drive]) -> str:
    """Returns a line that tells the user what was written."""
    write_files({path: FORMATS[_format(path)](drives)})
    unplaced = [drive.name for drive in drives if not drive.placed.any()]
    if unplaced and _format(path) in ("geojson", "kml"):
        return f"Wrote {path}. No GPS in {', '.join(unplaced)}: those drops have no position."
    return f"Wrote {path}"


def _format(path: Path) -> Format:
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        ends = ", ".join(f".{known}" for known in FORMATS)
        raise InputError(f"--report {path} names no known format. End the name in one of {ends}.")
    return name
