"""Whether a trouble spot is fixed, still there, new, or was not driven by both sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, nan
from typing import Literal

import numpy as np

from cellsleuth.campaign.passes import Pass
from cellsleuth.campaign.spots import Hit, Spot, costliest
from cellsleuth.diagnosis.recurrence import Recurrence
from cellsleuth.drive.log import average, known

type PlaceStatus = Literal["fixed", "still_there", "new", "not_driven"]

TROUBLE_S = 3
_GONE_SHARE, _DIP_SHARE = 0.25, 0.5
"""Of the loss on a pass: with no more than this left, a spot is fixed."""
_CLEAR_RATIO = 1.25
"""A rate that only wavers about the target changes by less than this."""
_CHANCE = 0.05
_LEAST_SHIFT_DB, _AMPLE_SHIFT_DB = 4, 8
"""A repair that changes the whole road widens the scatter too, so it counts only up to this."""
_SIGNAL = {"sinr_db": "SINR", "rsrp_dbm": "RSRP"}


@dataclass(frozen=True)
class Showing:
    """How one set of drives did at a spot. The figures are those of its average pass."""

    passes: int
    failed_passes: int
    seconds_lost: float
    lost_share: float
    mean_mbps: float
    rsrp_dbm: float
    sinr_db: float
    hits: Sequence[Hit]
    covers_spot: bool

    @property
    def recurrence(self) -> Recurrence:
        return Recurrence(self.passes, self.failed_passes)

    @property
    def cause(self) -> str | None:
        return costliest(self.hits).verdict.cause if self.hits else None

    @property
    def is_trouble(self) -> bool:
        """A short drop counts if it comes on most passes."""
        if not self.hits or self.recurrence.is_one_off:
            return False
        often = 2 * self.failed_passes > self.passes
        return round(self.seconds_lost * (self.passes if often else 1), 1) >= TROUBLE_S

    def is_clear_of(self, trouble: Showing) -> bool:
        """By time and by length of road, since the two sets may have had different speeds.

        A sound network loses a second or two at a handover, so such a dip may be left.
        """
        is_dip = (
            not self.is_trouble and self.seconds_lost + TROUBLE_S <= trouble.seconds_lost + 0.01
        )
        left = _DIP_SHARE if is_dip else _GONE_SHARE
        return (
            self.seconds_lost <= left * trouble.seconds_lost
            and self.lost_share <= left * trouble.lost_share
        )


@dataclass(frozen=True)
class ComparedPlace:
    name: str
    place: tuple[float, float] | None
    before: Showing
    after: Showing
    status: PlaceStatus | None
    """None for a drop that is too short, too shallow or too rare to call."""
    within_noise: bool | None
    """Whether two drives of an unchanged network could differ so. None if one set missed it."""
    reason: str

    @property
    def action(self) -> str | None:
        """What is left to do."""
        if self.status in ("fixed", None):
            return None
        fix = costliest(self.after.hits or self.before.hits).verdict.fix
        return fix.action if fix else None


def judge(spot: Spot, logs_before: int, scatter: Mapping[str, float]) -> ComparedPlace:
    before, after = (_showing(spot, logs_before, is_after) for is_after in (False, True))

    def as_(status: PlaceStatus | None, reason: str, noise: bool | None = True) -> ComparedPlace:
        return ComparedPlace(spot.name, spot.place, before, after, status, noise, reason)

    if not (before.is_trouble or after.is_trouble):
        return as_(None, "The drops here are short, or came on only one of several passes.")
    was_trouble = before.is_trouble and before.seconds_lost >= after.seconds_lost
    trouble, other = (before, after) if was_trouble or not after.is_trouble else (after, before)
    if not other.passes or (other.is_clear_of(trouble) and not other.covers_spot):
        return as_("not_driven", _missed(spot, logs_before, other is after), None)
    evidence = _evidence(before, after, scatter if spot.is_place else None)
    if not other.is_clear_of(trouble):
        return as_("still_there", evidence or "Any change is within the noise.", not evidence)
    if other.mean_mbps < _CLEAR_RATIO * _mbps_in_drops(trouble):
        return as_(None, "The rate here is close to the target, before and after.")
    doubt = "Two passes of an unchanged network can differ as much. Drive it again to be sure."
    return as_("fixed" if trouble is before else "new", evidence or doubt, not evidence)


def _showing(spot: Spot, logs_before: int, is_after: bool) -> Showing:
    passes = [each for each in spot.passes if (each.log >= logs_before) == is_after]

    def mean(name: str, of: Sequence[Pass] = passes) -> float:
        return average(known(np.array([getattr(each, name) for each in of], dtype=float)))

    return Showing(
        len(passes),
        len(spot.failed.intersection(passes)),
        mean("seconds_lost"),
        mean("lost_share"),
        mean("mbps"),
        mean("rsrp_dbm"),
        mean("sinr_db"),
        hits=[hit for hit in spot.hits if (hit.log >= logs_before) == is_after],
        covers_spot=spot.is_covered_by(passes),
    )


def _mbps_in_drops(showing: Showing) -> float:
    rates = [hit.verdict.drop.mean_mbps for hit in showing.hits]
    return float(np.average(rates, weights=[hit.seconds for hit in showing.hits]))


def _missed(spot: Spot, logs_before: int, is_after: bool) -> str:
    when = "after" if is_after else "before"
    visits = [each for each in spot.visits if (each.log >= logs_before) == is_after]
    if spot.is_covered_by(visits):
        return f"The drives {when} only crossed it, or came the way that does not show this cause."
    if visits:
        return f"The drives {when} tested only a part of it."
    return f"No drive {when} has a test {'with GPS here' if spot.is_place else 'on this cell'}."


def _evidence(before: Showing, after: Showing, scatter: Mapping[str, float] | None) -> str:
    """Why the difference is more than noise, or nothing. Load alone leaves the signal as it was."""
    if _chance(before.recurrence, after.recurrence) <= _CHANCE:
        return f"Failures went from {before.recurrence} to {after.recurrence}, which is no chance."
    if scatter is None:
        return ""
    better = 1 if after.lost_share < before.lost_share else -1
    for name, title in _SIGNAL.items():
        usual_db = np.fmin(2 * scatter.get(name, nan), _AMPLE_SHIFT_DB)
        shift_db = getattr(after, name) - getattr(before, name)
        if better * shift_db > max(usual_db, _LEAST_SHIFT_DB):
            moved = "rose" if shift_db > 0 else "fell"
            return f"{title} here {moved} by {abs(shift_db):.1f} dB, more than passes differ."
    return ""


def _chance(a: Recurrence, b: Recurrence) -> float:
    """Fisher's exact test, one-sided: that the failures fall at least as unevenly by chance."""
    worse, better = sorted((a, b), key=lambda each: -each.failed / each.passes)
    failed = a.failed + b.failed
    ways = (
        comb(worse.passes, count) * comb(better.passes, failed - count)
        for count in range(worse.failed, failed + 1)
    )
    return sum(ways) / comb(a.passes + b.passes, failed)
