"""Cell tables and configuration tables, from a question or a file."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import isnan, nan
from typing import Any

import numpy as np

from cellsleuth.drive.earth import blank_null_island
from cellsleuth.drive.log import Flags, Floats, known
from cellsleuth.drive.network import Cell, Settings, Unreadable
from cellsleuth.errors import InputError
from cellsleuth.readers.carriers import implied_generation
from cellsleuth.readers.network.antennas import AntennaCodes
from cellsleuth.readers.network.tilts import read_downtilt_deg
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING
from cellsleuth.readers.tables.words import generation_named

PCI_FIELDS = "pci", "lte_pci"
CELL_FIELDS = "longitude", "height_m", "azimuth_deg"
SETTING_FIELDS = (
    *("a3_offset_db", "time_to_trigger_ms", "a2_threshold_dbm", "a5_serving_dbm"),
    *("pdcch_symbols", "neighbors"),
)

_WATTS = "w", "watt", "watts", "mw"
_DURATION = re.compile(r"(?:ms)?(\d+(?:[.,]\d+)?)[ _]?(?:ms)?", re.I)
_INDOOR = re.compile(r"\b(in ?door|in.?building|ibs|ibc|das|pico|femto)\b|室[内分]", re.I)
_SEPARATORS = str.maketrans(",;|/[]", " " * 6)
_NUMERIC_ID = re.compile(r"(\d{1,3}(?:[.,'\s]\d{3})+|\d+)(?:[.,]00?)?")


def read_cells(table: Table, codes: AntennaCodes) -> list[Cell]:
    table.require("cell table", {"PCI": PCI_FIELDS})
    tilt = read_downtilt_deg(table, codes)
    beamwidth = _either(
        table.numbers("vertical_beamwidth_deg"), table.parsed("beam_scenario", codes.beamwidth_deg)
    )
    azimuth, steering = table.numbers("azimuth_deg"), table.numbers("digital_azimuth_deg")
    azimuth = np.where(abs(steering) > 0, (azimuth + steering) % 360, azimuth)
    longitude, latitude = table.numbers("longitude"), table.numbers("latitude")
    _note_null_island(table, (longitude == 0) & (latitude == 0))
    blank_null_island(longitude, latitude)
    height, arfcn = table.numbers("height_m"), _of_row(table, "arfcn")
    figures = longitude, latitude, height, azimuth, tilt, beamwidth, arfcn
    radiation = _power_dbm(table), table.numbers("horizontal_beamwidth_deg")
    columns = map(_listed, (*figures, *radiation, _generation(table, arfcn)))
    cells = (Cell(*row) for row in _distinct_rows(table, *columns, _names(table), _indoor(table)))
    # A table of all technologies may hold 3G scrambling codes in its PCI column.
    return [cell for cell in cells if not cell.generation < 4]


def read_settings(table: Table) -> list[Settings]:
    table.require("configuration table", {"PCI": PCI_FIELDS, "A3 Offset (dB)": SETTING_FIELDS})
    names = "a3_offset_db", "a3_hysteresis_db", "a2_threshold_dbm", "a5_serving_dbm"
    symbols = table.parsed("pdcch_symbols", _symbols)
    figures = _of_row(table, "arfcn"), *map(table.numbers, names), symbols
    lists = map(_neighbors, table.texts("neighbors"))
    columns = *map(_listed, figures), lists, _listed(_time_to_trigger_ms(table))
    return [Settings(*row) for row in _distinct_rows(table, *columns)]


def unreadable_values(table: Table) -> list[Unreadable]:
    """Call after reading. A text that fills much of a column is a placeholder, and no mistake."""
    if not table.blanked:
        return []
    notes = len(table.notes)
    pcis, sites = _of_row(table, "pci").tolist(), table.texts("site")
    of_3g = table.parsed("technology", generation_named) < 4
    del table.notes[notes:]
    found = []
    for column, (rows, reasons) in table.blanked.items():
        texts, codes = table.distinct(column)
        rare = np.bincount(codes)[codes[rows]] <= max(3, 0.2 * codes.size)
        for row in rows[rare & ~of_3g[rows]].tolist():
            cell = None if isnan(pcis[row]) else int(pcis[row]), _site(sites[row])
            value = column.header, texts[codes[row]][:40], reasons[codes[row]]
            # Joined files repeat their header.
            if value[0] != value[1]:
                found.append(Unreadable(*cell, column.field, int(table.lines[row]), *value))
    return found


def _note_null_island(table: Table, at_zero: Flags) -> None:
    if at_zero.any() and (column := table.find("latitude")):
        rows, reasons = table.blanked.get(column, (np.flatnonzero([]), {}))
        zeros = np.unique(table.distinct(column)[1][at_zero]).tolist()
        reasons = {**reasons, **dict.fromkeys(zeros, "puts it at 0, 0, which is at sea")}
        table.blanked[column] = np.union1d(rows, np.flatnonzero(at_zero)), reasons


def _names(table: Table) -> list[str]:
    names = _first_texts(table, "cell_name", "cell_id")
    return ["" if name.casefold() in MISSING else name for name in names]


def _indoor(table: Table) -> list[bool]:
    flagged = any(column.words == "indoor" for column in table.filled("coverage_type")[:1])
    yes = ("1", "y", "yes", "true") if flagged else ()
    kinds = _first_texts(table, "coverage_type")
    indoor = {kind: bool(_INDOOR.search(kind)) or kind.casefold() in yes for kind in set(kinds)}
    return [indoor[kind] for kind in kinds]


def _first_texts(table: Table, *fields: str) -> list[str]:
    """For a column that only describes a cell, so that two of its kind are no ambiguity."""
    for field in fields:
        for column in sorted(table.filled(field), key=lambda column: column.priority):
            texts, codes = table.distinct(column)
            table.used[field] = column.header
            return [texts[code] for code in codes.tolist()]
    return [""] * table.lines.size


def _generation(table: Table, arfcn: Floats) -> Floats:
    stated = table.parsed("technology", generation_named)
    stated = _either(stated, implied_generation(table, arfcn))
    return np.where(np.isnan(table.numbers("pci")), 4, stated) if table.has("lte_pci") else stated


def _of_row(table: Table, field: str) -> Floats:
    """A table of both technologies may give each its own column, and fill one in each row."""
    own = table.numbers(field)
    return _either(own, table.numbers(f"lte_{field}")) if table.has(f"lte_{field}") else own


def _power_dbm(table: Table) -> Floats:
    column, power = table.find("power_dbm"), table.numbers("power_dbm")
    if column and column.unit in _WATTS:
        return (30 + 10 * np.log10(np.where(power > 0, power, nan))).round(2)
    stated = known(power)
    # Radios are rated at round numbers of watts, and none sends more than 60 dBm.
    if column and not column.unit and ((stated > 60).any() or not (stated % 10).any()):
        doubt = InputError("It could be in dBm or in watts. Add its unit in brackets.")
        table.skip_or_refuse(column, doubt)
        return np.full(power.size, nan)
    return power


def _time_to_trigger_ms(table: Table) -> Floats:
    def parse(text: str) -> float:
        match = _DURATION.fullmatch(text)
        return float(match[1].replace(",", ".")) if match else nan

    column = table.find("time_to_trigger_ms")
    times_ms = table.parsed("time_to_trigger_ms", parse)
    times_ms *= 1000 if column and column.unit == "s" else 1
    # The shortest time above 0 is 40 ms (TS 38.331), so smaller numbers are a vendor's codes.
    coded = np.sum((times_ms > 0) & (times_ms < 40)) > 0.2 * known(times_ms).size
    return np.where(coded, nan, times_ms)


def _distinct_rows(table: Table, *columns: Iterable[object]) -> list[tuple[Any, ...]]:
    """The PCI, the site and these columns, of the rows that have a PCI."""
    pcis = [None if isnan(pci) else int(pci) for pci in _of_row(table, "pci").tolist()]
    rows = zip(pcis, map(_site, table.texts("site")), *columns, strict=True)
    return [row for row in dict.fromkeys(rows) if row[0] is not None]


def _listed(values: Floats) -> list[float]:
    # Rows that repeat compare equal only if their blanks are the one same object.
    return [nan if isnan(value) else value for value in values.tolist()]


def _either(preferred: Floats, other: Floats | float) -> Floats:
    return np.where(np.isnan(preferred), other, preferred)


def _site(text: str) -> str:
    name = text.casefold()
    # A program that takes IDs for numbers drops their leading zeros, and may add other marks.
    if number := _NUMERIC_ID.fullmatch(name):
        name = re.sub(r"\D", "", number[1])
    return "" if name in MISSING else name.lstrip("0") or "0"


def _symbols(text: str) -> float:
    return float(text[0]) if re.match(r"[1-3](\D|$)", text) else nan


def _neighbors(text: str) -> frozenset[int] | None:
    """PCIs, alone or as site_frequency_PCI. A blank, or a list of other names, is not known."""
    if text.casefold() in MISSING:
        return None
    entries = text.translate(_SEPARATORS).split()
    pcis = frozenset(map(_listed_pci, entries))
    return None if -1 in pcis else pcis


@lru_cache(maxsize=4096)
def _listed_pci(entry: str) -> int:
    match = re.fullmatch(r"(?:\w+_\d+_)?(\d{1,4})", entry)
    return int(match[1]) if match else -1
