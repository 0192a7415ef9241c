"""What the other passes of a place say about a drop there.

A fault of the network comes back on the next pass, and load comes and goes. So each other pass
moves the odds on a verdict by the ratio of those two chances.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import exp
from typing import NamedTuple

import numpy as np

from cellsleuth.campaign.passes import WHOLE_SHARE
from cellsleuth.campaign.spots import Hit, Spot
from cellsleuth.causes.cause import Fix
from cellsleuth.diagnosis.explain import confidence
from cellsleuth.diagnosis.recurrence import Recurrence
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags, Floats, average, known
from cellsleuth.drive.track import Track

LOAD = "low_prb", "insufficient_traffic", "pdcch_congestion"
_OF_THE_DRIVER = "high_speed"

# The chance that an otherwise good drive gets through the same place. See docs/campaign.md.
_CLEAN_IF_FAULT, _CLEAN_IF_LOAD = 0.3, 0.6
_MOST_LOG_ODDS = 1.5
"""Passes of one day share its traffic and weather, so many of them prove little more than four."""


class Testimony(NamedTuple):
    recurrence: Recurrence
    log_odds: float
    """For a fault of the network, and against load."""


class Witnesses:
    """The logs that speak of each other's drops: those of one network and direction, each once."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._channels = [set(np.unique(known(track.log.arfcn)).tolist()) for track in tracks]
        self._good: dict[float, Floats] = {}
        firsts: dict[int, int] = {}
        self._originals = [
            firsts.setdefault(hash(_content(track)), number) for number, track in enumerate(tracks)
        ]

    def of_spot(self, spot: Spot) -> Recurrence:
        """A pass fails if it has a drop anywhere in the spot."""
        logs = {self._originals[hit.log] for hit in spot.hits}
        passes = [each for each in spot.passes if any(self._agree(own, each.log) for own in logs)]
        return Recurrence(len(passes), len(spot.failed.intersection(passes)))

    def of_drops(self, place: Spot) -> Iterator[tuple[Hit, Testimony]]:
        """Each drop is judged on its own stretch of road, which may be a small part of the place.

        Logs may have different targets, so a pass under the drop's target fails too.
        """
        visits = place.visits
        driven, near_drop, mbps = map(np.array, zip(*(v.along for v in visits), strict=True))
        for hit in place.hits:
            own = place.visit_of(hit)
            target = self._tracks[hit.log].threshold_mbps
            low = mbps[:, hit.points] < target
            failed = (near_drop[:, hit.points] | (low & driven[:, hit.points])).mean(axis=1) >= 0.5
            whole = driven[:, hit.points].mean(axis=1) >= WHOLE_SHARE
            others = [
                number
                for number in np.flatnonzero(whole).tolist()
                if visits[number] is not own
                and self._agree(hit.log, visits[number].log)
                and (failed[number] or visits[number].goes_like(own, hit.is_directed))
            ]
            recurrence = Recurrence(1 + len(others), 1 + int(failed[others].sum()))
            good = self._good_shares(target)[[visits[number].log for number in others]]
            yield hit, Testimony(recurrence, _log_odds(failed[others], good))

    def _good_shares(self, target_mbps: float) -> Floats:
        """For each log, the share of its tests' samples that meet a target."""
        if target_mbps not in self._good:
            rates = (track.log.throughput_mbps[track.testing] for track in self._tracks)
            self._good[target_mbps] = np.array([average(own >= target_mbps) for own in rates])
        return self._good[target_mbps]

    def _agree(self, own: int, other: int) -> bool:
        """A car may carry a phone for each operator, and no two of those share a channel."""
        ours, theirs = self._channels[own], self._channels[other]
        same_network = not (ours and theirs and ours.isdisjoint(theirs))
        same_test = self._tracks[own].direction == self._tracks[other].direction
        is_new = self._originals[other] == other != self._originals[own]
        return other == own or (same_network and same_test and is_new)


def _log_odds(failed: Flags, good_shares: Floats) -> float:
    """A drive that is poor everywhere fails here too, whatever the cause, and so says little."""
    again = (1 - _CLEAN_IF_FAULT * good_shares) / (1 - _CLEAN_IF_LOAD * good_shares)
    ratios = np.where(failed, again, _CLEAN_IF_FAULT / _CLEAN_IF_LOAD)
    return float(np.log(ratios).sum().clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS))


def _content(track: Track) -> bytes:
    log = track.log
    return np.stack([log.time_s, log.throughput_mbps, log.longitude]).tobytes()


def weighed(
    diagnoses: Sequence[Diagnosis], places: Sequence[Spot], witnesses: Witnesses
) -> tuple[Diagnosis, ...]:
    """A drop that runs through several places takes the one where it lost most."""
    seen: dict[tuple[int, Drop], tuple[float, Testimony]] = {}
    for hit, testimony in chain.from_iterable(map(witnesses.of_drops, places)):
        key = hit.log, hit.verdict.drop
        if key not in seen or hit.seconds > seen[key][0]:
            seen[key] = hit.seconds, testimony

    def each(own: int, verdict: Verdict) -> Verdict:
        found = seen.get((own, verdict.drop))
        return _with_recurrence(verdict, *found[1]) if found else verdict

    return tuple(
        replace(diagnosis, drops=tuple(each(own, verdict) for verdict in diagnosis.drops))
        for own, diagnosis in enumerate(diagnoses)
    )


def _with_recurrence(verdict: Verdict, recurrence: Recurrence, log_odds: float) -> Verdict:
    belief, fix = verdict.belief, verdict.fix
    if belief is None or belief.recurrence or recurrence.passes == 1:
        return verdict
    if belief.confidence is None or verdict.cause == _OF_THE_DRIVER:
        return replace(verdict, belief=replace(belief, recurrence=recurrence))
    ratio = exp(-log_odds if verdict.cause in LOAD else log_odds)
    whole = belief.confidence * ratio + 1 - belief.confidence
    moved = replace(
        belief,
        confidence=belief.confidence * ratio / whole,
        runner_up_probability=belief.runner_up_probability / whole,
        recurrence=recurrence,
    )
    said = (confidence(each, verdict.checks) for each in (belief, moved))
    explanation = verdict.explanation.replace(next(said), next(said))
    if fix and (advised := _advised(fix, verdict.cause, recurrence)) is not fix:
        explanation = explanation.replace(f"Fix: {fix.action}", f"Fix: {advised.action}")
        fix = advised
    return replace(verdict, belief=moved, fix=fix, explanation=explanation)


def _advised(fix: Fix, cause: str, recurrence: Recurrence) -> Fix:
    if recurrence.is_one_off:
        return Fix(f"Change nothing yet, as the other passes were good. If it recurs: {fix.action}")
    if recurrence.is_lasting and cause in LOAD:
        return replace(fix, action=f"It comes on every pass, so it will not go away. {fix.action}")
    return fix
