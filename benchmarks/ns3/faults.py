"""The faults to inject, and the odd settings that stand beside them as decoys."""

from collections.abc import Sequence
from enum import StrEnum, auto
from itertools import groupby, pairwise
from random import Random

from benchmarks.ns3.budget import Estimate
from benchmarks.ns3.channel import ATTACH_S, Incident
from benchmarks.ns3.network import Cell, Change, Network


class Fault(StrEnum):
    EXCESSIVE_DOWNTILT = auto()
    WRONG_AZIMUTH = auto()
    LOW_POWER = auto()
    OVERSHOOTING = auto()
    MISSING_NEIGHBOR = auto()
    LATE_HANDOVER = auto()
    PING_PONG = auto()
    # No setting is at fault in these.
    CELL_LOAD = auto()
    SOURCE_THROTTLE = auto()
    COVERAGE_HOLE = auto()
    NONE = auto()

    @property
    def causes(self) -> tuple[str | None, ...]:
        """The causes of cellsleuth that name this fault."""
        return {
            Fault.OVERSHOOTING: ("overshooting", "overlapping_coverage"),
            Fault.LATE_HANDOVER: ("handover_threshold_high",),
            Fault.PING_PONG: ("handover_threshold_low", "frequent_handovers"),
            Fault.CELL_LOAD: ("low_prb",),
            Fault.SOURCE_THROTTLE: ("insufficient_traffic",),
            Fault.COVERAGE_HOLE: ("weak_coverage",),
            Fault.NONE: (None,),
        }.get(self, (self.value,))


SETTING_FAULTS = tuple(Fault)[: tuple(Fault).index(Fault.CELL_LOAD)]
UNLISTED_SHARE = 0.2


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
                Change(cell.pci, "power_dbm", rng.randint(48, 49)),
            ]
        case Fault.MISSING_NEIGHBOR:
            return [Change(cell.pci, "remove_neighbor", neighbor.pci)]
        case Fault.LATE_HANDOVER:
            if rng.random() < 0.5:
                return [Change(cell.pci, "time_to_trigger_ms", 5120)]
            return [Change(cell.pci, "a3_offset_db", rng.randint(8, 12))]
        case Fault.PING_PONG:
            eager = {
                "a3_offset_db": rng.randint(-6, -4),
                "a3_hysteresis_db": 0,
                "time_to_trigger_ms": 40,
            }
            pcis = (cell.pci, neighbor.pci)
            return [Change(pci, *item) for pci in pcis for item in eager.items()]
        case _:
            return []


def random_fault(
    fault: Fault, network: Network, serving_pcis: Sequence[int], rng: Random
) -> list[Change]:
    """The fault on a cell that serves the road or, for overshooting, on any cell."""
    handovers = [(source, target) for source, target in pairwise(serving_pcis) if source != target]
    pci, neighbor_pci = rng.choice(handovers)
    if fault is Fault.OVERSHOOTING:
        pci = rng.choice(network.cells).pci
    elif fault in (Fault.EXCESSIVE_DOWNTILT, Fault.WRONG_AZIMUTH, Fault.LOW_POWER):
        pci = rng.choice(serving_pcis)
    return fault_changes(fault, network.cell(pci), network.cell(neighbor_pci), rng)


def random_incident(fault: Fault, drive: Estimate, target_mbps: float, rng: Random) -> Incident:
    """An incident in the drive's longest stay on one cell."""
    stays = [list(stay) for _, stay in groupby(enumerate(drive.serving_pci), lambda each: each[1])]
    stay = max(stays, key=len)
    length_s = min(rng.randint(7, 11), len(stay))
    first, pci = stay[rng.randint(0, len(stay) - length_s)]
    span = (ATTACH_S + first, ATTACH_S + first + length_s)
    match fault:
        case Fault.CELL_LOAD:
            return Incident(*span, crowded_pci=int(pci), crowd=rng.randint(3, 5))
        case Fault.SOURCE_THROTTLE:
            return Incident(*span, source_mbps=round(target_mbps * rng.uniform(0.3, 0.7), 1))
        case Fault.COVERAGE_HOLE:
            return Incident(*span, obstruction_db=rng.randint(25, 45))
        case _:
            return Incident()


def unused_relations(network: Network, serving_pcis: Sequence[int], rng: Random) -> list[Change]:
    """Gaps in the neighbour lists, away from the road's handovers."""
    used = set(pairwise(serving_pcis))
    return [
        Change(cell.pci, "remove_neighbor", other)
        for cell in network.cells
        for other in cell.neighbors
        if (cell.pci, other) not in used and rng.random() < UNLISTED_SHARE
    ]


def random_decoy(network: Network, rng: Random) -> Change:
    """One odd setting, from mild to as large as a fault's."""
    cell = rng.choice(network.cells)
    odd_values = {
        "downtilt_deg": max(0, cell.downtilt_deg + rng.choice((-5, -4, -3, 3, 4, 6, 8))),
        "azimuth_deg": (cell.azimuth_deg + rng.choice((-1, 1)) * rng.randrange(25, 71, 5)) % 360,
        "power_dbm": cell.power_dbm + rng.choice((-10, -7, -5, -3, 2, 3)),
        "a3_offset_db": rng.choice((-4, -2, 4, 6, 9)),
        "time_to_trigger_ms": rng.choice((40, 640, 1024, 2560)),
    }
    return Change(cell.pci, *rng.choice(list(odd_values.items())))
