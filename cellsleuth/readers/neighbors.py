"""A drive table's neighbour cells, with one column of each array for each slot of its lists."""

from math import nan

import numpy as np

from cellsleuth.drive.log import Floats
from cellsleuth.readers.carriers import Columns
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.words import generation_named

NEIGHBOR_FIELDS = "neighbor_pci", "neighbor_rsrp_dbm", "neighbor_arfcn"


def read_neighbors(table: Table) -> Columns:
    """Also "neighbor_generation", where the table says of which technology a neighbour is."""
    slots = [
        (leg, rank)
        for leg in ("", "lte_")
        for rank in sorted(
            table.ranks(f"{leg}neighbor_pci") | table.ranks(f"{leg}neighbor_rsrp_dbm")
        )
    ]
    if not slots:
        return {}
    has_arfcn = table.has("neighbor_arfcn", "lte_neighbor_arfcn")
    columns = {
        name: np.column_stack([table.numbers(leg + name, rank) for leg, rank in slots])
        for name in NEIGHBOR_FIELDS[: 2 + has_arfcn]
    }
    if table.has("neighbor_technology") or any(
        c.is_neighbor and c.generation for c in table.columns
    ):
        generations = np.column_stack([_generation(table, *slot) for slot in slots])
        unheard = np.isnan(columns["neighbor_pci"]) & np.isnan(columns["neighbor_rsrp_dbm"])
        columns["neighbor_generation"] = np.where(unheard, nan, generations)
    return columns


def keep_rivals(values: Columns, blank: Floats) -> None:
    """Blanks the neighbours whose level cannot be set against the serving cell's.

    Those are the cells of another technology, and the serving cell itself, which some tools list.
    """
    if "neighbor_generation" not in values:
        return

    def differs(name: str) -> Floats:
        return np.abs(values.get(f"neighbor_{name}", nan) - values.get(name, blank)[:, None])

    itself = (differs("pci") == 0) & ~(differs("arfcn") > 0)
    unfit = itself | (differs("generation") > 0)
    for name in values.keys() & NEIGHBOR_FIELDS:
        values[name] = np.where(unfit, nan, values[name])


def _generation(table: Table, leg: str, rank: int) -> Floats:
    if table.has("neighbor_technology") and not leg:
        return table.parsed("neighbor_technology", generation_named, rank)
    fields = [leg + name for name in NEIGHBOR_FIELDS]
    named = max(c.generation for c in table.columns if c.field in fields and c.rank == rank)
    return np.full(table.lines.size, named or nan)
