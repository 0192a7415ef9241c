"""C6, a PCI mod 30 conflict: a strong neighbour uses the same reference signal sequence."""

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.neighbors import (
    LASTING_SHARE,
    MOD30_GAP_DB,
    NEIGHBOR_DATA,
    same_residue,
)
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import LOWER_MCS, handover_dip, noise_limited
from cellsleuth.causes.measurement import Result
from cellsleuth.drive.drops import Drop, place
from cellsleuth.drive.log import known, typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

# A PCI is free if no cell within this distance has it.
_PCI_PLAN_M = 10_000
_LTE_PCIS, _NR_PCIS = 504, 1008


def pci_mod30_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour with the serving cell's PCI mod 30 stays below it through the drop.
    A small gap crosses the limit."""
    return same_residue(scenario, drop, limits, 30)


def free_pci(found: Found) -> Fix:
    log, rows = found.scenario.log, found.drop.rows
    nearby = log.between(log.time_s[rows[0]] - 60, log.time_s[rows[-1]] + 60)
    heard = {*known(log.pci[nearby]).tolist(), *known(log.neighbor_pci[nearby]).tolist()}
    used = set(log.pcis)
    if spot := place(log, found.drop):
        used |= found.scenario.network.pcis_within(_PCI_PLAN_M, spot[1], spot[0])
    pcis = np.arange(_LTE_PCIS if typical(log.generation[rows]) == 4 else _NR_PCIS)
    residues = np.bincount([int(pci) % 30 for pci in heard - {found.pci}], minlength=30)
    apart = pcis - (found.drop.pci or 0)
    # lexsort goes by the last of these first.
    clashes = (apart % 3 == 0) + 1 * (apart % 4 == 0), residues[pcis % 30], np.isin(pcis, [*used])
    pci = int(np.lexsort(clashes)[0])
    check = (
        ""
        if found.scenario.cells
        else " Check it against the PCI plan, as no cell table was given."
    )
    return Fix(
        f"Renumber PCI {found.pci} to {pci}, the free PCI that clashes least with the cells heard "
        f"{found.where}.{check}",
        Change(found.pci, "pci", pci),
    )


CAUSE = Cause(
    code="C6",
    name="pci_mod30_conflict",
    title="a PCI mod 30 conflict",
    rank=120,
    check=pci_mod30_check,
    needs=NEIGHBOR_DATA,
    limits=(MOD30_GAP_DB, LASTING_SHARE),
    path=(
        Link("colliding reference signals", noise_limited, handover_dip),
        Link("poor channel estimates"),
        LOWER_MCS,
    ),
    fix=free_pci,
    option="A strong neighbour shares the serving cell's PCI mod 30.",
    phrases=r"mod(ulo)?[- ]?30|pci ?% ?30|pci (conflict|collision)",
    picture=Picture("rivals"),
)
