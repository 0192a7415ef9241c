"""How strong the neighbours are against the serving cell, and whether that lasts."""

from collections import Counter
from math import ceil, inf, isfinite

import numpy as np

from cellsleuth.causes.evidence.heard import Heard, heard_in, heard_on_cell
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, Floats, typical
from cellsleuth.drive.scenario import Scenario, remembered

NEIGHBOR_DATA = "pci", "rsrp_dbm", "neighbor_pci", "neighbor_rsrp_dbm"
NO_SIGNAL = Unknown("the serving PCI and RSRP during the drop")

LASTING_SHARE = Limit("lasting_share", 0.8)
"""A condition lasts if it holds on this share of the low samples."""
STRONGER_DB = Limit("stronger_db", 2, learned=(0, 15))
"""A neighbour's lead that should bring a handover."""
MOD30_GAP_DB = Limit("mod30_gap_db", 6, (20, -5), Phrasing({"db": 1}, "pci|mod"))


def same_residue(scenario: Scenario, drop: Drop, limits: Limits, modulus: int) -> Result:
    heard = heard_in(scenario, drop)
    if not heard.rows.size:
        return NO_SIGNAL
    rivals = heard.pcis % modulus == heard.serving % modulus
    if rivals.any():
        rivals &= heard.relations[0]
    quantity, kind = f"mod{modulus}_gap_db", f"with the same PCI mod {modulus}"
    return closeness(heard, rivals, quantity, limits[MOD30_GAP_DB], limits, kind)


@remembered
def leads_db(scenario: Scenario, drop: Drop) -> dict[int, float]:
    """How far each co-channel neighbour is above the drop's cell, at the median."""
    heard = heard_on_cell(scenario, drop)
    gaps = heard.gaps_by_pci(heard.rows.size / 2, heard.relations[0])
    leads = {pci: round(-typical(gap), 1) + 0.0 for pci, gap in gaps}
    return {pci: lead for pci, lead in leads.items() if isfinite(lead)}


def lasting_gap_db(gaps_db: Floats, limits: Limits) -> float:
    """The gap that is met on the required share of the samples."""
    return float(np.sort(gaps_db)[samples_needed(gaps_db.size, limits) - 1]) + 0.0


def samples_needed(samples: int, limits: Limits) -> int:
    return max(ceil(round(limits[LASTING_SHARE] * samples, 6)), 1)


def closeness(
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
    value, within = lasting_gap_db(closest, limits), int(np.count_nonzero(closest <= limit_db))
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
