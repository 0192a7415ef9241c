"""What each carrier delivers: the primary, its secondaries, and the LTE anchor."""

import numpy as np
from numpy.random import Generator

from cellsleuth.drive.log import Flags, Floats
from cellsleuth.readers.carriers import RADIO_FIELDS, Columns
from cellsleuth.simulate import radio
from cellsleuth.simulate.block import Block

ANCHOR_MBPS_PER_LAYER = 30
"""About what the anchor adds on a healthy road."""

_ANCHOR_EARFCN, _ANCHOR_MHZ, _ANCHOR_PRBS = 1300, 20, 100
_ANCHOR_GAIN_DB = 8  # At 1.8 GHz, the path loses less.
# An LTE resource block has half the symbols of one at 30 kHz, but all of them are downlink.
_LTE_PRB_WORTH = 0.63
_TARGET_BLER_PERCENT = 10
_RELEASE_DBM, _RELEASE_OFFERED = -105, 0.2


def link(
    block: Block, sinr: Floats, prb: Floats, layers: Floats, scheduled: Floats, rng: Generator
) -> Columns:
    """One carrier's columns. `scheduled` is the share of the slots that carry the phone's data."""
    bler = _TARGET_BLER_PERCENT + 2 * np.clip(3 - sinr, 0, 15)
    if not block.fast_fading:
        bits, reports = radio.bits_per_symbol(sinr, block.speed_kmh), {}
    else:
        bits = radio.bits_per_symbol(sinr, block.speed_kmh, radio.fading_db(sinr.shape, rng))
        bler = np.minimum(bler * rng.lognormal(0, 0.25, sinr.size), 90)
        scheduled = scheduled * (100 - bler) / (100 - _TARGET_BLER_PERCENT)
        reports = {
            "rsrq_db": radio.rsrq_db(sinr).round(1),
            "cqi": (1 + 14 * bits / radio.MAX_BITS).round(1),
        }
    return reports | {
        "throughput_mbps": radio.throughput_mbps(bits, prb, layers, scheduled).round(1),
        "sinr_db": sinr.round(1),
        "prb": prb.round(1),
        "mcs": (27 * bits / radio.MAX_BITS).round(1),
        "rank": layers,
        "bler_percent": bler.round(1),
    }


def with_secondaries(
    primary: Columns, block: Block, scheduled: Floats, settled: Flags, rng: Generator
) -> Columns:
    """Secondary carriers come from the primary's antenna, and share its slow fading.

    A network keeps them only while the phone is `settled` on a wide NR cell, at an adequate signal
    and with data waiting. So they also go as a symptom of other faults.
    """
    columns = {"carrier_mbps": primary["throughput_mbps"]} | primary
    kept = settled & (primary["rsrp_dbm"] > _RELEASE_DBM) & (block.offered > _RELEASE_OFFERED)
    for index, width in enumerate(block.secondary_width.T, start=1):
        fading = radio.fading_db(width.shape, rng) * block.fast_fading
        load = rng.uniform(0.8, 1, width.size) if block.fast_fading else 1
        prb = width * load * primary["prb"]
        own = link(block, primary["sinr_db"] + fading, prb, primary["rank"], scheduled, rng)
        own["rsrp_dbm"] = (primary["rsrp_dbm"] + fading).round(1)
        own["bandwidth_mhz"] = (radio.BANDWIDTH_MHZ * block.region.bandwidth * width).round()
        _add(columns, own, "{} " + str(index), kept & (width > 0))
    return columns


def with_anchor(nr: Columns, block: Block, running: Floats, rng: Generator) -> Columns:
    """A split bearer (NSA): an LTE cell on the same mast carries part, and all when NR goes."""
    columns = {"carrier_mbps": nr["throughput_mbps"]} | nr
    for name, values in columns.items():
        if name.partition(" ")[0] in (*RADIO_FIELDS, "carrier_mbps", "grants", "cce_failure"):
            columns[name] = np.where(block.on_lte, np.nan, values)
        elif name.startswith("neighbor"):
            columns[name] = np.where(block.on_lte[:, None], np.nan, values)
    columns["throughput_mbps"] = nr["throughput_mbps"] * ~block.on_lte
    seconds = running.size
    own_db = radio.shadowing_db(block.road_m, 1, rng)[:, 0] + radio.fading_db((seconds,), rng)
    rsrp = nr["rsrp_dbm"] + _ANCHOR_GAIN_DB + own_db
    # LTE's reference signals are always on, so its neighbours cap the SINR even when idle.
    sinr = np.minimum(rsrp - radio.FLOOR_DBM, rng.uniform(10, 18) + own_db)
    prb = _ANCHOR_PRBS * rng.uniform(0.5, 0.95, seconds)
    layers = np.full(seconds, float(block.anchor_layers))
    own = link(block, sinr, prb, layers, _LTE_PRB_WORTH * running * block.offered, rng)
    own["rsrp_dbm"] = rsrp.round(1)
    own["arfcn"] = np.full(seconds, float(_ANCHOR_EARFCN))
    own["bandwidth_mhz"] = np.full(seconds, float(_ANCHOR_MHZ))
    _add(columns, own, "lte_{}", np.ones(seconds, dtype=bool))
    return columns


def _add(columns: Columns, carrier: Columns, key: str, active: Flags) -> None:
    """Adds a carrier's rate to the total, and its columns under the names that `key` formats."""
    rate = carrier["carrier_mbps"] = carrier.pop("throughput_mbps")
    columns["throughput_mbps"] = (columns["throughput_mbps"] + rate * active).round(1)
    for name, values in carrier.items():
        columns[key.format(name)] = np.where(active, values, np.nan)
