"""Updates a profile from what changes to the network did, with no labels.

This is section III-C of "Knowledge-powered Explainable Artificial Intelligence (XAI) for Network
Automation Towards 6G": act on a belief, observe, and update it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cellsleuth.diagnosis.profiles.learn import with_edits
from cellsleuth.diagnosis.profiles.learner import likeliest_order, log_odds, probability
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.radio.changes import Change

_A3_CAUSES = "handover_threshold_high", "handover_threshold_low"
_CAUSES_OF = {
    "downtilt_deg": ("excessive_downtilt", "overshooting"),
    "azimuth_deg": ("wrong_azimuth",),
    "power_dbm": ("low_power",),
    "a3_offset_db": _A3_CAUSES,
    "a3_hysteresis_db": _A3_CAUSES,
    "time_to_trigger_ms": _A3_CAUSES,
    "a2_threshold_dbm": ("inter_frequency_threshold",),
    "pdcch_symbols": ("pdcch_congestion",),
    "pci": ("pci_mod30_conflict",),
    "add_neighbor": ("missing_neighbor",),
}
"""The causes that a setting of the serving cell acts on."""
_HELPED_SHARE = 0.5


@dataclass(frozen=True)
class Intervention:
    """Something other than a setting was done about a cause, on one cell or on all."""

    cause: str
    pci: int | None = None


@dataclass(frozen=True)
class Revisited:
    """A place that had a drop, and was driven again."""

    name: str
    holding: tuple[str, ...]
    """The causes that held there before, the verdict first."""
    pci: int | None
    proposed: Mapping[str, Change]
    """For each of those causes whose fix is a setting."""
    is_fixed: bool
    share_left: float
    """Of the seconds lost there."""

    def acted_on(self, made: Sequence[Change | Intervention]) -> list[str]:
        meant = {cause for each in made for cause in self._meant_by(each)}
        return [cause for cause in self.holding if cause in meant]

    def _meant_by(self, made: Change | Intervention) -> Sequence[str]:
        if isinstance(made, Intervention):
            return [made.cause] if made.pci in (None, self.pci) else []
        # The engineer may have chosen another value.
        for cause, change in self.proposed.items():
            if replace(change, value=made.value) == made:
                return [cause]
        return _CAUSES_OF.get(made.setting, ()) if made.pci == self.pci else ()


@dataclass(frozen=True)
class Observation:
    place: Revisited
    acted_on: Sequence[str]

    @property
    def rivals(self) -> list[str]:
        return [cause for cause in self.place.holding if cause not in self.acted_on]

    @property
    def confirms(self) -> bool:
        return self.place.is_fixed and len(self.acted_on) == 1

    @property
    def refutes(self) -> bool:
        """A change that won back much of the loss may have been right, and too small."""
        is_unhelped = not self.place.is_fixed and self.place.share_left > _HELPED_SHARE
        return is_unhelped and bool(self.acted_on)

    @property
    def overruled(self) -> list[tuple[str, str]]:
        pairs = [(cause, rival) for cause in self.acted_on for rival in self.rivals]
        return pairs if self.confirms else [pair[::-1] for pair in pairs] * self.refutes

    def __str__(self) -> str:
        causes, rivals = " and ".join(self.acted_on), ", ".join(self.rivals)
        place = f"{self.place.name} is {'fixed' if self.place.is_fixed else 'still there'}"
        if not causes:
            return f"{place}, but no change was meant for it, so it tests no cause."
        tried = f"{place} after the change for {causes}"
        if self.confirms:
            return f"{tried}. That confirms it{f', over {rivals}' * bool(rivals)}."
        if self.refutes:
            left = f", and for what else held there: {rivals}" * bool(rivals)
            others = (c for cause, c in self.place.proposed.items() if cause in self.rivals)
            then = next((f" Try {change} next." for change in others), "")
            return f"{tried}. That counts against it{left}.{then}"
        why = "either may have done it" if self.place.is_fixed else "most of the loss is gone"
        return f"{tried}. That settles nothing, as {why}."


def observed(
    places: Sequence[Revisited], made: Sequence[Change | Intervention], profile: Profile
) -> list[Observation]:
    """What only contributes, such as a PCI collision, has no place in the order."""
    ranked = {cause.name for cause in profile.chain}
    known = (
        replace(place, holding=tuple(name for name in place.holding if name in ranked))
        for place in places
        if place.holding[0] in ranked
    )
    return [Observation(place, place.acted_on(made)) for place in known]


def updated(start: Profile, observations: Sequence[Observation]) -> Profile:
    """An edited order is an opinion, and what a change did may correct it. An intent stays."""
    counts, cases = with_edits(start, lead=0), Counter(start.cases)
    for each in observations:
        counts.update(each.overruled)
        for cause in each.acted_on:
            cases[cause] += each.confirms - each.refutes
    names = likeliest_order([cause.name for cause in start.order], counts)
    order = tuple(start.by_name[name] for name in names)
    floored = {cause: max(count, 0) for cause, count in cases.items()}
    return replace(start, order=order, precedence=+counts, cases=floored)


def moved_beliefs(start: Profile, end: Profile, seen: Sequence[Observation]) -> Iterator[str]:
    """Each is judged against the starting order, which is the prior."""
    names, was = [cause.name for cause in start.order], with_edits(start, lead=0)
    for pair, count in Counter(pair for each in seen for pair in each.overruled).items():
        old, new = (probability(log_odds(*pair, names, counts)) for counts in (was, end.precedence))
        if f"{old:.3f}" != f"{new:.3f}":
            yield (
                f"{pair[0]} comes before {pair[1]} with probability {new:.3f}, from {old:.3f}, "
                f"by {count} place{'s' * (count > 1)}."
            )
    for cause, count in end.cases.items():
        if count != (earlier := start.cases.get(cause, 0)):
            yield f"The cases of {cause}, which weigh in its confidence: {count}, from {earlier}."
