"""A drive sample by sample, as it was logged or as it is predicted."""

from dataclasses import dataclass

import numpy as np

from cellsleuth.drive.log import Floats
from cellsleuth.drive.lost_time.pauses import excused
from cellsleuth.drive.scenario import Scenario


@dataclass(frozen=True)
class Series:
    pci: Floats
    rsrp_dbm: Floats
    sinr_db: Floats
    mbps: Floats
    lost_s: Floats
    """The time under the target, whether or not in a drop. Predicted, it is an expected value."""


def counted_s(scenario: Scenario) -> Floats:
    """The time that each sample stands for, or 0 where no test was running."""
    log = scenario.log
    paused = False if scenario.question else excused(scenario).flags
    return np.where(np.isnan(log.throughput_mbps) | paused, 0, log.duration_s)


def logged_series(scenario: Scenario) -> Series:
    log = scenario.log
    lost_s = counted_s(scenario) * (log.throughput_mbps < scenario.threshold_mbps)
    return Series(log.pci, log.rsrp_dbm, log.sinr_db, log.throughput_mbps, lost_s)
