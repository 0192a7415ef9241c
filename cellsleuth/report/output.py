"""Writes a report in the format that its name ends in."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from cellsleuth.errors import InputError
from cellsleuth.files import (
    check_replaceable,
    check_writable,
    is_unedited,
    with_checksum,
    write_files,
)
from cellsleuth.report import first_release
from cellsleuth.report.drives import Report
from cellsleuth.report.features import as_geojson
from cellsleuth.report.kml import as_kml
from cellsleuth.report.sheets import as_drops_csv, as_xlsx
from cellsleuth.report.webpage import as_html, tile_server

Format = Literal["html", "csv", "xlsx", "geojson", "kml"]
FORMATS: dict[Format, Callable[[Report], str | bytes]] = {
    "html": as_html,
    "csv": as_drops_csv,
    "xlsx": as_xlsx,
    "geojson": as_geojson,
    "kml": as_kml,
}


def rendered(format: Format, report: Report) -> bytes:
    return with_checksum(FORMATS[format](report))


def check_destination(path: Path, inputs: Iterable[Path], overwrite: bool = False) -> None:
    """Finds what would stop the report, before any time is spent on the diagnosis."""
    if report_format(path) == "html":
        tile_server()
    check_writable(path)
    for source in inputs:
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(
                f"--report {path} would overwrite the input {source}. Choose another name."
            )
    check_replaceable(path, _is_report, overwrite)


def write_report(path: Path, report: Report, overwrite: bool = False) -> str:
    """Returns a line that tells the user what was written."""
    write_rendered(path, FORMATS[report_format(path)](report), overwrite)
    if report_format(path) in ("geojson", "kml"):
        unplaced = ", ".join(drive.name for drive in report.drives if not drive.placed.any())
        if unplaced:
            return f"Wrote {path}. No GPS in {unplaced}: those drops have no position."
    return f"Wrote {path}"


def write_rendered(path: Path, content: str | bytes, overwrite: bool) -> None:
    write_files({path: with_checksum(content)}, _is_report, overwrite)


def _is_report(data: bytes) -> bool:
    return is_unedited(data, first_release.is_report)


def report_format(path: Path) -> Format:
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        ends = ", ".join(f".{known}" for known in FORMATS)
        raise InputError(f"--report {path} names no known format. End the name in one of {ends}.")
    return name
