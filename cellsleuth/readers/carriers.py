"""A drive table's component carriers: the NR and LTE legs, and the secondary cells of each."""

import re
from dataclasses import replace
from math import nan

import numpy as np

from cellsleuth.drive.log import CARRIER_FIELDS, Carrier, Floats, any_known, known
from cellsleuth.readers.headers.columns import Column
from cellsleuth.readers.tables.table import Table

Columns = dict[str, Floats]
"""By the field names of columns.toml, with the number of a secondary cell after a space, as in
"lte_rsrp_dbm 2". A field that the table lacks is absent."""

RADIO_FIELDS = tuple(name for name in CARRIER_FIELDS if name != "mbps")

_LEGS = (5, "", "nr_mbps"), (4, "lte_", "eutra_mbps")
"""The generation, the prefix of the leg's fields, and the field of its total rate."""
_NR_FIELDS = *RADIO_FIELDS, "carrier_mbps"
_FIELDS = [leg + name for _, leg, _ in _LEGS for name in _NR_FIELDS]
# Every EARFCN in use is under this, and the NR-ARFCN of every band is over it.
_LOWEST_NR_ARFCN = 80_000
_REPORT_S = 0.8
_BANDWIDTH = re.compile(r"(\d+(?:\.\d+)?) ?(?:mhz|m)?", re.I)
# Resource blocks, and their channel bandwidth in MHz (TS 36.101, table 5.6-1).
_LTE_BANDWIDTHS_MHZ = {6: 1.4, 25: 5, 50: 10, 75: 15, 100: 20}


def read_carriers(table: Table) -> Columns:
    """Every carrier's columns, and the total rate of a leg that has no rates by carrier."""
    columns = {
        column.key: _values(table, column)
        for field in _FIELDS
        for index in sorted(table.ranks(field))
        if (column := table.find(field, index))
    }
    for _, leg, total in _LEGS:
        by_carrier = any(key.startswith(f"{leg}carrier_mbps") for key in columns)
        if not by_carrier and (column := table.find(total)):
            columns[total] = table.column_numbers(column)
    return columns


def with_lone_lte_leg(table: Table, columns: Columns) -> Columns:
    """In a log of LTE alone, a header that names no technology is of LTE too."""
    plain = {key: f"lte_{key}" for key in columns if key.partition(" ")[0] in _NR_FIELDS}
    if not (plain and _by_carrier(columns)) or not columns.keys().isdisjoint(plain.values()):
        return columns
    if "generation" in columns:
        is_lte = set(np.unique(known(columns["generation"]))) - {0} == {4}
    else:
        named = {column.generation for column in table.columns if column.key in columns}
        is_lte = 5 not in named and any(key.startswith("lte_") for key in columns)
    return {plain.get(key, key): values for key, values in columns.items()} if is_lte else columns


def component_carriers(columns: Columns, blank: Floats) -> tuple[Carrier, ...]:
    if not _by_carrier(columns):
        return ()
    indexes = sorted({int(key.partition(" ")[2] or 0) for key in columns})
    carriers = []
    for generation, leg, total in _LEGS:
        for index in indexes:
            arrays = {name: columns.get(_key(leg + name, index), blank) for name in RADIO_FIELDS}
            rate = columns.get(total, blank) if index == 0 else blank
            arrays["mbps"] = columns.get(_key(f"{leg}carrier_mbps", index), rate)
            if any(values is not blank for values in arrays.values()):
                carriers.append(Carrier(generation, index, **arrays))
    return tuple(carriers)


def implied_generation(table: Table, arfcn: Floats) -> Floats:
    """4 or 5 for each row, by its channel number or else by the headers, or NaN."""
    named = {
        column.generation for column in table.columns if column.key in ("pci", "arfcn", "rsrp_dbm")
    } - {0}
    by_header = named.pop() if len(named) == 1 else nan
    channels = (column for column in table.columns if column.quantity == "arfcn")
    # A "frequency" may be in MHz, which looks like an EARFCN.
    earfcn = 4 if any(re.search("arfcn|频点", column.words) for column in channels) else by_header
    return np.select([arfcn >= _LOWEST_NR_ARFCN, arfcn >= 0], [5, earfcn], by_header)


def with_rates_held(carriers: tuple[Carrier, ...], time_s: Floats) -> tuple[Carrier, ...]:
    """A leg may report its rates once a second, in a log of two samples a second. Within one
    report, a carrier without a rate carries nothing."""
    soon_after = np.diff(time_s, prepend=-np.inf) < _REPORT_S
    if not soon_after.any():
        return carriers
    reports = {}
    for generation in {carrier.generation for carrier in carriers}:
        blanks = [np.isnan(c.mbps) for c in carriers if c.generation == generation]
        reports[generation] = np.arange(time_s.size) - (soon_after & np.all(blanks, axis=0))
    return tuple(
        replace(c, mbps=c.mbps[reports[c.generation]]) if any_known(c.mbps) else c for c in carriers
    )


def nr_arfcn(mhz: Floats) -> Floats:
    """The NR-ARFCN of a frequency (TS 38.104, table 5.4.2.1-1)."""
    steps = [mhz / 0.005, 600_000 + (mhz - 3000) / 0.015, 2_016_667 + (mhz - 24_250.08) / 0.06]
    return np.select([mhz < 3000, mhz < 24_250, mhz <= 100_000], steps, mhz).round()


def _by_carrier(columns: Columns) -> bool:
    return any(
        " " in key or key.startswith(("lte_", "carrier_", "nr_", "eutra_")) for key in columns
    )


def _key(field: str, index: int) -> str:
    return f"{field} {index}" if index else field


def _values(table: Table, column: Column) -> Floats:
    if column.quantity == "bandwidth_mhz":
        return _bandwidth_mhz(table, column)
    values = table.column_numbers(column)
    if column.quantity == "arfcn" and column.unit == "mhz" and column.generation == 5:
        return nr_arfcn(values)
    return values


def _bandwidth_mhz(table: Table, column: Column) -> Floats:
    def parse(text: str) -> float:
        match = _BANDWIDTH.fullmatch(text.replace(",", "."))
        width = float(match[1]) if match else nan
        # Android gives kHz, and no carrier is wider than 2,000 MHz.
        mhz = width / 1000 if column.unit == "khz" or width > 2000 else width
        return _LTE_BANDWIDTHS_MHZ.get(int(mhz), mhz) if column.generation == 4 and mhz > 0 else mhz

    widths = table.parsed(column.field, parse, column.rank)
    return np.where(widths > 0, widths, nan)
