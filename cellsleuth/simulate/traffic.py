"""A download test over TCP: silence, a ramp at the start and after each stall, and silence."""

import numpy as np
from numpy.random import Generator

from cellsleuth.drive.log import Flags, Floats
from cellsleuth.readers.carriers import Columns

_BACKGROUND_MBPS = 0.5
_RESTART_SHARE = 0.03
"""Of the usual rate, what the first second after a stall delivers."""


def downloaded(columns: Columns, rng: Generator) -> Columns:
    """The columns of a phone with a full buffer, as they are when TCP fills it.

    The silences and the first ramp fit within the first and the last block.
    """
    capacity = columns["throughput_mbps"]
    second = np.arange(capacity.size)
    silent = (second < rng.integers(3, 11)) | (second >= capacity.size - rng.integers(6, 20))
    sent = tcp_mbps(capacity * ~silent, growth=rng.uniform(1.8, 5))
    used = np.divide(sent, capacity, out=np.ones_like(sent), where=capacity > 0)
    slowed = {
        name: (values * used).round(1 if "_mbps" in name else 0)
        for name, values in columns.items()
        if "_mbps" in name or name == "grants"
    }
    return _idle(columns | slowed, silent, rng)


def tcp_mbps(capacity_mbps: Floats, growth: float) -> Floats:
    """The rate falls with the link at once, but rises by at most `growth` times a second."""
    restart = _RESTART_SHARE * float(np.median(capacity_mbps))
    rates = [0.0]
    for capacity in capacity_mbps.tolist():
        rates.append(min(capacity, max(growth * rates[-1], restart)))
    return np.array(rates[1:])


def _idle(columns: Columns, silent: Flags, rng: Generator) -> Columns:
    """Background packets get few PRBs and a low MCS on a clean channel, and no secondary cell."""
    background = rng.uniform(0, _BACKGROUND_MBPS, silent.size).round(2)
    idle = {name: np.full(silent.size, np.nan) for name in columns if " " in name}
    idle |= {"throughput_mbps": background, "carrier_mbps": background}
    idle["grants"] = (40 * background).round()
    for leg in ("", "lte_"):
        idle[f"{leg}prb"], idle[f"{leg}mcs"] = rng.uniform(2, 12, (2, silent.size)).round(1)
    return {
        name: np.where(silent, idle[name], values) if name in idle else values
        for name, values in columns.items()
    }
