"""C17, technology fallback: the phone is on an older and slower technology."""

from math import isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.account import carrier_rates
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import carrier_share, no_data
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Floats, typical
from cellsleuth.drive.scenario import Scenario, remembered

# Of the throughput on the last good samples, what NR must have carried to be missed.
_GOOD_SHARE = 0.3
_JUST_BEFORE_S = 10


def technology_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The technology generation during the drop, against the one that the phone had before."""
    log = scenario.log
    value = typical(log.generation[drop.rows])
    if isnan(value):
        return Unknown("the technology during the drop")
    limit = float(np.fmax(value, _newest_so_far(scenario).item(drop.rows.item(0))))
    if not value:
        finding = "the phone has no service"
    elif value < limit:
        finding = f"the phone is on {int(value)}G, and had {limit:g}G before"
    else:
        finding = f"the phone is on {int(value)}G, and had nothing newer before"
    return Measurement("generation", int(value), limit, 0 < value < limit, finding, np.inf)


@remembered
def _newest_so_far(scenario: Scenario) -> Floats:
    return np.fmax.accumulate(scenario.log.generation)


def not_missed(found: Found) -> str | None:
    """A technology that was lost matters only if it gave the throughput."""
    scenario, drop = found.scenario, found.drop
    log, generation = scenario.log, found.measurement.value or 0
    good = scenario.good_rows[: scenario.good_rows.searchsorted(drop.rows[0])]
    if not good.size or generation < 4:
        enough = generation >= scenario.served_generation
        return f"throughput is usually good on {generation:g}G" if enough else None
    before = log.between(log.time_s[good[-1]] - _JUST_BEFORE_S, log.time_s[good[-1]])
    before = before[log.throughput_mbps[before] >= scenario.threshold_mbps]
    rates = carrier_rates(log, before)
    if rates.any():
        on_nr = [carrier.generation == 5 for carrier in log.component_carriers]
        share = float(rates[:, on_nr].sum() / rates.sum())
        return (
            None if share >= _GOOD_SHARE else f"5G carried only {share:.0%} of the data just before"
        )
    if not typical(log.generation[before]) > generation:
        return f"throughput was good on {generation:g}G just before"
    enough = generation >= scenario.served_generation
    return f"throughput is usually good on {generation:g}G" if enough else None


def find_why(found: Found) -> Fix:
    log, first = found.scenario.log, found.drop.rows[0]
    newer = np.flatnonzero(log.generation[: first + 1] > (found.measurement.value or 0))
    left = newer[-1] if newer.size else first
    spot = log.latitude[left], log.longitude[left]
    place = "" if isnan(sum(spot)) else ", at {:.5f}, {:.5f}".format(*spot)
    return Fix(
        f"Find why the phone left the newer technology at {log.clock(left):%H:%M:%S}{place}: its "
        f"coverage or a voice call. Check the rules for returning to it from {found.serving}."
    )


CAUSE = Cause(
    code="C17",
    name="technology_fallback",
    title="technology fallback",
    rank=60,
    check=technology_check,
    needs=("generation",),
    path=(Link("less bandwidth", not_missed, no_data, carries=carrier_share),),
    fix=find_why,
    option="Fallback to an older technology.",
    phrases=r"fall.?back|falls back|redirect",
    picture=Picture("changes", "generation"),
)
