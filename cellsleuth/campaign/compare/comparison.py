"""Matches two sets of drives by place, at one target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from cellsleuth.campaign.campaign import Campaign, campaign_of
from cellsleuth.campaign.cells import by_cell
from cellsleuth.campaign.compare.shared_road import SharedRoad, shared_road
from cellsleuth.campaign.compare.status import ComparedPlace, PlaceStatus, judge
from cellsleuth.campaign.places import by_place
from cellsleuth.campaign.roads import roads_of
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.errors import InputError

STATUSES: tuple[PlaceStatus, ...] = "new", "still_there", "not_driven", "fixed"
"""The most pressing first."""

_DERIVED = (
    "No target was given, so both sets take the median of those derived from the logs before."
)


@dataclass(frozen=True)
class Comparison:
    threshold_mbps: float
    before: Campaign
    after: Campaign
    places: tuple[ComparedPlace, ...]
    minor_places: tuple[ComparedPlace, ...]
    """Their drops are too short, shallow or rare to have a status."""
    shared_road: SharedRoad | None
    unmatched_s: float
    """The seconds of the drops that have no place, or no cell, to be matched by."""
    notes: tuple[str, ...]

    @property
    def differs(self) -> bool:
        """Whether any place, or any figure of the shared road, moved by more than the noise."""
        figures = self.shared_road.differences.values() if self.shared_road else ()
        return any(each.within_noise is False for each in (*self.places, *figures))


def one_target(targets_before: Sequence[float]) -> float:
    """The later logs have no say, as a target that rose with the network would hide the gain."""
    return median_low(targets_before)


def compare(
    before: Sequence[Diagnosis], after: Sequence[Diagnosis], target_is_derived: bool = False
) -> Comparison:
    """All the logs must have been diagnosed at one target."""
    if not (before and after):
        raise InputError("A comparison needs a readable drive before, and one after.")
    sets = campaign_of(before), campaign_of(after)
    both = [*sets[0], *sets[1]]
    if any(diagnosis.is_question for diagnosis in both):
        raise InputError("A question has too few samples to compare. Give drive logs.")
    if len({diagnosis.source.direction for diagnosis in both}) > 1:
        raise InputError("Some logs are uploads and others downloads. Compare each kind by itself.")
    (threshold_mbps,) = {diagnosis.threshold_mbps for diagnosis in both}
    tracks = [diagnosis.track for diagnosis in both]
    roads = roads_of(tracks)
    is_placed = bool(roads.log.size) and roads.log[0] < len(before) <= roads.log[-1]
    shared = shared_road(roads, tracks, len(before))
    spots = by_place(both, roads) if is_placed else by_cell(both, anywhere=True)
    judged = [judge(spot, len(before), shared.scatter if shared else {}) for spot in spots]
    judged.sort(key=lambda each: -sum(hit.seconds for hit in (*each.before.hits, *each.after.hits)))
    lost_s = sum(verdict.drop.seconds for diagnosis in both for verdict in diagnosis.drops)
    unmatched_s = round(lost_s - sum(hit.seconds for spot in spots for hit in spot.hits))
    return Comparison(
        threshold_mbps,
        *sets,
        tuple(each for status in STATUSES for each in judged if each.status == status),
        tuple(each for each in judged if each.status is None),
        shared,
        unmatched_s,
        (*[_DERIVED] * target_is_derived, *_notes(both, is_placed, shared, unmatched_s)),
    )


def _notes(
    both: Sequence[Diagnosis], is_placed: bool, shared: SharedRoad | None, unmatched_s: float
) -> Iterator[str]:
    if not is_placed:
        yield (
            "A set has no test with GPS, so drops are matched by serving cell. "
            "Nothing shows that both sets went to the same places in it."
        )
    elif shared is None:
        yield "The two sets share no road, so their KPIs describe different places."
    if unmatched_s:
        lacking = "position" if is_placed else "serving cell"
        yield f"{unmatched_s} s of drops have no {lacking}, so count only in totals."
    for diagnosis in both:
        if diagnosis.assessment == "link_not_loaded":
            yield f"{diagnosis.source.name} never loaded the link, so it tests no place."
