"""A drive table's measurements and events, row by row, as the table has them."""

import re
from dataclasses import replace
from math import nan

import numpy as np

from cellsleuth.drive.earth import blank_null_island
from cellsleuth.drive.log import FIELDS, Floats, Log, make_log
from cellsleuth.drive.scenario import Event
from cellsleuth.errors import InputError
from cellsleuth.readers.carriers import RADIO_FIELDS, Columns, component_carriers, read_carriers
from cellsleuth.readers.headers.columns import DATA, RATE_FIELDS
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING

_NEIGHBOR_FIELDS = "neighbor_pci", "neighbor_rsrp_dbm", "neighbor_arfcn"
_LTE_FIELDS = [f"lte_{name}" for name in RADIO_FIELDS]
_NUMERIC_FIELDS = [name for name in FIELDS if name not in (*_NEIGHBOR_FIELDS, *RADIO_FIELDS)]
_IDLE_STATES = "i", "idle", "v"


def require_drive(table: Table, name: str) -> None:
    table.require(name, "Time", "time", "date")
    table.require(name, "DL Throughput (Mbps)", *RATE_FIELDS)
    if not table.lines.size:
        raise InputError(f"The {name} has a header but no samples.")


def read_columns(table: Table) -> Columns:
    """Call after `take_times`. Throughput is "throughput_mbps", or the columns of "part_mbps"."""
    present = {column.field for column in table.columns}
    for column in table.filled("phone"):
        texts, codes = table.distinct(column)
        phones = sorted({texts[code] for code in np.unique(codes).tolist()} - {"", column.header})
        if len(phones) > 1:
            raise InputError(
                f'The column "{column.header}" names several phones, such as {phones[0][:20]} '
                f"and {phones[1][:20]}. Export each to its own file."
            )
    if table.find("pci") or table.find("lte_pci"):
        present.discard("cell_id")
    columns = {name: table.numbers(name) for name in _NUMERIC_FIELDS if name in present}
    columns |= read_carriers(table)
    if "longitude" in columns and "latitude" in columns:
        blank_null_island(columns["longitude"], columns["latitude"])
    if ranks := sorted(table.ranks("neighbor_pci") | table.ranks("neighbor_rsrp_dbm")):
        for name in _NEIGHBOR_FIELDS if "neighbor_arfcn" in present else _NEIGHBOR_FIELDS[:2]:
            columns[name] = np.column_stack([table.numbers(name, rank) for rank in ranks])
    if np.isnan(columns.get("throughput_mbps", nan)).all():
        columns.pop("throughput_mbps", None)
        columns["part_mbps"] = _parts_mbps(table)
    for name, field, parse in (
        ("generation", "technology", _generation),
        ("paused", "state", _idle),
    ):
        if field in present:
            columns[name] = table.parsed(field, parse)
    if "generation" not in columns and _says_lte(table):
        columns["generation"] = np.full(table.lines.size, 4.0)
    if "generation" in columns:
        # Without service, a logger writes no throughput where it means none.
        rate_column(columns)[columns["generation"] == 0] = 0
    return columns


def rate_column(columns: Columns) -> Floats:
    """The phone's total throughput, or else the parts that add up to it."""
    return columns["throughput_mbps" if "throughput_mbps" in columns else "part_mbps"]


def _parts_mbps(table: Table) -> Floats:
    """The columns that add up to the phone's throughput, in a log that has no total."""
    parts = []
    for leg, carrier in (("nr_mbps", "carrier_mbps"), ("eutra_mbps", "lte_carrier_mbps")):
        found = (table.find(carrier, index) for index in sorted(table.ranks(carrier)))
        parts += [column] if (column := table.find(leg)) else list(filter(None, found))
        table.used.pop(leg, None)
    values = np.column_stack([table.column_numbers(part) for part in parts] or [np.array([nan])])
    if np.isnan(values).all():
        raise InputError("The throughput column has no values.")
    table.used["throughput_mbps"] = " + ".join(part.described for part in parts)
    return values


def as_log(time_s: Floats, columns: Columns) -> Log:
    """Adds up the carriers, and takes the LTE leg as the serving cell wherever NR is not."""
    values = dict(columns)
    if "part_mbps" in values:
        values["throughput_mbps"] = _total(values["part_mbps"])
    rates = [rate for name, rate in columns.items() if "carrier_mbps" in name]
    if len(rates) > 1:
        carriers = np.column_stack(rates)
        # A carrier that idles along with a trickle is not counted.
        total = _total(carriers)
        active = np.sum(carriers > 0.05 * total[:, None], axis=1)
        values["carriers"] = np.where(np.isnan(total), nan, active)
    blank = np.full(time_s.size, nan)
    if any(name in values for name in _LTE_FIELDS):
        _merge_lte(values, blank)
    log = make_log(time_s=time_s, **{name: values[name] for name in FIELDS if name in values})
    return replace(log, component_carriers=component_carriers(columns, blank))


def read_events(table: Table, time_s: Floats) -> list[Event] | None:
    """None if the table has no event column."""
    if not table.has("event"):
        return None
    events: set[tuple[float, str, str]] = set()
    columns = table.filled("event")
    for column in columns:
        texts, codes = table.distinct(column)
        kinds = [_first_match("events", text) for text in texts]
        names = [
            kind and " ".join(text.split())[:80] for kind, text in zip(kinds, texts, strict=True)
        ]
        rows = np.flatnonzero(np.array([bool(kind) for kind in kinds])[codes])
        for at_s, code in zip(time_s[rows].tolist(), codes[rows].tolist(), strict=True):
            events.add((at_s, kinds[code], names[code]))
    if columns:
        table.used["event"] = ", ".join(column.header for column in columns)
    return [Event(*event) for event in sorted(events)]


def _total(parts: Floats) -> Floats:
    return np.where(np.isnan(parts).all(axis=1), nan, np.nansum(parts, axis=1))


def _merge_lte(values: Columns, blank: Floats) -> None:
    def heard(*names: str) -> Floats:
        return np.asarray(np.fmax.reduce([values.get(name, blank) for name in names]))

    nr, lte = heard("pci", "rsrp_dbm", "sinr_db"), heard("lte_pci", "lte_rsrp_dbm")
    implied = np.select([~np.isnan(nr), ~np.isnan(lte)], [5, 4], nan)
    stated = values.get("generation", blank)
    values["generation"] = np.where(np.isnan(stated), implied, stated)
    on_lte = values["generation"] == 4
    values["anchor_pci"] = np.where(on_lte, nan, values.get("lte_pci", blank))
    for name in _LTE_FIELDS:
        own = name.removeprefix("lte_")
        values[own] = np.where(
            on_lte & (name in values), values.get(name, blank), values.get(own, blank)
        )


def _says_lte(table: Table) -> bool:
    """Only LTE calls its channel number an EARFCN."""
    return "earfcn" in table.used.get("arfcn", "").casefold()


def _generation(text: str) -> float:
    return float(_first_match("generations", text) or nan)


def _idle(text: str) -> float:
    return nan if text.casefold() in MISSING else float(text.casefold() in _IDLE_STATES)


def _first_match(section: str, text: str) -> str:
    words = text[:200].casefold().replace("_", " ")
    return next((key for key, pattern in DATA[section].items() if re.search(pattern, words)), "")
