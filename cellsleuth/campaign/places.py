"""Groups the drops of any number of logs by place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cellsleuth.campaign.passes import ROAD_M, passes_along
from cellsleuth.campaign.roads import SPACING_M, PointIndex, Roads, within
from cellsleuth.campaign.spots import Hit, Spot
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.drive.log import Floats, Rows
from cellsleuth.drive.track import Track
from cellsleuth.drive.trajectory import latitude_longitude

PLACE_RADIUS_M = 200
_LONGEST_PLACE_M = 2000


@dataclass(frozen=True)
class _Footprint:
    hit: Hit
    points_m: Floats
    place: tuple[float, float]

    @property
    def middle_m(self) -> Floats:
        return np.asarray(self.points_m[len(self.points_m) // 2])


def by_place(diagnoses: Sequence[Diagnosis], roads: Roads) -> list[Spot]:
    """A drop belongs to the place of the longest drop that it overlaps, or is near."""
    prints = sorted(_footprints(diagnoses, roads), key=lambda each: -each.hit.seconds)
    if not prints:
        return []
    tracks = [diagnosis.track for diagnosis in diagnoses]
    middles_m = np.array([each.middle_m for each in prints])
    points_m = np.concatenate([each.points_m for each in prints])
    owners = np.repeat(np.arange(len(prints)), [len(each.points_m) for each in prints])
    middles, points = PointIndex(middles_m), PointIndex(points_m)
    free = np.ones(len(prints), dtype=bool)
    spots = []
    for number, longest in enumerate(prints):
        if not free[number]:
            continue
        middle_m = longest.middle_m[None]
        near = middles.around(middle_m, PLACE_RADIUS_M)
        near = near[within(middles_m[near], middle_m, PLACE_RADIUS_M)]
        over = points.around(longest.points_m, ROAD_M)
        over = over[free[owners[over]]]
        over = over[within(points_m[over], longest.points_m, ROAD_M / 2)]
        members = np.union1d(near[free[near]], owners[over])
        free[members] = False
        spots.append(_spot([prints[member] for member in members], roads, tracks))
    return spots


def _spot(prints: Sequence[_Footprint], roads: Roads, tracks: Sequence[Track]) -> Spot:
    stretch_m, points = _thinned(np.concatenate([each.points_m for each in prints]))
    ends = np.cumsum([len(each.points_m) for each in prints])
    own_points = zip(prints, np.split(points, ends[:-1]), strict=True)
    return Spot(
        "{:.5f}, {:.5f}".format(*prints[0].place),
        [replace(each.hit, points=own) for each, own in own_points],
        list(passes_along(stretch_m, np.bincount(points).astype(float), roads, tracks)),
        prints[0].place,
    )


def _footprints(diagnoses: Sequence[Diagnosis], roads: Roads) -> Iterator[_Footprint]:
    for log, diagnosis in enumerate(diagnoses):
        first, end = roads.log.searchsorted((log, log + 1))
        lost = first + np.flatnonzero(diagnosis.track.lost[roads.row[first:end]])
        lost_rows = roads.row[lost]
        for verdict in diagnosis.drops:
            rows = verdict.drop.rows
            own = lost[slice(*lost_rows.searchsorted((rows[0], rows[-1] + 1)))]
            parts = _parts(own, roads) if own.size else []
            for part in parts:
                middle = part[part.size // 2]
                latitude, longitude = latitude_longitude(roads.points_m[middle]).tolist()
                place = verdict.place if verdict.place and len(parts) == 1 else None
                hit = Hit(log, verdict, float(roads.seconds[part].sum()), int(roads.row[middle]))
                yield _Footprint(
                    hit, _thinned(roads.points_m[part])[0], place or (latitude, longitude)
                )


def _parts(points: Rows, roads: Roads) -> list[Rows]:
    """A drop of many kilometres lies in several places, and so does one across a GPS jump."""
    steps_m = np.linalg.norm(np.diff(roads.points_m[points], axis=0), axis=1)
    along_m = np.append(0, steps_m.cumsum())
    part_m = (along_m[-1] + 1) / (along_m[-1] // _LONGEST_PLACE_M + 1)
    return np.split(points, np.flatnonzero(np.diff(along_m // part_m)) + 1)


def _thinned(points_m: Floats) -> tuple[Floats, Rows]:
    """The first point in each cube, so that a stop leaves few. And which each point became."""
    cubes = np.rint((points_m - points_m[0]) / (SPACING_M / 2)) @ (1, 2**17, 2**34)
    _, firsts, which = np.unique(cubes, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    return points_m[kept], kept.searchsorted(firsts)[which]
