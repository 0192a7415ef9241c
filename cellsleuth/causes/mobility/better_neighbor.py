"""C3, a better neighbour: a cell that is about as strong would give more throughput."""

from math import inf

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.contrast import levels
from cellsleuth.causes.evidence.handovers import AT_HANDOVER, HANDOVER_S
from cellsleuth.causes.evidence.heard import heard_on_cell
from cellsleuth.causes.evidence.neighbors import (
    LASTING_SHARE,
    NEIGHBOR_DATA,
    NO_SIGNAL,
    lasting_gap_db,
    samples_needed,
)
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import average, known
from cellsleuth.drive.scenario import Scenario
from cellsleuth.drive.units import rate

BETTER_NEIGHBOR_GAP_DB = Limit("better_neighbor_gap_db", 5, learned=(15, 0))
BETTER_NEIGHBOR_GAIN = Limit("better_neighbor_gain", 1.2)

# Throughput that a neighbour gives later than this says little about the drop's place.
_NEARBY_S = 10
_DROWNED_SINR_DB = 3


def neighbor_gain(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Throughput on a better neighbour once it serves, as a multiple of the serving cell's.
    Only a neighbour that is nearly as strong during the drop counts."""
    log = scenario.log
    heard = heard_on_cell(scenario, drop)
    rows = heard.rows
    if not rows.size:
        return NO_SIGNAL
    reach_db, limit = limits[BETTER_NEIGHBOR_GAP_DB], limits[BETTER_NEIGHBOR_GAIN]
    by_pci = heard.gaps_by_pci(samples_needed(rows.size, limits))
    lasting = {pci: lasting_gap_db(gaps, limits) for pci, gaps in by_pci}
    close = [pci for pci, gap in lasting.items() if gap <= reach_db]
    if not close:
        finding = f"no neighbour stays within {reach_db:g} dB of {drop.cell}"
        shortfall = (min(lasting.values(), default=inf) - reach_db) / 2
        return Measurement("neighbor_gain", None, limit, False, finding, shortfall)
    later = log.between(log.time_s[rows[0]], log.time_s[drop.rows[-1]] + _NEARBY_S)
    served = {pci: known(log.throughput_mbps[later[log.pci[later] == pci]]) for pci in close}
    rates = {pci: average(values) for pci, values in served.items() if values.size}
    if not rates:
        return Unknown(f"throughput on PCI {close[0]}, which is strong but does not take over")
    best = max(rates, key=rates.__getitem__)
    own_mbps = average(log.throughput_mbps[rows])
    # The floor keeps the ratio finite when the serving cell gives nothing.
    value = round(rates[best] / max(own_mbps, scenario.threshold_mbps / 100), 2)
    return Measurement(
        "neighbor_gain",
        value,
        limit,
        crossed=value >= limit,
        finding=(
            f"PCI {best} is within {reach_db:g} dB and gives {rate(rates[best])} Mbps when it "
            f"serves, {value:g} times the {rate(own_mbps)} Mbps of {drop.cell} (limit {limit:g})"
        ),
        shortfall=(limit - value) / 0.2,
        details={
            "pci": best,
            "gap_db": lasting[best],
            "neighbor_mbps": round(rates[best], 2),
            "serving_mbps": round(own_mbps, 2),
        },
    )


def brief_stay(found: Found) -> str | None:
    rows = heard_on_cell(found.scenario, found.drop).rows
    brief = rows.size < 2 or found.scenario.log.duration_s[rows].sum() < HANDOVER_S
    return AT_HANDOVER if brief and not found.scenario.question else None


def only_interferes(found: Found) -> str | None:
    """Where cells drown each other, a weaker one is better only if it is seen to end the drop."""
    scenario, gap_db = found.scenario, found.measurement.details["gap_db"]
    drowned = levels(scenario, found.drop, "sinr_db")[0] < _DROWNED_SINR_DB
    after = found.drop.rows[-1] + 1
    ends_it = found.pci in scenario.log.pci[after : after + 1]
    if scenario.question or ends_it or not (drowned and gap_db > 0):
        return None
    return f"it is {gap_db:g} dB weaker here, where SINR is already low"


CAUSE = Cause(
    code="C3",
    name="better_neighbor",
    title="a better neighbour",
    rank=150,
    check=neighbor_gain,
    needs=NEIGHBOR_DATA,
    limits=(BETTER_NEIGHBOR_GAP_DB, BETTER_NEIGHBOR_GAIN, LASTING_SHARE),
    path=(Link("phone on the weaker link", brief_stay, only_interferes), LOWER_MCS),
    fix=advice(
        "Let PCI {pci} take over from {serving} sooner {where}, by its cell individual offset."
    ),
    option="A neighbour would give higher throughput.",
    phrases=r"neighbo.{0,40}\b(higher|better|more) (throughput|performance|rate|speed)"
    r"|\b(higher|better) (throughput|performance).{0,40}neighbo|better.?neighbo",
    picture=Picture("rivals"),
)
