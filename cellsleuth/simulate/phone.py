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
from cellsleuth.simulate.carriers import link, with_anchor, with_secondaries

HANDOVER_PAUSE_S = 0.3

_NEIGHBORS = 3
_AUDIBLE_DBM = -125
_SLOTS = 1600
_NARROW_SHARE, _LTE_SHARE = 0.3, 0.18
_RETURN_DB = 2


def adjusted(
    antennas: Sequence[Antenna], changes: Sequence[Change], road_deg: float = 0
) -> list[Antenna]:
    """The antennas after an engineer's visit. `road_deg` is the road's bearing."""
    visited = list(map(copy, antennas))
    for change in changes:
        for antenna in visited:
            on_mast = change.setting in ("downtilt_deg", "power_dbm")
            if on_mast and antenna.settings.pci == change.pci:
                setattr(antenna, change.setting, change.value)
            if (antenna.settings.pci, change.setting) == (change.pci, "azimuth_deg"):
                antenna.heading_deg = change.value - road_deg
            antenna.settings = changed_settings(antenna.settings, change)
    return visited


def measure(block: Block, antennas: Sequence[Antenna], rng: np.random.Generator) -> Columns:
    """A log's columns. `antennas` are the block's own, with any changes."""
    rsrp = _rsrp_dbm(block, antennas, rng)
    settings = [antenna.settings for antenna in antennas]
    pcis, arfcns, symbols = np.array([(s.pci, s.arfcn, s.pdcch_symbols) for s in settings]).T
    serving = serving_cells(rsrp, settings)
    if block.fast_fading:
        # The layer 3 filter keeps it out of the handover decisions above.
        rsrp = rsrp + radio.fading_db(rsrp.shape, rng)
    rows = np.arange(serving.size)
    co_channel = arfcns == arfcns[serving, None]
    # Reference signals on one sequence collide whatever the load.
    activity = np.where(pcis % 30 == pcis[serving, None] % 30, 1, block.activity) * co_channel
    sinr = radio.sinr_db(rsrp, serving, activity, block.floor_dbm)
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
    columns = link(block, sinr, prb, layers, scheduled, rng) | {
        "speed_kmh": (block.speed_kmh * block.region.speed).round(),
        "generation": np.where(block.on_lte, 4.0, 5.0),
        "pci": pcis[serving],
        "arfcn": arfcns[serving],
        "rsrp_dbm": rsrp[rows, serving].round(1),
        "grants": (_SLOTS * scheduled).round(),
        "cce_failure": cce_failure.round(2),
        "neighbor_pci": np.where(levels >= _AUDIBLE_DBM, pcis[strongest], np.nan),
        "neighbor_rsrp_dbm": np.where(levels >= _AUDIBLE_DBM, levels, np.nan).round(1),
    }
    if block.fast_fading:
        columns["bandwidth_mhz"] = (radio.BANDWIDTH_MHZ * block.region.bandwidth * width).round()
    if block.secondary_width.size:
        settled = (width == 1) & ~handover & ~block.disconnected
        columns = with_secondaries(columns, block, scheduled, settled, rng)
    if block.anchor_layers:
        # A change of the NR cell does not interrupt the anchor.
        columns = with_anchor(columns, block, (1 - block.anchor_pause_s) * ~block.disconnected, rng)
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
