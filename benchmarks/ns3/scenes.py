"""Sound networks with harmless odd settings, each with two roads that have no drop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from random import Random

from benchmarks.ns3.budget import estimate
from benchmarks.ns3.channel import Road
from benchmarks.ns3.faults import random_decoy, unused_relations
from benchmarks.ns3.network import Change, Network, random_network

LOWEST_TARGET_MBPS, HIGHEST_TARGET_MBPS = 2.0, 4.0
# The link budget is rough, so a candidate must clear the target by this much either way.
SCREEN_MARGIN_MBPS = 0.3
# Room under the road's worst second, for the decoys and for the dip of a handover.
HEADROOM_MBPS = 0.6
DECOYS = 4
TRIES = 20
NEAREST_MAST_M = 120


@dataclass(frozen=True)
class Scene:
    network: Network  # With the decoys.
    decoys: tuple[Change, ...]
    road: Road
    second_road: Road
    target_mbps: float


def scenes(seed: int) -> Iterator[Scene]:
    """Every fault of a seed tries the same scenes in turn, so some share a sound drive."""
    return filter(None, (random_scene(seed, attempt) for attempt in count()))


@cache
def random_scene(seed: int, attempt: int) -> Scene | None:
    rng = Random(f"{seed}-{attempt}")
    network = random_network(rng)
    road = clean_road(network, rng.uniform(0, 360), LOWEST_TARGET_MBPS + HEADROOM_MBPS, rng)
    if road is None:
        return None
    drive = estimate(network, road)
    target_mbps = min(HIGHEST_TARGET_MBPS, round(float(drive.mbps.min()) - HEADROOM_MBPS, 1))
    least_mbps = target_mbps + SCREEN_MARGIN_MBPS

    network = network.changed(unused_relations(network, drive.serving_pci.tolist(), rng))
    decoys = harmless_decoys(network, road, least_mbps, rng)
    if len(decoys) < DECOYS:
        return None
    network = network.changed(decoys)
    second_road = clean_road(network, road.heading_deg + rng.uniform(50, 130), least_mbps, rng)
    if second_road is None:
        return None
    return Scene(network, tuple(decoys), road, second_road, target_mbps)


def clean_road(network: Network, heading_deg: float, least_mbps: float, rng: Random) -> Road | None:
    """A clean road among the sites."""
    reach_m = max(math.hypot(cell.east_m, cell.north_m) for cell in network.cells)
    for _ in range(TRIES):
        road = Road(
            east_m=round(rng.uniform(-reach_m, reach_m)),
            north_m=round(rng.uniform(-reach_m, reach_m)),
            heading_deg=round(heading_deg % 360),
            speed_kmh=rng.randint(50, 100),
        )
        if min(road.distance_m(cell).min() for cell in network.cells) < NEAREST_MAST_M:
            continue
        if is_clean(network, road, least_mbps):
            return road
    return None


def is_clean(network: Network, road: Road, least_mbps: float) -> bool:
    """Whether the road has no drop, and more than one site serves it."""
    drive = estimate(network, road)
    sites = {network.cell(pci).site for pci in drive.serving_pci}
    return bool(drive.mbps.min() >= least_mbps) and len(sites) > 1


def harmless_decoys(network: Network, road: Road, least_mbps: float, rng: Random) -> list[Change]:
    """Odd settings that leave the road clean, each on its own cell."""
    decoys: list[Change] = []
    for _ in range(TRIES):
        decoy = random_decoy(network, rng)
        if any(decoy.pci == other.pci for other in decoys):
            continue
        if is_clean(network.changed([*decoys, decoy]), road, least_mbps):
            decoys.append(decoy)
        if len(decoys) == DECOYS:
            break
    return decoys
