"""The faults to inject, and the odd settings that stand beside them as decoys."""

from collections.abc import Sequence
from enum import StrEnum, auto
from itertools import pairwise
from random import Random

from benchmarks.ns3.network import Cell, Change, Network


class Fault(StrEnum):
    EXCESSIVE_DOWNTILT = auto()
    WRONG_AZIMUTH = auto()
    LOW_POWER = auto()
    OVERSHOOTING = auto()
    MISSING_NEIGHBOR = auto()
    LATE_HANDOVER = auto()
    PING_PONG = auto()

    @property
    def causes(self) -> tuple[str, ...]:
        """The causes of cellsleuth that name this fault."""
        return {
            Fault.OVERSHOOTING: ("overshooting", "overlapping_coverage"),
            Fault.LATE_HANDOVER: ("handover_threshold_high",),
            Fault.PING_PONG: ("handover_threshold_low", "frequent_handovers"),
        }.get(self, (self.value,))


def fault_changes(fault: Fault, cell: Cell, neighbor: Cell, rng: Random) -> list[Change]:
    """The changes that give `cell` the fault. Two of the faults involve its `neighbor`."""
    match fault:
        case Fault.EXCESSIVE_DOWNTILT:
            return [Change(cell.pci, "downtilt_deg", cell.downtilt_deg + rng.randint(6, 10))]
        case Fault.WRONG_AZIMUTH:
            turn_deg = rng.choice((-1, 1)) * rng.randrange(50, 101, 5)
            return [Change(cell.pci, "azimuth_deg", (cell.azimuth_deg + turn_deg) % 360)]
        case Fault.LOW_POWER:
            return [Change(cell.pci, "power_dbm", cell.power_dbm - rng.randint(9, 15))]
        case Fault.OVERSHOOTING:
            return [
                Change(cell.pci, "downtilt_deg", rng.randint(0, 1)),
                Change(cell.pci, "power_dbm", cell.power_dbm + rng.randint(2, 4)),
            ]
        case Fault.MISSING_NEIGHBOR:
            return [Change(cell.pci, "remove_neighbor", neighbor.pci)]
        case Fault.LATE_HANDOVER:
            return [Change(cell.pci, "a3_offset_db", rng.randint(8, 12))]
        case Fault.PING_PONG:
            eager = {
                "a3_offset_db": rng.randint(-6, -4),
                "a3_hysteresis_db": 0,
                "time_to_trigger_ms": 40,
            }
            return [
                Change(pci, *item) for pci in (cell.pci, neighbor.pci) for item in eager.items()
            ]


def random_fault(
    fault: Fault, network: Network, serving_pcis: Sequence[int], rng: Random
) -> list[Change]:
    """The fault on a cell that serves the road or, for overshooting, on one that does not."""
    handovers = [(source, target) for source, target in pairwise(serving_pcis) if source != target]
    pci, neighbor_pci = rng.choice(handovers)
    if fault is Fault.OVERSHOOTING:
        pci = rng.choice([cell.pci for cell in network.cells if cell.pci not in serving_pcis])
    elif fault in (Fault.EXCESSIVE_DOWNTILT, Fault.WRONG_AZIMUTH, Fault.LOW_POWER):
        pci = rng.choice(serving_pcis)
    return fault_changes(fault, network.cell(pci), network.cell(neighbor_pci), rng)


def random_decoy(network: Network, rng: Random) -> Change:
    """One odd setting, from mild to as large as a fault's."""
    cell, neighbor = rng.sample(network.cells, 2)
    odd_values = {
        "downtilt_deg": max(0, cell.downtilt_deg + rng.choice((-5, -4, -3, 3, 4, 6, 8))),
        "azimuth_deg": (cell.azimuth_deg + rng.choice((-1, 1)) * rng.randrange(25, 71, 5)) % 360,
        "power_dbm": cell.power_dbm + rng.choice((-10, -7, -5, -3, 2, 3)),
        "a3_offset_db": rng.choice((-4, -2, 4, 6, 9)),
        "remove_neighbor": neighbor.pci,
    }
    return Change(cell.pci, *rng.choice(list(odd_values.items())))
