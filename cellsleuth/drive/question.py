"""Reads a TeleLogs-style question: a drive table, a cell table, a target and options."""

import re
from math import isfinite, isnan

import numpy as np

from cellsleuth.drive.antennas import DEFAULT_TILT_CODE, AntennaCodes, stated_codes
from cellsleuth.drive.columns import UNITS
from cellsleuth.drive.scenario import Cell, Floats, Log, Option, Scenario
from cellsleuth.drive.tables import Table, split_tables
from cellsleuth.drive.values import MISSING, QUANTITY, stated_number
from cellsleuth.errors import InputError

MAX_QUESTION_MB = 2
MAX_OPTIONS = 100

_RATES = UNITS["throughput_mbps"]
_TARGET = re.compile(
    r"(?:below|under|less than|lower than|<|target|threshold)(?: of| is| the|:)?[ *]{0,3}"
    rf"{QUANTITY}\s?({'|'.join(_RATES)})",
    re.I,
)
_OPTION = re.compile(
    r"[-*• ]{0,4}[(\[]?([A-Za-z]{0,2}\d{1,3}|[A-Za-z])\*{0,2}"
    r"(?: ?[:\uff1a](?!\d)|[)\]]:?|\.\s|\s[-\u2013]\s|\t)[*\s]{0,9}(\S.*)"
)


def read_question(text: str, threshold_mbps: float | None = None) -> Scenario:
    """`threshold_mbps` is the target for a question that states none."""
    if len(text) > MAX_QUESTION_MB * 10**6:
        raise InputError(f"The question is larger than the limit of {MAX_QUESTION_MB} MB.")
    tables, prose = split_tables(text)
    drive = _drive_table(tables)
    notes = []
    log = _log(drive)
    sites = [table for table in tables if table is not drive and _describes_cells(table)]
    codes = stated_codes(prose)
    cells = tuple(dict.fromkeys(cell for table in sites for cell in _cells(table, codes)))
    if not cells:
        notes.append("The question has no cell table.")
    options, other_prose = _options(prose)
    stated = _stated_target_mbps(other_prose)
    if stated is not None and threshold_mbps not in (None, stated):
        notes.append(f"The question's target of {stated:g} Mbps is used, not the one given.")
    target = threshold_mbps if stated is None else stated
    if target is None:
        raise InputError(
            'The question states no throughput target, such as "below 600 Mbps". '
            "Add one, or give it with --threshold."
        )
    if not (isfinite(target) and target > 0):
        raise InputError(f"The throughput target must be above 0 Mbps, not {target:g}.")
    return Scenario(log, cells, target, options, text, tuple(notes))


def _drive_table(tables: list[Table]) -> Table:
    drives = [table for table in tables if any(map(table.has, ("throughput_mbps", "rsrp_dbm")))]
    drives = [table for table in drives if table.rows] or drives
    drives = drives or [table for table in tables if table.has("time") and len(table.columns) > 1]
    if not drives:
        raise InputError(
            "No drive-test table was found. A question needs a table with a header line, "
            'such as "Time|Serving PCI|Throughput (Mbps)", and one line for each sample.'
        )
    if len(drives) > 1:
        raise InputError(f"The question has {len(drives)} different drive-test tables. Keep one.")
    drive = drives[0]
    drive.require("time", "drive-test table", "Time")
    drive.require("throughput_mbps", "drive-test table", "DL Throughput (Mbps)")
    if not drive.rows:
        raise InputError("The drive-test table has a header but no samples.")
    return drive


def _log(table: Table) -> Log:
    time_s = table.times_s()
    order = np.argsort(time_s, kind="stable")
    ranks = sorted(table.ranks("neighbor_pci") | table.ranks("neighbor_rsrp_dbm")) or [1]

    def neighbors(field: str) -> Floats:
        return np.column_stack([table.numbers(field, rank) for rank in ranks])[order]

    plain = "throughput_mbps", "longitude", "latitude", "speed_kmh", "pci", "rsrp_dbm", "sinr_db"
    columns = {field: table.numbers(field)[order] for field in (*plain, "prb")}
    if np.isnan(columns["throughput_mbps"]).all():
        raise InputError("The drive-test table's throughput column has no values.")
    _blank_null_island(columns["longitude"], columns["latitude"])
    return Log(
        time_s=time_s[order],
        neighbor_pci=neighbors("neighbor_pci"),
        neighbor_rsrp_dbm=neighbors("neighbor_rsrp_dbm"),
        **columns,
    )


def _blank_null_island(longitude: Floats, latitude: Floats) -> None:
    # Receivers without a fix, and site sheets without a survey, write 0, 0.
    unknown = (longitude == 0) & (latitude == 0)
    longitude[unknown] = latitude[unknown] = np.nan


def _describes_cells(table: Table) -> bool:
    located = any(map(table.has, ("longitude", "height_m", "azimuth_deg")))
    return located and bool(table.rows) and not table.has("time")


def _cells(table: Table, codes: AntennaCodes) -> list[Cell]:
    table.require("pci", "cell table", "PCI")
    electrical = table.numbers("electrical_tilt_deg")
    electrical[electrical == DEFAULT_TILT_CODE] = codes.default_tilt_deg
    tilt = _either(table.numbers("downtilt_deg"), table.numbers("mechanical_tilt_deg") + electrical)
    beamwidth = _either(
        table.numbers("vertical_beamwidth_deg"), table.parsed("beam_scenario", codes.beamwidth_deg)
    )
    azimuth = table.numbers("azimuth_deg") + np.nan_to_num(table.numbers("digital_azimuth_deg"))
    longitude, latitude = table.numbers("longitude"), table.numbers("latitude")
    _blank_null_island(longitude, latitude)
    height, arfcn = table.numbers("height_m"), table.numbers("arfcn")
    figures = np.column_stack([longitude, latitude, height, azimuth, tilt, beamwidth, arfcn])
    rows = zip(table.numbers("pci"), table.texts("site"), figures.tolist(), strict=True)
    return [Cell(int(pci), _site(site), *row) for pci, site, row in rows if not isnan(pci)]


def _either(preferred: Floats, other: Floats) -> Floats:
    return np.where(np.isnan(preferred), other, preferred)


def _site(text: str) -> str:
    # A spreadsheet drops the leading zeros of the IDs that it takes for numbers.
    name = text.casefold()
    return "" if name in MISSING else name.lstrip("0") or "0"


def _options(prose: list[str]) -> tuple[tuple[Option, ...], list[str]]:
    """The longest run of labelled lines, and the prose without it."""
    runs: list[dict[int, Option]] = [{}]
    for position, line in enumerate(prose):
        if match := _OPTION.match(line):
            runs[-1][position] = Option(match[1], match[2])
        elif runs[-1] and not line[:1].islower():
            runs.append({})
        elif runs[-1] and len((last := runs[-1][max(runs[-1])]).text) < 1000:
            # A line that was wrapped continues its option.
            runs[-1][max(runs[-1])] = Option(last.label, f"{last.text} {line}")
        if len(runs[-1]) > MAX_OPTIONS:
            raise InputError(f"A question may offer at most {MAX_OPTIONS} options.")
    longest = max(runs, key=len)
    if len(longest) < 2:
        return (), prose
    labels = [option.label.casefold() for option in longest.values()]
    for option in longest.values():
        if labels.count(option.label.casefold()) > 1:
            raise InputError(f"Two options are labelled {option.label}. Give each its own label.")
    return tuple(longest.values()), [line for i, line in enumerate(prose) if i not in longest]


def _stated_target_mbps(prose: list[str]) -> float | None:
    found = (match for line in prose for match in _TARGET.findall(line))
    targets = sorted({stated_number(value) * _RATES[unit.lower()] for value, unit in found})
    if len(targets) > 1:
        raise InputError(
            f"The question states two throughput targets, {targets[0]:g} and {targets[1]:g} Mbps. "
            "Keep one."
        )
    return targets[0] if targets else None
