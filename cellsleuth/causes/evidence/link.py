"""The radio link that carries the data: how it stands in a drop, against the good samples."""

from dataclasses import dataclass
from math import isnan, log, nan, prod

import numpy as np

from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import carrying_leg, factor, nearby_good
from cellsleuth.causes.evidence.efficiency import link_ratios, medians
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.link import down
from cellsleuth.drive.log import Carrier, Flags, average
from cellsleuth.drive.scenario import Scenario, remembered

FELL = 0.85
"""A link that keeps more of its efficiency than this has only scattered."""
POOR_INDEX = 9
"""An MCS or CQI under this gives less than a third of what a clean channel carries."""
MOST = 0.5
SATURATED_PRB = 20
"""A 5 MHz carrier has 25 PRBs. A flow that never gets this many is not asking for more."""

# Rank is often not logged, and falls with MCS, so a small recorded share already shows the link.
_LEAST_SHARE = 0.2
_TWO_CQI_STEPS = 0.7
_MOST_MISSING = 1 / 3


@dataclass(frozen=True)
class LinkQuality:
    """NaN where neither MCS nor CQI is logged, or there is no good sample to compare with."""

    measure: str
    """Which of "mcs" and "cqi" the next two are."""
    during: float
    good: float
    kept: float
    """MCS efficiency x rank x (1 - BLER), as a multiple of the good samples'."""
    share: float
    """How much of the fall in throughput that accounts for."""
    has_room: bool = False
    """Whether the flow needs so few PRBs that a worse link would only be given more."""

    @property
    def is_poor(self) -> bool:
        return self.during < POOR_INDEX

    @property
    def held(self) -> bool:
        """Whether the link is known not to carry the loss."""
        matters = self.is_poor or not (self.share < _LEAST_SHARE or self.has_room)
        return self.kept > FELL or not matters

    @property
    def is_the_limit(self) -> bool:
        """Whether the link alone, at an adequate signal, is bad enough to explain the drop."""
        # One step of CQI is a fifth of the rate, and phones report it back and forth.
        collapsed = self.is_poor and not (self.measure == "cqi" and self.kept > _TWO_CQI_STEPS)
        return not self.held and (collapsed or self.share >= MOST)


@remembered
def link_quality(scenario: Scenario, drop: Drop) -> LinkQuality:
    leg, good = carrying_leg(scenario, drop), nearby_good(scenario, drop)
    mbps = leg.mbps if isinstance(leg, Carrier) else scenario.log.throughput_mbps
    for measure in ("mcs", "cqi"):
        during, usual = medians(leg, measure, mbps, drop.rows, good)
        # Some logs give a CQI only while the channel is good enough for two layers.
        patchy = measure == "cqi" and average(np.isnan(leg.cqi[drop.rows])) > _MOST_MISSING
        if not (isnan(during) or patchy):
            ratios = link_ratios(leg, mbps, drop.rows, good)
            kept = max(prod(ratios.values()), 1e-3) if "mcs" in ratios else nan
            fall = np.fmax(
                _in_service_mbps(scenario, drop) / account(scenario, drop).good_mbps, 1e-3
            )
            prbs = factor(scenario, drop, "prb")
            has_room = max(prbs.during, prbs.good) < SATURATED_PRB
            return LinkQuality(measure, during, usual, kept, log(kept) / log(fall), has_room)
    return LinkQuality("mcs", nan, nan, nan, nan)


def _in_service_mbps(scenario: Scenario, drop: Drop) -> float:
    """An outage has no MCS, so it must not dilute what the MCS explains of the rest of a drop."""
    samples = scenario.log
    heard = drop.rows[~np.isnan(samples.rsrp_dbm[drop.rows]) & ~is_down(scenario)[drop.rows]]
    return average(samples.throughput_mbps[heard]) if heard.size else drop.mean_mbps


@remembered
def is_down(scenario: Scenario) -> Flags:
    return down(scenario.log)
