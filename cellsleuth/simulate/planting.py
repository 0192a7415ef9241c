"""Draws the blocks of a drive until each has the faults planned for it, and no other drop."""

from collections.abc import Container, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from cellsleuth.drive.log import Floats
from cellsleuth.simulate.block import CELLS, Block, Region, healthy_block
from cellsleuth.simulate.dirt import Dirt, soil
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.phone import measure

_REUSE_BLOCKS = 50
_SECOND_FAULTS = "low_prb", "interference", "weak_coverage", "pdcch_congestion"
"""Conditions that undo no other fault's."""
_SECOND_FAULT_SHARE = 0.3
_MASKED_SHARE = 0.85
"""A fault is masked if the rate with it is above this share of the rate without it."""


@dataclass(frozen=True)
class Planted:
    block: Block
    draw: int
    """The seed of the block's fading, so that it can be driven again with one thing changed."""
    faults: tuple[str, ...] = ()
    """The one that costs most by itself comes first."""

    @property
    def mbps(self) -> Floats:
        rng = np.random.default_rng(self.draw)
        return measure(self.block, self.block.antennas, rng)["throughput_mbps"]

    def with_fault(self, fault: str, rng: Generator) -> Planted:
        """Changes the block itself."""
        FAULTS[fault](self.block, rng)
        return Planted(self.block, self.draw, (*self.faults, fault))


def planted_blocks(
    plan: Sequence[str | None],
    region: Region,
    target_mbps: float,
    dirt: Dirt | None,
    rng: Generator,
    repaired: Container[int] = (),
) -> Iterator[Planted]:
    """Each block is drawn until it is free of drops when healthy and has one with its fault, so
    the fault is the cause of the drop. No check takes part in that choice.

    The blocks whose numbers are in `repaired` are the same draws, with the fault taken away.
    """
    start_m, taken = 0.0, list[int]()
    for index, fault in enumerate(plan):
        while True:
            multiples = 30 * rng.integers(33, size=len(CELLS))
            pcis = (multiples + rng.choice(30, len(CELLS), replace=False)).tolist()
            block = healthy_block(index, start_m, pcis, region, rng)
            if dirt:
                soil(block, dirt, rng)
            planted = Planted(block, int(rng.integers(2**63)))
            reused = set(taken[-_REUSE_BLOCKS * len(CELLS) :]).intersection(pcis)
            if reused or planted.mbps.min() < target_mbps:
                continue
            healthy = deepcopy(planted) if fault and (dirt or index in repaired) else planted
            if fault is None:
                break
            planted = planted.with_fault(fault, rng)
            if _drops(planted, target_mbps):
                if dirt and rng.random() < _SECOND_FAULT_SHARE:
                    planted = _paired(planted, healthy, target_mbps, rng)
                break
        yield healthy if index in repaired else planted
        start_m = float(planted.block.road_m[-1])
        taken += [antenna.settings.pci for antenna in planted.block.antennas]


def _drops(planted: Planted, target_mbps: float) -> bool:
    seconds = 1 if planted.faults == ("handover_interruption",) else 3
    return int(np.count_nonzero(planted.mbps < target_mbps)) >= seconds


def _paired(first: Planted, healthy: Planted, target_mbps: float, rng: Generator) -> Planted:
    """Adds a fault to the same seconds, if each drops alone and neither masks the other."""
    # A server that sends too little hides whatever the link loses.
    if first.faults == ("insufficient_traffic",):
        return first
    fault = str(rng.choice([name for name in _SECOND_FAULTS if name not in first.faults]))
    second = healthy.with_fault(fault, deepcopy(rng))
    both = deepcopy(first).with_fault(fault, rng)
    first_mbps, second_mbps, both_mbps = (
        planted.mbps[first.block.stretch].mean() for planted in (first, second, both)
    )
    masked = both_mbps >= _MASKED_SHARE * min(first_mbps, second_mbps)
    if masked or not _drops(second, target_mbps):
        return first
    faults = both.faults if first_mbps <= second_mbps else both.faults[::-1]
    return Planted(both.block, both.draw, faults)
