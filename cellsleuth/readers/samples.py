"""A drive table's measurements and events, row by row, as the table has them."""

import re
from dataclasses import replace
from math import nan

import numpy as np

from cellsleuth.drive.earth import blank_null_island
from cellsleuth.drive.log import FIELDS, Floats, Log, any_known, make_log
from cellsleuth.drive.scenario import Event
from cellsleuth.errors import InputError
from cellsleuth.readers.carriers import (
    RADIO_FIELDS,
    Columns,
    component_carriers,
    implied_generation,
    read_carriers,
    with_lone_lte_leg,
    with_rates_held,
)
from cellsleuth.readers.headers.columns import RATE_FIELDS
from cellsleuth.readers.headers.hints import closest
from cellsleuth.readers.neighbors import NEIGHBOR_FIELDS, keep_rivals, read_neighbors
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING
from cellsleuth.readers.tables.words import event_named, generation_named

_LTE_FIELDS = [f"lte_{name}" for name in RADIO_FIELDS]
_NUMERIC_FIELDS = [name for name in FIELDS if name not in (*NEIGHBOR_FIELDS, *RADIO_FIELDS)]
_NO_PHONE = re.compile(r"|-+|n/?a|all|gps.*|(?:ps|dc|pos) ?\d*", re.I)
_MOST_PHONES = 20
_IDLE_STATES = "i", "idle", "v"


def require_drive(table: Table, name: str) -> None:
    rate = {} if table.has_uplink and not table.strict else {"DL Throughput (Mbps)": RATE_FIELDS}
    table.require(name, {"Time": ("time", "date"), **rate})
    if not table.lines.size:
        raise InputError(f"The {name} has a header but no samples.")


def read_columns(table: Table) -> Columns:
    """Call after `take_times`. Throughput is "throughput_mbps", or the columns of "part_mbps"."""
    present = {column.field for column in table.columns}
    _require_one_phone(table)
    if table.find("pci") or table.find("lte_pci"):
        present.discard("cell_id")
    columns = {name: table.numbers(name) for name in _NUMERIC_FIELDS if name in present}
    columns |= read_carriers(table) | read_neighbors(table)
    _check_position(table, columns)
    if "cell_id" in columns and table.has("site"):
        columns["cell_id"] = _with_site(table, columns["cell_id"])
    if np.isnan(columns.get("throughput_mbps", nan)).all():
        columns.pop("throughput_mbps", None)
        columns["part_mbps"] = _parts_mbps(table)
    for name, field, parse in (
        ("generation", "technology", generation_named),
        ("paused", "state", _idle),
    ):
        if field in present:
            columns[name] = table.parsed(field, parse)
    if "generation" not in columns and _says_lte(table):
        columns["generation"] = np.full(table.lines.size, 4.0)
    columns = with_lone_lte_leg(table, columns)
    if "generation" in columns:
        for column in table.columns:
            if column.lte_and_nr_only and column.key in columns:
                columns[column.key][np.isin(columns["generation"], (2, 3))] = nan
        # Without service, a logger writes no throughput where it means none.
        rate_column(columns)[columns["generation"] == 0] = 0
    return columns


def _require_one_phone(table: Table) -> None:
    for column in table.filled("phone"):
        names = table.texts_at(column, np.arange(table.lines.size))
        # TEMS files what belongs to no phone, such as a position, under its other equipment.
        phones = sorted(name for name in names if not _NO_PHONE.fullmatch(name))
        if len(phones) > 1 and not _are_milliseconds(phones):
            raise InputError(
                f'The column "{column.header}" names several phones, such as {phones[0][:20]} '
                f"and {phones[1][:20]}. Export each to its own file."
            )


def _are_milliseconds(names: list[str]) -> bool:
    """A column "ms" may hold milliseconds, and not mobile stations."""
    return len(names) > _MOST_PHONES and all(map(str.isdigit, names))


def _check_position(table: Table, columns: Columns) -> None:
    if "longitude" in columns and "latitude" in columns:
        blank_null_island(columns["longitude"], columns["latitude"])
    for present, absent in (("latitude", "longitude"), ("longitude", "latitude")):
        if present in columns and absent not in columns:
            close = closest(absent, table.unknown)
            table.notes.append(
                f"The log has a {present} and no {absent}, so its positions are not used."
                + (f' The closest header is "{close}".' if close else "")
            )


def _with_site(table: Table, cell_id: Floats) -> Floats:
    """A cell ID under 256 only numbers the cells of one site (TS 36.413, 9.2.1.38)."""
    if (cell_id > 255).any():
        return cell_id
    sites = table.parsed("site", lambda text: float(text) if text.isdecimal() else nan)
    return 256 * sites + cell_id if any_known(sites) else cell_id


def phone_mbps(table: Table) -> Floats:
    """Row by row, as far as a row has a total or any of its parts."""
    total = table.numbers("throughput_mbps")
    return total if any_known(total) else _total(_parts_mbps(table))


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
    keep_rivals(values, blank)
    log = make_log(time_s=time_s, **{name: values[name] for name in FIELDS if name in values})
    held = with_rates_held(component_carriers(columns, blank), time_s)
    return replace(log, component_carriers=held)


def with_pci_generation(log: Log, table: Table) -> Log:
    """A channel number says best whose PCI it goes with, but 2G and 3G have their own numbers."""
    by_channel, stated = implied_generation(table, log.arfcn), log.generation
    trusted = (stated < 4) | np.isnan(by_channel) | (np.isnan(log.arfcn) & ~np.isnan(stated))
    return replace(log, pci_generation=np.where(trusted, stated, by_channel))


def read_events(table: Table, time_s: Floats) -> list[Event] | None:
    """None if the table has no event column."""
    if not table.has("event"):
        return None
    events: set[tuple[float, str, str]] = set()
    columns = table.filled("event")
    for column in columns:
        texts, codes = table.distinct(column)
        kinds = [event_named(text) for text in texts]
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


def _idle(text: str) -> float:
    return nan if text.casefold() in MISSING else float(text.casefold() in _IDLE_STATES)
