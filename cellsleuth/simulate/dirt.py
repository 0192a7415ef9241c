"""What the road adds to a clean drive: another network and phone, other users, and a poor log."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from cellsleuth.drive.log import Floats
from cellsleuth.readers.carriers import Columns
from cellsleuth.simulate.block import Block, Region
from cellsleuth.simulate.carriers import ANCHOR_MBPS_PER_LAYER

_PRIMARY_BANDWIDTHS = 1, 0.6, 0.4
_SECONDARY_WIDTHS = (), (), (1, 0.5), (1, 1, 0.25)
_NSA_SHARE, _SPARSE_SHARE = 0.6, 0.7
_ANCHOR_HANDOVERS_A_BLOCK = 0.4
_LOAD_SPREAD = 0.13
"""The standard deviation of the log of the phone's share, from second to second."""

_LEFT_OUT = {
    ("sinr_db",): 0.35,
    ("prb", "grants", "cce_failure"): 0.4,
    ("cce_failure",): 0.4,
    ("rank",): 0.3,
    ("mcs", "bler_percent"): 0.15,
    ("rsrq_db", "cqi"): 0.4,
    ("neighbor_pci", "neighbor_rsrp_dbm"): 0.35,
    ("events",): 0.2,
    ("cells", "settings"): 0.25,
    ("settings",): 0.25,
}
"""The measurements and tables that go missing together, and in what share of the drives."""


@dataclass(frozen=True)
class Dirt:
    """What stays the same through one dirty drive."""

    region: Region
    secondary_widths: tuple[float, ...]
    anchor_layers: int
    """0 for a standalone network."""
    left_out: frozenset[str]
    sparse: bool

    @property
    def spectrum(self) -> float:
        """The width of all NR carriers, as a multiple of the town's one."""
        return self.region.bandwidth * (1 + sum(self.secondary_widths))

    @property
    def anchor_mbps(self) -> float:
        return ANCHOR_MBPS_PER_LAYER * self.anchor_layers


def random_dirt(region: Region, needs_anchor: bool, rng: Generator) -> Dirt:
    bandwidth = min(region.bandwidth, float(rng.choice(_PRIMARY_BANDWIDTHS)))
    missing = (names for names, share in _LEFT_OUT.items() if rng.random() < share)
    return Dirt(
        replace(region, bandwidth=bandwidth),
        secondary_widths=_SECONDARY_WIDTHS[rng.integers(len(_SECONDARY_WIDTHS))],
        anchor_layers=int(rng.choice((2, 4))) if needs_anchor or rng.random() < _NSA_SHARE else 0,
        left_out=frozenset().union(*missing),
        sparse=rng.random() < _SPARSE_SHARE,
    )


def soil(block: Block, dirt: Dirt, rng: Generator) -> None:
    """Gives a healthy block the conditions of a live network."""
    seconds = block.prb.size
    block.fast_fading, block.anchor_layers = True, dirt.anchor_layers
    share = rng.uniform(0.75, 1) * rng.lognormal(0, _LOAD_SPREAD, seconds)
    block.prb *= share.clip(max=1)
    block.activity += rng.uniform(0, 0.3) * rng.random(block.activity.shape)
    block.secondary_width = np.tile(dirt.secondary_widths, (seconds, 1))
    if dirt.secondary_widths and rng.random() < 0.6:
        # The narrowest carrier comes and goes, and is not much missed.
        block.secondary_width[slice(*np.sort(rng.integers(seconds, size=2))), -1] = 0
    if dirt.anchor_layers and rng.random() < _ANCHOR_HANDOVERS_A_BLOCK:
        block.anchor_pause_s[rng.integers(seconds)] = rng.uniform(0.05, 0.2)


def anchor_pcis(pause_s: Floats, rng: Generator) -> Floats:
    """Another LTE cell from each of the anchor's handovers on."""
    steps = rng.integers(1, 504, pause_s.size) * (pause_s > 0)
    return np.asarray((rng.integers(504) + steps.cumsum()) % 504, dtype=np.float64)


def logged(columns: Columns, dirt: Dirt) -> Columns:
    """A measurement that the logger lacks is missing for every carrier."""
    return {
        name: values
        for name, values in columns.items()
        if name.removeprefix("lte_").partition(" ")[0] not in dirt.left_out
    }
