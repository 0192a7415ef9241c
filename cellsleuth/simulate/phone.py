"""What a phone measures and receives on its way through one block."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from cellsleuth.drive.log import Floats, Rows
from cellsleuth.drive.network import Settings
from cellsleuth.radio.changes import Change, changed_settings
from cellsleuth.readers.carriers import Columns
from cellsleuth.simulate import radio
from cellsleuth.simulate.block import LOW_BAND, SERVING, Antenna, Block

HANDOVER_PAUSE_S = 0.3

_NEIGHBORS = 3
_AUDIBLE_DBM = -125
_SLOTS = 1600
_NARROW_SHARE, _LTE_SHARE = 0.3, 0.18
_RETURN_DB = 2


def adjusted(antennas: Sequence[Antenna], changes: Sequence[Change]) -> list[Antenna]:
    """The antennas after an engineer's visit."""
    visited = list(map(copy, antennas))
    for change in changes:
        for antenna in visited:
            if (antenna.settings.pci, change.setting) == (change.pci, "downtilt_deg"):
                antenna.downtilt_deg = change.value
            antenna.settings = changed_settings(antenna.settings, change)
    return visited


def measure(block: Block, antennas: Sequence[Antenna], rng: np.random.Generator) -> Columns:
    """A log's columns. `antennas` are the block's own, with any changes."""
    rsrp = _rsrp_dbm(block, antennas, rng)
    settings = [antenna.settings for antenna in antennas]
    pcis, arfcns, symbols = np.array([(s.pci, s.arfcn, s.pdcch_symbols) for s in settings]).T
    serving = serving_cells(rsrp, settings)
    rows = np.arange(serving.size)
    co_channel = arfcns == arfcns[serving, None]
    # Reference signals on one sequence collide whatever the load.
    activity = np.where(pcis % 30 == pcis[serving, None] % 30, 1, block.activity) * co_channel
    sinr = radio.sinr_db(rsrp, serving, activity, block.floor_dbm)
    bits = radio.bits_per_symbol(sinr, block.speed_kmh)
    handover = np.diff(serving, prepend=serving[0]) != 0
    # A handover on the heels of another interrupts a flow that has not yet recovered.
    pause_s = HANDOVER_PAUSE_S * handover * np.convolve(handover, (1, 0.8, 1))[1:-1].clip(1, 2)
    cce_failure = np.clip(1 - symbols[serving] / block.pdcch_demand, 0, 1)
    running = (1 - pause_s - block.anchor_pause_s).clip(0) * ~block.disconnected
    scheduled = running * (1 - cce_failure) * block.offered
    width = np.select([block.on_lte, serving == LOW_BAND], [_LTE_SHARE, _NARROW_SHARE], 1)
    prb, layers = block.prb * width * block.region.bandwidth, block.layers[rows, serving]
    others = np.where(co_channel & (pcis != pcis[serving, None]), rsrp, -np.inf)
    strongest = np.argsort(-others, axis=1)[:, :_NEIGHBORS]
    levels = np.take_along_axis(others, strongest, axis=1)
    primary = {
        "throughput_mbps": radio.throughput_mbps(bits, prb, layers, scheduled).round(1),
        "speed_kmh": (block.speed_kmh * block.region.speed).round(),
        "generation": np.where(block.on_lte, 4.0, 5.0),
        "pci": pcis[serving],
        "arfcn": arfcns[serving],
        "rsrp_dbm": rsrp[rows, serving].round(1),
        "sinr_db": sinr.round(1),
        "grants": (_SLOTS * scheduled).round(),
        "prb": prb.round(1),
        "mcs": (27 * bits / radio.MAX_BITS).round(1),
        "rank": layers,
        "bler_percent": (10 + 2 * np.clip(3 - sinr, 0, 15)).round(1),
        "cce_failure": cce_failure.round(2),
        "neighbor_pci": np.where(levels >= _AUDIBLE_DBM, pcis[strongest], np.nan),
        "neighbor_rsrp_dbm": np.where(levels >= _AUDIBLE_DBM, levels, np.nan).round(1),
    }
    return _aggregated(primary, block) if block.secondary_width.size else primary


def _aggregated(primary: Columns, block: Block) -> Columns:
    """Secondary carriers come from the primary's antenna, and so share its channel."""
    columns = primary | {"carrier_mbps": primary["throughput_mbps"]}
    for index, width in enumerate(block.secondary_width.T, start=1):
        own = {name: primary[name] for name in ("rsrp_dbm", "sinr_db", "mcs", "rank")}
        own["prb"] = (width * primary["prb"]).round(1)
        own["carrier_mbps"] = (width * primary["throughput_mbps"]).round(1)
        columns["throughput_mbps"] = (columns["throughput_mbps"] + own["carrier_mbps"]).round(1)
        for name, values in own.items():
            columns[f"{name} {index}"] = np.where(width > 0, values, np.nan)
    return columns


def serving_cells(rsrp_dbm: Floats, settings: Sequence[Settings]) -> Rows:
    """Event A3 among listed neighbours on one frequency, and event A2 to the narrow carrier."""
    serving = np.empty(len(rsrp_dbm), dtype=np.intp)
    current = wide = SERVING
    listed = [
        [
            cell
            for cell, other in enumerate(settings)
            if other.arfcn == own.arfcn and other.pci in (own.neighbors or ())
        ]
        for own in settings
    ]
    for row, levels in enumerate(rsrp_dbm.tolist()):
        best = max(listed[wide], key=levels.__getitem__, default=wide)
        if levels[best] > levels[wide] + settings[wide].a3_margin_db:
            wide = best
        leave_dbm = settings[wide].a2_threshold_dbm + _RETURN_DB * (current == LOW_BAND)
        current = serving[row] = LOW_BAND if levels[wide] < leave_dbm else wide
    return serving


def _rsrp_dbm(block: Block, antennas: Sequence[Antenna], rng: np.random.Generator) -> Floats:
    road_m = block.road_m

    def mean_dbm(cells: Sequence[Antenna]) -> Floats:
        return np.column_stack([antenna.mean_rsrp_dbm(road_m) for antenna in cells])

    # Cells on one mast share their shadowing.
    _, mast = np.unique([antenna.settings.site for antenna in antennas], return_inverse=True)
    built = mean_dbm(block.antennas)
    rsrp = built + radio.shadowing_db(road_m, int(mast.max()) + 1, rng)[:, mast] - block.blockage_db
    tied = rsrp[:, [SERVING]] - block.under_serving_db
    now = built if antennas == block.antennas else mean_dbm(antennas)
    return np.asarray(np.where(np.isnan(tied), rsrp, tied) + now - built)
