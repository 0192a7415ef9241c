"""A cell table's downtilt in degrees, from its total or from its two parts."""

import re
from dataclasses import replace
from math import nan

import numpy as np

from cellsleuth.drive.log import Floats, any_known, known, typical
from cellsleuth.errors import InputError
from cellsleuth.readers.headers.hints import naming
from cellsleuth.readers.network.antennas import DEFAULT_TILT_CODE, AntennaCodes
from cellsleuth.readers.tables.table import Table

_TOTAL, _MECHANICAL, _ELECTRICAL = "downtilt_deg", "mechanical_tilt_deg", "electrical_tilt_deg"
# Most antennas of a network are tilted by far less than this, and so the figures are in tenths.
_IMPLAUSIBLE_DEG = {_TOTAL: 35, _MECHANICAL: 30, _ELECTRICAL: 20}
_RET_RANGE_DEG = 15
"""Few antennas can be tilted further electrically."""


def read_downtilt_deg(table: Table, codes: AntennaCodes) -> Floats:
    _require_clear_total(table)
    total, mechanical, electrical = (
        _degrees(table, field, codes) for field in (_TOTAL, _MECHANICAL, _ELECTRICAL)
    )
    if not table.strict:
        total = _downward(table, _TOTAL, total)
        # Brackets do tilt antennas up, against an electrical tilt that points down.
        if not typical(electrical[electrical != 0]) > 0:
            mechanical = _downward(table, _MECHANICAL, mechanical)
        electrical = _downward(table, _ELECTRICAL, electrical)
    tilt = np.where(np.isnan(total), mechanical + electrical, total)
    if not any_known(tilt) and (part := table.find(_MECHANICAL) or table.find(_ELECTRICAL)):
        table.notes.append(
            f'The downtilt is not known, as "{part.header}" is only one part of it. '
            "Add the other part, even if it is 0."
        )
    for header in table.unknown:
        if re.search(r"tilt|\bret\b|倾角", header, re.I):
            table.notes.append(f'The cell table\'s "{header}" is not counted in the downtilt.')
    return tilt


def _require_clear_total(table: Table) -> None:
    total, parts = table.find(_TOTAL), [table.has(_MECHANICAL), table.has(_ELECTRICAL)]
    if (
        total
        and sum(parts) == 1
        and not (total.named_by_user or re.search("total|总", total.words))
    ):
        other = _ELECTRICAL if parts[0] else _MECHANICAL
        raise InputError(
            t'"{total.header}" could be the total tilt or only one part. Say which with '
            t"{naming(_TOTAL, total.header)} or {naming(other, total.header)}."
        )


def _degrees(table: Table, field: str, codes: AntennaCodes) -> Floats:
    column = table.find(field)
    if column is None:
        return np.full(table.lines.size, nan)
    if not (column.unit or table.strict):
        notes, tenths = len(table.notes), replace(column, unit="0.1deg")
        sizes = _whole_sizes(10 * table.column_numbers(tenths))
        del table.notes[notes:]
        if typical(sizes) >= (20 if _are_stepped(sizes) else _IMPLAUSIBLE_DEG[field]):
            column, table.used[field] = tenths, tenths.described
            table.notes.append(f'"{column.header}" is read in tenths of a degree.')
        elif field == _ELECTRICAL:
            _require_clear_unit(column.header, sizes)
    tilt = table.column_numbers(column)
    if field == _ELECTRICAL:
        tilt[np.isclose(tilt, DEFAULT_TILT_CODE * table.scale(column))] = codes.default_tilt_deg
    return tilt.round(6)


def _whole_sizes(figures: Floats) -> Floats:
    """The tilts that are set, without their signs. None if any has a fraction, as tenths do not."""
    sizes = np.abs(known(figures)).round(6)
    sizes = sizes[(sizes > 0) & (sizes != DEFAULT_TILT_CODE)]
    return sizes[:0] if (sizes % 1).any() else sizes


def _are_stepped(sizes: Floats) -> bool:
    """Tilts are mostly set in whole or half degrees, which are multiples of five tenths."""
    return sizes.size >= 3 and not (sizes % 5).any()


def _require_clear_unit(header: str, sizes: Floats) -> None:
    steep = _are_stepped(sizes) and typical(sizes) >= 10 and sizes.max() > _RET_RANGE_DEG
    if steep or typical(sizes) >= _RET_RANGE_DEG:
        raise InputError(
            t'"{header}" reaches {sizes.max():g}, which is steep for an electrical tilt in '
            t"degrees, and could be in tenths. Say which with "
            t"{naming(_ELECTRICAL, f'{header} [0.1deg]')} or "
            t"{naming(_ELECTRICAL, f'{header} [deg]')}."
        )


def _downward(table: Table, field: str, tilt: Floats) -> Floats:
    """Some planning tools give the elevation, which is negative for a beam that points down."""
    if not typical(tilt[tilt != 0]) < 0:
        return tilt
    table.notes.append(f'"{table.used[field]}" is mostly negative, so negative is read as down.')
    return 0 - tilt
