"""How strong the neighbours are against the serving cell, and whether that lasts."""

from collections import Counter
from math import ceil, inf, isfinite, isnan

import numpy as np
from numpy.typing import NDArray

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.geometry import distance_m
from cellsleuth.drive.scenario import Cell, Floats, Rows, Scenario
from cellsleuth.tools.contrast import known
from cellsleuth.tools.declare import Measurement, Result, Unknown, tool
from cellsleuth.tools.limits import Limits

_NEEDS = "pci", "rsrp_dbm", "neighbor_pci", "neighbor_rsrp_dbm"
_NO_SIGNAL = Unknown("the serving PCI and RSRP during the drop")
_SAME_MAST_M = 30
# Throughput that a neighbour gives further from the drop says little about this place.
_NEARBY_S = 10


@tool(*_NEEDS)
def pci_mod30_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour with the serving cell's PCI mod 30 stays below it through the drop.
    A small gap crosses the limit."""
    rows = _heard(scenario, drop.rows)
    if not rows.size:
        return _NO_SIGNAL
    log = scenario.log
    same = log.neighbor_pci[rows] % 30 == log.pci[rows, None] % 30
    rivals = same & _pairs(scenario, rows)[0]
    kind = "with the same PCI mod 30"
    return _closeness(scenario, rows, rivals, "mod30_gap_db", limits.mod30_gap_db, limits, kind)


@tool(*_NEEDS, "cells")
def overlap_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour on another site stays below the serving cell through the drop.
    A small gap crosses the limit, and means overlapping coverage."""
    rows = _heard(scenario, drop.rows)
    if not rows.size:
        return _NO_SIGNAL
    co_channel, apart, unplaced = _pairs(scenario, rows)

    def closeness(rivals: NDArray[np.bool_]) -> Measurement:
        limit, kind = limits.overlap_gap_db, "on another site"
        return _closeness(
            scenario, rows, rivals & co_channel, "overlap_gap_db", limit, limits, kind
        )

    certain = closeness(apart)
    if not certain.crossed and closeness(apart | unplaced).crossed:
        return Unknown("the sites of the serving cell and its strongest neighbours")
    return certain


@tool(*_NEEDS)
def neighbor_gain(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Throughput on a better neighbour once it serves, as a multiple of the serving cell's.
    Only a neighbour that is nearly as strong during the drop counts."""
    log = scenario.log
    rows = _heard(scenario, drop.rows[log.pci[drop.rows] == drop.pci])
    if not rows.size:
        return _NO_SIGNAL
    gaps, pcis = _gaps_db(scenario, rows), log.neighbor_pci[rows]
    reach_db, limit = limits.better_neighbor_gap_db, limits.better_neighbor_gain
    lasting = {
        int(pci): _lasting(np.where(pcis == pci, gaps, inf).min(axis=1), limits)
        for pci in dict.fromkeys(known(pcis).tolist())
    }
    close = [pci for pci, gap in lasting.items() if gap <= reach_db]
    if not close:
        finding = f"no neighbour stays within {reach_db:g} dB of PCI {drop.pci}"
        shortfall = (min(lasting.values(), default=inf) - reach_db) / 2
        return Measurement("neighbor_gain", None, limit, False, finding, shortfall)
    since_s = (log.time_s - log.time_s[drop.rows[0]]).round(3)
    nearby = (since_s >= -_NEARBY_S) & (since_s <= since_s[drop.rows[-1]] + _NEARBY_S)
    served = {pci: known(log.throughput_mbps[nearby & (log.pci == pci)]) for pci in close}
    rates = {pci: float(values.mean()) for pci, values in served.items() if values.size}
    if not rates:
        return Unknown(f"throughput on PCI {close[0]}, which is strong but does not serve nearby")
    best = max(rates, key=rates.__getitem__)
    own_mbps = float(log.throughput_mbps[rows].mean())
    # The floor keeps the ratio finite when the serving cell gives nothing.
    value = round(rates[best] / max(own_mbps, scenario.threshold_mbps / 100), 2)
    return Measurement(
        "neighbor_gain",
        value,
        limit,
        crossed=value >= limit,
        finding=(
            f"PCI {best} is within {reach_db:g} dB and gives {rates[best]:.0f} Mbps when it "
            f"serves, {value:g} times the {own_mbps:.0f} Mbps of PCI {drop.pci} (limit {limit:g})"
        ),
        shortfall=(limit - value) / 0.2,
        details={
            "pci": best,
            "gap_db": lasting[best],
            "neighbor_mbps": round(rates[best]),
            "serving_mbps": round(own_mbps),
        },
    )


def _heard(scenario: Scenario, rows: Rows) -> Rows:
    return rows[~np.isnan(scenario.log.pci[rows] + scenario.log.rsrp_dbm[rows])]


def _gaps_db(scenario: Scenario, rows: Rows) -> Floats:
    """Serving minus neighbour RSRP, or infinity where the slot holds no other cell."""
    log = scenario.log
    gaps = (log.rsrp_dbm[rows, None] - log.neighbor_rsrp_dbm[rows]).round(2)
    return np.where(np.isnan(gaps) | (log.neighbor_pci[rows] == log.pci[rows, None]), inf, gaps)


def _lasting(gaps_db: Floats, limits: Limits) -> float:
    """The gap that is met on the required share of the samples."""
    needed = ceil(round(limits.lasting_share * gaps_db.size, 6))
    return float(np.sort(gaps_db)[max(needed, 1) - 1]) + 0.0


def _pairs(scenario: Scenario, rows: Rows) -> NDArray[np.bool_]:
    """For each neighbour slot: on the serving frequency; on another site; site not known."""
    log = scenario.log
    flags = np.zeros((3, rows.size, log.neighbor_pci.shape[1]), dtype=bool)
    for i, row in enumerate(rows):
        serving = scenario.cell(log.pci[row], row)
        for j, pci in enumerate(log.neighbor_pci[row].tolist()):
            if isnan(pci):
                continue
            neighbor = scenario.cell(pci, row)
            if serving and neighbor:
                apart = _on_separate_sites(serving, neighbor)
                flags[:, i, j] = not abs(serving.arfcn - neighbor.arfcn) > 0, apart, apart is None
            else:
                flags[:, i, j] = True, False, True
    return flags


def _on_separate_sites(a: Cell, b: Cell) -> bool | None:
    if a.site and b.site:
        return a.site != b.site
    apart_m = float(distance_m(a.longitude, a.latitude, b.longitude, b.latitude))
    return None if isnan(apart_m) else apart_m > _SAME_MAST_M


def _closeness(
    scenario: Scenario,
    rows: Rows,
    rivals: NDArray[np.bool_],
    quantity: str,
    limit_db: float,
    limits: Limits,
    kind: str,
) -> Measurement:
    """Measures the strongest rival on each sample, which need not be one cell throughout."""
    gaps = np.where(rivals, _gaps_db(scenario, rows), inf)
    closest = gaps.min(axis=1)
    heard = np.isfinite(closest)
    if not heard.any():
        return Measurement(quantity, None, limit_db, False, f"no neighbour {kind} is heard", inf)
    strongest = scenario.log.neighbor_pci[rows, gaps.argmin(axis=1)][heard]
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
