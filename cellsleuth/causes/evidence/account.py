"""Splits the Mbps that a drop lost over the factors that multiply into throughput.

Carriers add. Within one, the rate is width x share of the resources x MCS x rank x (1 - BLER), and
the log-mean Divisia index (LMDI) splits a change in that product with no remainder of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan, log, nan

import numpy as np

from cellsleuth.causes.evidence.contrast import nearby_good
from cellsleuth.causes.evidence.efficiency import Leg, link_ratios
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Carrier, Floats, Log, Rows, any_known, average, known
from cellsleuth.drive.scenario import Scenario, remembered

FACTORS = {
    "carriers": "carriers",
    "resources": "the share of resources",
    "mcs": "MCS",
    "rank": "rank",
    "bler": "BLER",
}

# Stands for nothing in a logarithm. A factor that falls to it takes its carrier's whole loss.
_NEXT_TO_NOTHING = 1e-9


@dataclass(frozen=True)
class Account:
    good_mbps: float
    """The mean of the good samples nearby, or NaN in a log that has none."""
    lost_mbps: float
    by_factor: Mapping[str, float]
    """For those of FACTORS that the log records. A factor that improved is negative."""

    @property
    def unexplained_mbps(self) -> float:
        """What no recorded factor explains: mostly the phone's share, so load or traffic."""
        return self.lost_mbps - sum(self.by_factor.values())

    def share(self, factor: str) -> float:
        """Of the loss, or NaN without data."""
        return self.by_factor.get(factor, nan) / self.lost_mbps


@remembered
def account(scenario: Scenario, drop: Drop) -> Account:
    samples, good = scenario.log, nearby_good(scenario, drop)
    good_mbps = average(samples.throughput_mbps[good])
    lost = defaultdict[str, float](float)
    for mbps, ratios in _carriers(samples, drop.rows, good) if good.size else ():
        before, during = (max(rate, _NEXT_TO_NOTHING * max(mbps)) for rate in mbps)
        log_mean = (before - during) / log(before / during) if before != during else before
        for factor, ratio in ratios.items():
            lost[factor] -= log_mean * log(np.clip(ratio, _NEXT_TO_NOTHING, 1 / _NEXT_TO_NOTHING))
    by_factor = {factor: lost[factor] + 0.0 for factor in FACTORS if factor in lost}
    return Account(good_mbps, good_mbps - drop.mean_mbps, by_factor)


def carrier_rates(samples: Log, rows: Rows) -> Floats:
    """A column for each component carrier. One that reports no rate carries nothing."""
    return np.nan_to_num([carrier.mbps[rows] for carrier in samples.component_carriers]).T


def _carriers(
    samples: Log, during: Rows, good: Rows
) -> Iterator[tuple[tuple[float, float], dict[str, float]]]:
    """Each carrier's Mbps on the good samples and in the drop, and what each factor kept."""
    total = samples.throughput_mbps
    rates = [carrier_rates(samples, rows) for rows in (good, during)]
    if not rates[0].any():
        ratios = _own_ratios(samples, samples, total, during, good)
        yield (average(total[good]), average(total[during])), ratios
        return
    # The carriers are measured at a lower layer than the phone's total, and some may be missing.
    scale = total[good].sum() / rates[0].sum()
    means = [scale * rate.mean(axis=0) for rate in rates]
    # While no data flows at all, the rates do not show which carriers the phone has.
    usual, kept = ((rate[rate.any(axis=1)] > 0) for rate in rates)
    for column, carrier in enumerate(samples.component_carriers):
        before, after = (float(mean[column]) for mean in means)
        if before or after:
            ratios = _own_ratios(samples, carrier, carrier.mbps, during, good)
            if before and after and carrier.index:
                ratios = _primarys_ratios(samples, carrier, during, good) | ratios
            if kept.size and (len(samples.component_carriers) > 1):
                in_use = [max(average(on[:, column]), _NEXT_TO_NOTHING) for on in (kept, usual)]
                ratios["carriers"] = ratios.get("carriers", 1) * in_use[0] / in_use[1]
            yield (before, after), ratios


def _own_ratios(samples: Log, leg: Leg, mbps: Floats, during: Rows, good: Rows) -> dict[str, float]:
    if isinstance(leg, Carrier):
        # The seconds without this carrier count under "carriers", and not a second time here.
        during, good = (rows[mbps[rows] > 0] for rows in (during, good))

    def kept(values: Floats) -> float:
        low, usual = average(known(values[during])), average(known(values[good]))
        return low / usual if usual > 0 else nan

    width, prbs = kept(leg.bandwidth_mhz), kept(leg.prb)
    if isnan(width) and _on_another_frequency(leg, during, good):
        width = prbs
    shares = [prbs if isnan(width) else prbs / width, kept(samples.grants)]
    resources = nan if np.isnan(shares).all() else float(np.nanprod(shares))
    ratios = {"carriers": width, "resources": resources} | link_ratios(leg, mbps, during, good)
    return {factor: ratio for factor, ratio in ratios.items() if not isnan(ratio)}


def _on_another_frequency(leg: Leg, during: Rows, good: Rows) -> bool:
    """Its PRBs then tell how wide that carrier is, better than how loaded."""
    low, usual = known(leg.arfcn[during]), leg.arfcn[good]
    return any_known(usual) and average(np.isin(low, usual)) < 0.5


def _primarys_ratios(
    samples: Log, secondary: Carrier, during: Rows, good: Rows
) -> dict[str, float]:
    """Most logs give only the rate of a secondary cell. It shares its primary's mast and path."""
    for primary in samples.component_carriers:
        if (primary.generation, primary.index) == (secondary.generation, 0):
            return link_ratios(primary, primary.mbps, during, good)
    return {}
