"""A drop against the same log's good samples: what changed, and what the log shows to be enough."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from cellsleuth.causes.evidence.efficiency import Leg
from cellsleuth.causes.limits import Limit
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Floats, Rows, any_known, average, known, typical
from cellsleuth.drive.scenario import Scenario, remembered

FADE_DB = Limit("fade_db", 3)
"""A signal this much under the good samples' has fallen."""

# Fewer good samples than this, or than this share, may be the edges of drops.
_WITNESSES, _WITNESS_SHARE = 3, 0.02
# Fading scatters single samples by several dB, so a level takes more of them than a rate does.
_SIGNAL_WITNESSES = 20
_NEARBY_GOOD_SAMPLES = 120
_OWN_CELL_S = 10
_FELL = 0.85
_BLER_RISE_PERCENT = 5

# The phone measures these, and they say nothing of what the cell receives.
_DOWNLINK_QUALITY = "sinr_db", "rsrq_db"

_FACTORS = {
    "grants": "grants",
    "prb": "PRBs",
    "mcs": "MCS",
    "rank": "rank",
    "bler_percent": "BLER",
    "carriers": "carriers",
}


@dataclass(frozen=True)
class Factor:
    """One of the things that multiply into throughput. NaN where it was not recorded."""

    name: str
    title: str
    during: float
    good: float

    @property
    def worse(self) -> bool | None:
        if isnan(self.during + self.good):
            return None
        if self.name == "bler_percent":
            return self.during > self.good + _BLER_RISE_PERCENT
        return self.during < _FELL * self.good


def factors(scenario: Scenario, drop: Drop) -> tuple[Factor, ...]:
    return tuple(factor(scenario, drop, name) for name in _FACTORS)


@remembered
def factor(scenario: Scenario, drop: Drop, name: str) -> Factor:
    if name not in scenario.recorded:
        return Factor(name, _FACTORS[name], np.nan, np.nan)
    values: Floats = getattr(carrying_leg(scenario, drop), name, getattr(scenario.log, name))
    during, good = known(values[drop.rows]), known(values[nearby_good(scenario, drop)])
    return Factor(name, _FACTORS[name], round(average(during), 1), round(average(good), 1))


@remembered
def carrying_leg(scenario: Scenario, drop: Drop) -> Leg:
    """The LTE anchor where it carries more than NR, and otherwise the serving cell."""
    log, nearby = scenario.log, nearby_good(scenario, drop)
    mbps = {4: 0.0, 5: 0.0}
    for carrier in log.component_carriers:
        for rows in (drop.rows, nearby):
            mbps[carrier.generation] += float(np.nansum(carrier.mbps[rows])) / max(rows.size, 1)
    for carrier in log.component_carriers:
        if (carrier.generation, carrier.index) == (4, 0) and mbps[4] > mbps[5]:
            return carrier if any_known(carrier.rsrp_dbm[drop.rows]) else log
    return log


def signal_held(scenario: Scenario, drop: Drop) -> bool:
    """Whether the drop's own cell gives good throughput nearby, at no better RSRP and SINR."""
    log, good = scenario.log, nearby_good(scenario, drop)
    good = good[log.pci[good] == drop.pci]
    if good.size < _SIGNAL_WITNESSES:
        return False
    falls = [typical(v[good]) - typical(v[drop.served_rows]) for v in (log.rsrp_dbm, log.sinr_db)]
    return falls[0] < 1 and not falls[1] >= 1


@remembered
def nearby_good(scenario: Scenario, drop: Drop) -> Rows:
    """What a drop is compared with. Cells differ in carriers and layers, so a drop that begins on
    a cell which was doing well is compared with that cell alone."""
    log, good = scenario.log, good_around(scenario, drop)
    own = good[log.serving[good] == log.serving[drop.served_rows[0]]] if drop.cell else good
    return own if log.duration_s[own[own < drop.rows[0]]].sum() >= _OWN_CELL_S else good


def good_around(scenario: Scenario, drop: Drop) -> Rows:
    """The good samples closest in time, on any cell."""
    good = scenario.good_rows
    first, last = good.searchsorted((drop.rows[0], drop.rows[-1]))
    return good[max(0, first - _NEARBY_GOOD_SAMPLES // 2) : last + _NEARBY_GOOD_SAMPLES // 2]


@remembered
def levels(scenario: Scenario, drop: Drop, name: str) -> tuple[float, float]:
    """On the leg that carries the data: the median in the drop, and on good samples nearby."""
    if scenario.is_uplink and name in _DOWNLINK_QUALITY:
        return np.nan, np.nan
    values: Floats = getattr(carrying_leg(scenario, drop), name)
    during, good = typical(values[drop.rows]), typical(values[nearby_good(scenario, drop)])
    return round(during, 1) + 0.0, round(good, 1) + 0.0


def repeated_range(good: Floats) -> tuple[float, float] | None:
    """Of sorted values on good samples, the lowest and highest that several of them reach."""
    witnesses = max(_WITNESSES, int(_WITNESS_SHARE * good.size))
    if good.size < witnesses:
        return None
    return float(good[witnesses - 1]), float(good[-witnesses])
