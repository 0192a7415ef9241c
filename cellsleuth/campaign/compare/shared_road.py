"""Both sets on the road that both drove, length by length, so that route and speed cancel out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from cellsleuth.campaign.roads import Roads, within
from cellsleuth.drive.log import Flags, Floats, Rows, known, typical
from cellsleuth.drive.track import Track

SEGMENT_M = 50
LOST_SHARE = "lost_share"

# Single drives of one road on different days differ by this much. docs/campaign.md has the data.
# Throughput's is a share of its level.
_LEAST_NOISE = {"throughput_mbps": 0.35, "rsrp_dbm": 2, "sinr_db": 4, LOST_SHARE: 0.15}
_BLOCKS, _LEAST_BLOCKS = 10, 3
_MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    noise: float | None
    """How far apart they may be with nothing changed. None on too short a road."""

    @property
    def within_noise(self) -> bool:
        return self.noise is None or abs(self.after - self.before) <= self.noise


@dataclass(frozen=True)
class SharedRoad:
    km: float
    seconds_lost: tuple[float, float]
    """Before and after, on the average pass."""
    differences: Mapping[str, Difference]
    scatter: Mapping[str, float]
    """The standard deviation of the difference on one length of road, where neither set failed."""


@dataclass(frozen=True)
class _Driven:
    """One entry for each log on each segment of the shared road."""

    segment: Rows
    log: Rows
    is_after: Flags

    def sides(self, values: Floats) -> tuple[Floats, Floats]:
        """On each segment, the mean over the logs of each set."""
        before, after = (
            _means(self.segment, values, side.astype(float))
            for side in (~self.is_after, self.is_after)
        )
        return before, after


def shared_road(roads: Roads, tracks: Sequence[Track], logs_before: int) -> SharedRoad | None:
    segments, is_after = _segments(roads), roads.log >= logs_before
    both = np.intersect1d(segments[is_after], segments[~is_after])
    points = np.flatnonzero(np.isin(segments, both))
    if not points.size:
        return None
    keys = both.searchsorted(segments[points]) * len(tracks) + roads.log[points]
    keys, entries = np.unique(keys, return_inverse=True)
    driven = _Driven(keys // len(tracks), keys % len(tracks), keys % len(tracks) >= logs_before)
    rows = np.cumsum([0, *(track.lost.size for track in tracks)])[roads.log] + roads.row

    def sampled(name: str) -> Floats:
        own = [t.lost if name == LOST_SHARE else getattr(t.log, name) for t in tracks]
        return np.asarray(np.concatenate(own)[rows[points]], dtype=float)

    seconds = roads.seconds[points]
    means = {name: _means(entries, sampled(name), seconds) for name in _LEAST_NOISE}
    lost_before, lost_after = driven.sides(np.bincount(entries, sampled(LOST_SHARE) * seconds))
    sound = lost_before + lost_after == 0
    differences = {name: _difference(name, values, driven) for name, values in means.items()}
    return SharedRoad(
        round(float(driven.sides(np.bincount(entries, roads.metres[points]))[0].sum()) / 1000, 2),
        (round(float(lost_before.sum()), 1), round(float(lost_after.sum()), 1)),
        {name: difference for name, difference in differences.items() if difference},
        {name: _scatter(np.subtract(*driven.sides(means[name]))[sound]) for name in means},
    )


def _segments(roads: Roads) -> Rows:
    """Numbered in the order in which they were first driven."""
    segments = np.full(roads.log.size, -1)
    for point in range(segments.size):
        if segments[point] < 0:
            centre_m = roads.points_m[point : point + 1]
            near = roads.index.around(centre_m, SEGMENT_M)
            near = near[segments[near] < 0]
            segments[near[within(roads.points_m[near], centre_m, SEGMENT_M)]] = point
    return segments


def _means(groups: Rows, values: Floats, weights: Floats) -> Floats:
    totals = np.bincount(groups, weights * ~np.isnan(values))
    return np.bincount(groups, weights * np.nan_to_num(values)) / np.where(totals, totals, nan)


def _difference(name: str, values: Floats, driven: _Driven) -> Difference | None:
    before, after = driven.sides(values)
    paired = ~np.isnan(before + after)
    if not paired.any():
        return None
    levels = float(before[paired].mean()), float(after[paired].mean())
    noise = None
    if paired.sum() >= _LEAST_BLOCKS:
        least = _LEAST_NOISE[name] * (max(levels) if name == "throughput_mbps" else 1)
        # The mean of several passes is steadier.
        least *= sqrt(_inverse_passes(values, driven) / 2)
        own_side = np.where(driven.is_after, after[driven.segment], before[driven.segment])
        errors = _error_along((after - before)[paired]), _error_between(values - own_side, driven)
        noise = round(max(least, 2 * max(errors)), 3)
    return Difference(round(levels[0], 3), round(levels[1], 3), noise)


def _error_along(differences: Floats) -> float:
    """The standard error of their mean, from long blocks, as adjacent lengths are alike."""
    blocks = [part.mean() for part in np.array_split(differences, min(_BLOCKS, differences.size))]
    return float(np.std(blocks, ddof=1)) / sqrt(len(blocks))


def _error_between(residuals: Floats, driven: _Driven) -> float:
    """The standard error that comes from whole passes being better or worse than their own set."""
    passes = _passes(residuals, driven)
    repeated = passes > 1
    if not repeated.any():
        return 0
    # A pass is part of the mean that it is set against, which shrinks its residual.
    unshrunk = residuals[repeated] * np.sqrt(passes[repeated] / (passes[repeated] - 1))
    logs = driven.log[repeated]
    offsets = _means(logs, unshrunk, np.ones(logs.size))[logs]
    return sqrt(float(np.nanmean(offsets**2)) * _inverse_passes(residuals, driven))


def _passes(values: Floats, driven: _Driven) -> Floats:
    """For each entry, how many logs of its set have a value on its segment."""
    group = driven.segment * 2 + driven.is_after
    return np.asarray(np.bincount(group, ~np.isnan(values))[group], dtype=float)


def _inverse_passes(values: Floats, driven: _Driven) -> float:
    """The variance of a difference between the sets, in that of one pass."""
    return sum(float(side.mean()) for side in driven.sides(1 / _passes(values, driven).clip(1)))


def _scatter(differences: Floats) -> float:
    present = known(differences)
    return _MAD_TO_SIGMA * typical(np.abs(present)) if present.size >= _LEAST_BLOCKS else nan
