"""Finds the samples on which throughput is under the target."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from cellsleuth.drive.scenario import Rows, Scenario


@dataclass(frozen=True)
class Drop:
    rows: Rows
    """The low samples. They need not be adjacent."""
    start: datetime
    end: datetime
    mean_mbps: float
    pci: int | None
    """The cell that served most of the low samples; of equals, the one that served first."""


def find_drops(scenario: Scenario) -> tuple[Drop, ...]:
    """A question asks for one cause, so all of its low samples are one drop."""
    log = scenario.log
    rows = np.flatnonzero(log.throughput_mbps < scenario.threshold_mbps)
    if not rows.size:
        return ()
    serving = log.pci[rows]
    counts = Counter(serving[~np.isnan(serving)].tolist())
    pci = int(counts.most_common(1)[0][0]) if counts else None
    mean_mbps = float(log.throughput_mbps[rows].mean())
    return (Drop(rows, log.clock(rows[0]), log.clock(rows[-1]), mean_mbps, pci),)
