"""The samples of one drive or many, each weighed by its time or by the road that it stands for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from cellsleuth.drive.log import Flags, Floats, Rows
from cellsleuth.drive.track import Track
from cellsleuth.kpis.bands import band_name
from cellsleuth.kpis.counts import EventCounts, count_events
from cellsleuth.kpis.measures import COUNTS, TECHNOLOGIES, TEST_THROUGHPUT

_SIGNAL = "rsrp_dbm", "rsrq_db", "sinr_db"


@dataclass(frozen=True)
class Weighed:
    values: Floats
    weights: Floats

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights)) if self.values.size else nan

    def percentile(self, percent: float) -> float:
        """Interpolated, so that with equal weights it is a spreadsheet's PERCENTILE."""
        if not self.values.size:
            return nan
        values, positions = self._in_order
        return float(np.interp(percent / 100 * positions[-1], positions, values))

    def share(self, chosen: Flags) -> float:
        return Weighed(chosen.astype(float), self.weights).mean

    @cached_property
    def _in_order(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.values, kind="stable")
        middles = self.weights[order].cumsum() - self.weights[order] / 2
        return self.values[order], middles - middles[0]


@dataclass(frozen=True)
class Pool:
    tracks: Sequence[Track]
    bin_m: float | None = None
    """With it, the samples on each such length of road are averaged, and count once."""

    def measure(self, name: str) -> Weighed:
        return self._pooled(lambda track: values_of(track, name))

    def against_level(self, name: str) -> Weighed:
        """A phone without service measures no signal, and is under any level."""

        def values(track: Track) -> Floats:
            log, own = track.log, values_of(track, name)
            if name not in _SIGNAL or name not in log.recorded:
                return own
            silent = track.lost & (log.throughput_mbps == 0) & np.isnan(log.rsrp_dbm)
            return np.where(np.isnan(own) & (silent | (log.generation == 0)), -np.inf, own)

        return self._pooled(values)

    @property
    def share_at_target(self) -> float:
        margins = self._pooled(lambda t: values_of(t, TEST_THROUGHPUT) - t.threshold_mbps)
        return margins.share(margins.values >= 0)

    @cached_property
    def technologies(self) -> dict[str, float]:
        return self._shares(_generations, lambda g: TECHNOLOGIES[int(g)])

    @cached_property
    def bands(self) -> dict[str, float]:
        # 2G and 3G number their channels in ways of their own.
        return self._shares(
            lambda track: np.where(track.log.generation < 4, nan, track.log.arfcn), band_name
        )

    @cached_property
    def counts(self) -> EventCounts:
        return {name: _total([own.get(name) for own in self._counts]) for name in COUNTS}

    @cached_property
    def handover_success_share(self) -> float:
        """Over the logs that record how their handovers ended."""
        judged = [own for own in self._counts if own.get("handover_successes") is not None]
        attempts = _total([counts["handover_attempts"] for counts in judged])
        successes = _total([counts["handover_successes"] for counts in judged])
        return (successes or 0) / attempts if attempts else nan

    @cached_property
    def _counts(self) -> list[EventCounts]:
        return [count_events(track) for track in self.tracks]

    def _pooled(self, values_in: Callable[[Track], Floats]) -> Weighed:
        parts = [self._weighed(track, values_in(track)) for track in self.tracks]
        return Weighed(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def _weighed(self, track: Track, values: Floats) -> Weighed:
        rows, weights = self._weights(track, values)
        if self.bin_m is None:
            return Weighed(values[rows], weights)
        _, bins = np.unique(self._bins(track)[rows], return_inverse=True)
        totals = np.bincount(bins, weights)
        return Weighed(np.bincount(bins, weights * values[rows]) / totals, totals)

    def _weights(self, track: Track, values: Floats) -> tuple[Rows, Floats]:
        """The samples that count. With bins, those in one share its length by their time."""
        seconds = track.log.duration_s
        counted = ~np.isnan(values) & (seconds > 0)
        if self.bin_m is None:
            return np.flatnonzero(counted), seconds[counted]
        counted &= ~np.isnan(track.trajectory.points_m[:, 0])
        entered, bins = np.unique(self._bins(track), return_inverse=True)
        # A bin that was passed between two samples goes with the one before it.
        lengths = np.diff(entered, append=entered[-1] + 1)
        bins, seconds = bins[counted], seconds[counted]
        return np.flatnonzero(counted), lengths[bins] * seconds / np.bincount(bins, seconds)[bins]

    def _bins(self, track: Track) -> Floats:
        assert self.bin_m
        return track.trajectory.odometer_m // self.bin_m

    def _shares(
        self, codes_in: Callable[[Track], Floats], named: Callable[[float], str]
    ) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for track in self.tracks:
            codes = codes_in(track)
            rows, weights = self._weights(track, codes)
            distinct, which = np.unique(codes[rows], return_inverse=True)
            for code, weight in zip(distinct, np.bincount(which, weights).tolist(), strict=True):
                totals[named(code)] += weight
        whole = sum(totals.values())
        return {name: totals[name] / whole for name in sorted(totals, key=lambda n: -totals[n])}


def _generations(track: Track) -> Floats:
    """A log that shows its outages and names no technology was not without service throughout."""
    generation = track.log.generation
    unnamed = np.isnan(generation).any() and not (generation > 0).any()
    return np.full_like(generation, nan) if unnamed else generation


def values_of(track: Track, name: str) -> Floats:
    if name == TEST_THROUGHPUT:
        return np.where(track.testing, track.log.throughput_mbps, nan)
    if name == "throughput_mbps":
        return np.where(track.filled, nan, track.log.throughput_mbps)
    values: Floats = getattr(track.log, name)
    return values


def _total(counts: Sequence[int | None]) -> int | None:
    present = [count for count in counts if count is not None]
    return sum(present) if present else None
