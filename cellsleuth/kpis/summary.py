"""The KPIs of one drive or many, and the same as JSON values."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from math import isnan
from typing import Any, Literal

from cellsleuth.drive.scenario import Direction
from cellsleuth.drive.track import Track
from cellsleuth.kpis.counts import EventCounts
from cellsleuth.kpis.measures import MEASURES
from cellsleuth.kpis.pool import Pool, Weighed
from cellsleuth.kpis.targets import KpiSettings, KpiTarget


@dataclass(frozen=True)
class Distribution:
    mean: float
    p5: float
    p50: float
    p95: float


@dataclass(frozen=True)
class TargetResult:
    target: KpiTarget
    value: float | None
    result: Literal["pass", "fail", "not_measured"]


@dataclass(frozen=True)
class Kpis:
    """None, or a missing key, is something that the logs do not record."""

    direction: Direction
    seconds: float
    test_seconds: float
    seconds_lost: float
    distance_km: float | None
    bin_m: float | None
    measures: Mapping[str, Distribution]
    share_at_target: float | None
    share_at_least: Mapping[str, Mapping[float, float]]
    """For some measures, the share at or over each of the usual levels."""
    technology_share: Mapping[str, float]
    band_share: Mapping[str, float]
    counts: EventCounts
    targets: tuple[TargetResult, ...]

    def as_record(self) -> dict[str, Any]:
        """docs/campaign.md describes each key."""
        measures, levels = self.measures, self.share_at_least
        return {
            **{name: asdict(measures[name]) if name in measures else None for name in MEASURES},
            "direction": self.direction,
            "seconds": self.seconds,
            "test_seconds": self.test_seconds,
            "seconds_lost": self.seconds_lost,
            "distance_km": self.distance_km,
            "bin_m": self.bin_m,
            "share_at_target": self.share_at_target,
            "share_at_least": {m: {f"{k:g}": v for k, v in levels[m].items()} for m in levels},
            "technology_share": self.technology_share,
            "band_share": self.band_share,
            **self.counts,
            "targets": [vars(each) | {"target": str(each.target)} for each in self.targets],
        }


def kpis_of(tracks: Sequence[Track], settings: KpiSettings) -> Kpis:
    """Of logs of one direction."""
    pool = Pool(tracks, settings.bin_m)
    measured = ((name, pool.measure(name)) for name in MEASURES)
    measures = {name: _distribution(each) for name, each in measured if each.values.size}
    driven_m = [
        track.trajectory.odometer_m[-1] for track in tracks if "longitude" in track.log.recorded
    ]
    return Kpis(
        tracks[0].direction,
        round(sum(float(track.log.duration_s.sum()) for track in tracks), 3),
        round(sum(float(track.log.duration_s[track.testing].sum()) for track in tracks), 3),
        round(sum(float(track.log.duration_s[track.lost].sum()) for track in tracks), 3),
        round(float(sum(driven_m)) / 1000, 3) if driven_m else None,
        settings.bin_m,
        measures,
        _rounded(pool.share_at_target),
        {name: _levels(pool, name) for name in measures if MEASURES[name].levels},
        {name: round(share, 4) for name, share in pool.technologies.items()},
        {name: round(share, 4) for name, share in pool.bands.items()},
        pool.counts,
        tuple(
            _judged(target, pool)
            for target in settings.targets
            if target.direction in ("", tracks[0].direction)
        ),
    )


def _distribution(samples: Weighed) -> Distribution:
    figures = samples.mean, *map(samples.percentile, (5, 50, 95))
    return Distribution(*(round(figure, 4) for figure in figures))


def _levels(pool: Pool, name: str) -> dict[float, float]:
    samples = pool.against_level(name)
    levels = MEASURES[name].levels
    return {level: round(samples.share(samples.values >= level), 4) for level in levels}


def _judged(target: KpiTarget, pool: Pool) -> TargetResult:
    value = _rounded(target.measured(pool))
    if value is None:
        return TargetResult(target, None, "not_measured")
    return TargetResult(target, value, "pass" if target.bound.holds(value) else "fail")


def _rounded(value: float) -> float | None:
    return None if isnan(value) else round(value, 4)
