"""A log's samples for the browser: thinned to a budget, and packed as binary columns."""

from base64 import b64encode
from collections.abc import Sequence

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Floats, Log, Rows
from cellsleuth.report.drives import Drive, cell_key

CHARTED = (
    *("throughput_mbps", "rsrp_dbm", "sinr_db", "prb", "speed_kmh", "grants", "cce_failure"),
    *("generation", "arfcn", "anchor_pci", "pci"),
)
# Single precision would blur these.
_EXACT = "time_s", "longitude", "latitude", "serving", "handovers_s"
_NEIGHBORS = 6
_CONTEXT_S = 20


def packed_series(drive: Drive, budget: int) -> dict[str, str]:
    """Little-endian floats in base 64, after their size in bytes. NaN breaks a line at a gap."""
    log = drive.scenario.log
    rows = thinned_rows(log, [verdict.drop for verdict in drive.diagnosis.drops], budget)
    names = [name for name in (*CHARTED, *_EXACT) if name in log.recorded]
    columns = {name: getattr(log, name)[rows] for name in names} | _neighbors(log, rows)
    if drive.placed.any():
        columns["band"] = drive.band_numbers[rows]
    if drive.serving:
        columns["cell"] = _cell_numbers(drive)[rows]
    gaps = np.searchsorted(rows, _before_gaps(log), side="right")
    columns = {name: np.insert(values, gaps, np.nan) for name, values in columns.items()}
    times_s = log.time_s[rows]
    columns["time_s"] = np.insert(times_s, gaps, times_s[gaps - 1] + log.step_s)
    columns["handovers_s"] = log.handovers_s
    return {name: _packed(values, 8 if name in _EXACT else 4) for name, values in columns.items()}


def thinned_rows(log: Log, drops: Sequence[Drop], budget: int) -> Rows:
    """About `budget` rows: the lowest and highest throughput in each stretch of the log.

    Half of the stretches lie in and around the drops. Every drop starts and ends one, so its
    first, last and lowest samples are always kept.
    """
    size = log.time_s.size
    if size <= budget:
        return np.arange(size)
    context = round(_CONTEXT_S / log.step_s)
    each = max(2, budget // (4 * len(drops) or 1))
    ends = np.array([drop.rows[[0, -1]] for drop in drops], dtype=np.intp).reshape(-1, 2)
    around = np.linspace(ends[:, 0] - context, ends[:, 1] + context, each).ravel()
    edges = np.concatenate([np.linspace(0, size, budget // 4), around, ends[:, 0], ends[:, 1] + 1])
    starts = np.unique(edges.clip(0, size - 1).astype(np.intp))
    lengths = np.diff(starts, append=size)
    gaps = _before_gaps(log)
    kept = [ends.ravel(), gaps, gaps + 1, np.array([0, size - 1])]
    for sign in (1, -1):
        values = np.nan_to_num(sign * log.throughput_mbps, nan=np.finfo(float).max)
        extreme = np.flatnonzero(values == np.repeat(np.minimum.reduceat(values, starts), lengths))
        kept.append(extreme[np.searchsorted(extreme, starts)])
    return np.unique(np.concatenate(kept))


def _before_gaps(log: Log) -> Rows:
    return np.flatnonzero(np.diff(log.time_s) > log.gap_s)


def _neighbors(log: Log, rows: Rows) -> dict[str, Floats]:
    """The strongest first."""
    pcis = log.neighbor_pci[rows]
    levels = np.where(pcis == log.pci[rows, None], np.nan, log.neighbor_rsrp_dbm[rows])
    order = np.argsort(-levels, axis=1)[:, :_NEIGHBORS]
    pcis, levels = (np.take_along_axis(values, order, axis=1) for values in (pcis, levels))
    return {
        f"neighbor{slot}_{name}": values[:, slot]
        for slot in range(levels.shape[1])
        for name, values in (("pci", pcis), ("dbm", levels))
        if not np.isnan(levels[:, slot]).all()
    }


def _cell_numbers(drive: Drive) -> Floats:
    """For each sample, where its serving cell is in the drive's list."""
    number = {cell_key(cell): i for i, cell in enumerate(drive.cells)}
    numbers = np.full(drive.scenario.log.time_s.size, np.nan)
    for stay, cell in drive.serving:
        numbers[stay] = number[cell_key(cell)]
    return numbers


def _packed(values: Floats, size: int) -> str:
    return f"{size}{b64encode(values.astype(f'<f{size}').tobytes()).decode()}"
