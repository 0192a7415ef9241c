"""A link budget that guesses a drive in milliseconds, so that ns-3 drives only likely cases.

No score rests on it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.ns3.channel import ATTACH_S, STEP_MS, Array, Road, loads, losses_db
from benchmarks.ns3.network import Network

# As ns-3 behaves in drive.cc.
MEASUREMENT_MS = 200
FILTER_WEIGHT = 0.5
SUBCARRIERS = 300
NOISE_PER_SUBCARRIER_DBM = -125.2
MBPS_PER_BIT_PER_HZ = 2.08
HANDOVER_COST = 0.25  # Of the throughput until the next measurement.
LINK_FAILURE_SINR_DB = -5
LINK_FAILURE_MS = 2200

MEASUREMENTS_PER_SECOND = 1000 // MEASUREMENT_MS


@dataclass(frozen=True)
class Estimate:
    """For each logged second."""

    mbps: Array
    serving_pci: NDArray[np.int_]


def estimate(network: Network, road: Road) -> Estimate:
    measured = slice(None, None, MEASUREMENT_MS // STEP_MS)
    powers_dbm = np.array([cell.power_dbm for cell in network.cells])
    rsrp_dbm = powers_dbm - 10 * np.log10(SUBCARRIERS) - losses_db(network, road, run=1)[measured]
    serving = serving_cells(network, rsrp_dbm)

    sinr = sinrs(rsrp_dbm, loads(network, run=1)[measured])[np.arange(len(serving)), serving]
    mbps = MBPS_PER_BIT_PER_HZ * np.log2(1 + sinr)
    mbps[1:] *= 1 - HANDOVER_COST * (np.diff(serving) != 0)
    incident = road.incident
    during = slice(*(MEASUREMENTS_PER_SECOND * each for each in (incident.start_s, incident.end_s)))
    mbps[during] = np.minimum(mbps[during] / (1 + incident.crowd), incident.source_mbps)
    pcis = np.array([cell.pci for cell in network.cells])[serving]
    return Estimate(
        mbps=mbps.reshape(-1, MEASUREMENTS_PER_SECOND).mean(axis=1)[ATTACH_S:],
        serving_pci=pcis[MEASUREMENTS_PER_SECOND // 2 :: MEASUREMENTS_PER_SECOND][ATTACH_S:],
    )


def sinrs(rsrp_dbm: Array, load: Array | float) -> Array:
    """The linear SINR that each cell would give if it served."""
    signal = 10 ** (rsrp_dbm / 10)
    traffic = signal * load
    interference: Array = traffic.sum(axis=1, keepdims=True) - traffic
    return signal / (interference + 10 ** (NOISE_PER_SUBCARRIER_DBM / 10))


def serving_cells(network: Network, rsrp_dbm: Array) -> list[int]:
    """The serving cell's index at each measurement, by the A3 event and link failure."""
    cells = network.cells
    listed = np.array([[other.pci in cell.neighbors for other in cells] for cell in cells])
    out_of_sync = sinrs(rsrp_dbm, load=1) < 10 ** (LINK_FAILURE_SINR_DB / 10)

    filtered = rsrp_dbm[0]
    # A measurement decides who serves at the next one.
    serving = [int(filtered.argmax())] * 2
    triggered_ms = failing_ms = 0
    for levels, is_failing in zip(rsrp_dbm[1:-1], out_of_sync[1:-1], strict=True):
        filtered = filtered + FILTER_WEIGHT * (levels - filtered)
        current = serving[-1]
        cell = cells[current]
        best = int(np.where(listed[current], filtered, -np.inf).argmax())
        is_better = filtered[best] - filtered[current] > cell.a3_offset_db + cell.a3_hysteresis_db
        triggered_ms = triggered_ms + MEASUREMENT_MS if is_better else 0
        failing_ms = failing_ms + MEASUREMENT_MS if is_failing[current] else 0

        if failing_ms >= LINK_FAILURE_MS:
            current, triggered_ms, failing_ms = int(levels.argmax()), 0, 0
        elif triggered_ms > cell.time_to_trigger_ms:
            current, triggered_ms, failing_ms = best, 0, 0
        serving.append(current)
    return serving
