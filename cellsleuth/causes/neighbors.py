"""How strong the neighbours are against the serving cell, and whether that lasts."""

from collections import Counter
from math import ceil, inf, isfinite

import numpy as np

from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.heard import Heard, heard_in, heard_on_cell
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.signal import unless_weak
from cellsleuth.causes.timeline import AT_HANDOVER, is_handover_dip
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, Floats, average, known, typical
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.drive.units import rate

NEIGHBOR_DATA = "pci", "rsrp_dbm", "neighbor_pci", "neighbor_rsrp_dbm"

_NO_SIGNAL = Unknown("the serving PCI and RSRP during the drop")
# Throughput that a neighbour gives later than this says little about the drop's place.
_NEARBY_S = 10


@tool(*NEIGHBOR_DATA, radio=True)
def pci_mod30_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour with the serving cell's PCI mod 30 stays below it through the drop.
    A small gap crosses the limit."""
    return same_residue(scenario, drop, limits, 30)


@tool(*NEIGHBOR_DATA, "cells", radio=True)
def overlap_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour on another site stays below the serving cell through the drop.
    A small gap crosses the limit, and means overlapping coverage."""
    heard = heard_in(scenario, drop)
    if not heard.rows.size:
        return _NO_SIGNAL
    co_channel, apart, unplaced = heard.relations

    def closeness(rivals: Flags) -> Measurement:
        limit, kind = limits.overlap_gap_db, "on another site"
        found = _closeness(heard, rivals & co_channel, "overlap_gap_db", limit, limits, kind)
        return _unless_explained(found, scenario, drop, limits)

    certain = closeness(apart)
    if not certain.crossed and unplaced.any() and closeness(apart | unplaced).crossed:
        return Unknown("the sites of the serving cell and its strongest neighbours")
    return certain


@tool(*NEIGHBOR_DATA, radio=True)
def neighbor_gain(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Throughput on a better neighbour once it serves, as a multiple of the serving cell's.
    Only a neighbour that is nearly as strong during the drop counts."""
    log = scenario.log
    heard = heard_on_cell(scenario, drop)
    rows = heard.rows
    if not rows.size:
        return _NO_SIGNAL
    reach_db, limit = limits.better_neighbor_gap_db, limits.better_neighbor_gain
    by_pci = heard.gaps_by_pci(_needed(rows.size, limits))
    lasting = {pci: _lasting(gaps, limits) for pci, gaps in by_pci}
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
    measured = Measurement(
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
    brief = rows.size < 2 or float(log.duration_s[rows].sum()) < 1.5
    return measured.unless(brief, AT_HANDOVER)


def same_residue(scenario: Scenario, drop: Drop, limits: Limits, modulus: int) -> Result:
    heard = heard_in(scenario, drop)
    if not heard.rows.size:
        return _NO_SIGNAL
    rivals = heard.pcis % modulus == heard.serving % modulus
    if rivals.any():
        rivals &= heard.relations[0]
    quantity, kind = f"mod{modulus}_gap_db", f"with the same PCI mod {modulus}"
    found = _closeness(heard, rivals, quantity, limits.mod30_gap_db, limits, kind)
    return _unless_explained(found, scenario, drop, limits)


@remembered
def leads_db(scenario: Scenario, drop: Drop) -> dict[int, float]:
    """How far each co-channel neighbour is above the drop's cell, at the median."""
    heard = heard_on_cell(scenario, drop)
    gaps = heard.gaps_by_pci(heard.rows.size / 2, heard.relations[0])
    leads = {pci: round(-typical(gap), 1) + 0.0 for pci, gap in gaps}
    return {pci: lead for pci, lead in leads.items() if isfinite(lead)}


def _unless_explained(
    found: Measurement, scenario: Scenario, drop: Drop, limits: Limits
) -> Measurement:
    if not found.crossed:
        return found
    found = unless_weak(found, scenario, drop, limits)
    return found.unless(is_handover_dip(scenario, drop), AT_HANDOVER)


def _lasting(gaps_db: Floats, limits: Limits) -> float:
    """The gap that is met on the required share of the samples."""
    return float(np.sort(gaps_db)[_needed(gaps_db.size, limits) - 1]) + 0.0


def _needed(samples: int, limits: Limits) -> int:
    return max(ceil(round(limits.lasting_share * samples, 6)), 1)


def _closeness(
    heard: Heard,
    rivals: Flags,
    quantity: str,
    limit_db: float,
    limits: Limits,
    kind: str,
) -> Measurement:
    """Measures the strongest rival on each sample, which need not be one cell throughout."""
    rows, gaps = heard.rows, np.where(rivals, heard.gaps_db, inf)
    closest = gaps.min(axis=1)
    rivalled = np.isfinite(closest)
    if not rivalled.any():
        return Measurement(quantity, None, limit_db, False, f"no neighbour {kind} is heard", inf)
    strongest = heard.pcis[rivalled, gaps.argmin(axis=1)[rivalled]]
    pci = int(Counter(strongest.tolist()).most_common(1)[0][0])
    value, within = _lasting(closest, limits), int(np.count_nonzero(closest <= limit_db))
    lasting = f", with a lasting gap of {value:g} dB" if isfinite(value) else ""
    return Measurement(
        quantity,
        value if isfinite(value) else None,
        limit_db,
        crossed=value <= limit_db,
        finding=(
            f"a neighbour {kind} (PCI {pci}) is within {limit_db:g} dB of the serving cell on "
            f"{within} of {rows.size} low samples{lasting}"
        ),
        shortfall=(value - limit_db) / 2,
        details={"pci": pci, "share": round(within / rows.size, 2)},
    )
