"""The diagnoses of any number of drives, taken together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import overload

from cellsleuth.campaign.cells import by_cell
from cellsleuth.campaign.places import by_place
from cellsleuth.campaign.ranking import Loss, loss_of, ranked, ranked_by
from cellsleuth.campaign.recurrence import Witnesses, weighed
from cellsleuth.campaign.roads import roads_of
from cellsleuth.campaign.spots import Hit, Spot
from cellsleuth.campaign.unexplained import SharedPhenomenon, shared_phenomena
from cellsleuth.diagnosis.planning import planned
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.drive.scenario import Direction
from cellsleuth.kpis.summary import Kpis, kpis_of


class Campaign(Sequence[Diagnosis]):
    """Several drives share one plan, and each verdict is weighed against the other passes."""

    def __init__(self, diagnoses: Sequence[Diagnosis]) -> None:
        self._diagnoses = tuple(diagnoses)
        self._witnesses = Witnesses([diagnosis.track for diagnosis in diagnoses])
        if len(diagnoses) > 1:
            self._diagnoses = tuple(planned(weighed(diagnoses, self._places, self._witnesses)))

    def __len__(self) -> int:
        return len(self._diagnoses)

    @overload
    def __getitem__(self, index: int) -> Diagnosis: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Diagnosis]: ...
    def __getitem__(self, index: int | slice) -> Diagnosis | Sequence[Diagnosis]:
        return self._diagnoses[index]

    @property
    def kpis(self) -> Kpis | None:
        """Of all the drives together, or of the downloads if there are uploads too."""
        return next(iter(self.kpis_by_direction.values()), None)

    @cached_property
    def kpis_by_direction(self) -> dict[Direction, Kpis]:
        kpis = {}
        for direction in sorted({diagnosis.source.direction for diagnosis in self}):
            first, *rest = (each for each in self if each.source.direction == direction)
            tracks = [each.track for each in (first, *rest)]
            kpis[direction] = kpis_of(tracks, first.kpi_settings) if rest else first.kpis
        return kpis

    @cached_property
    def losses(self) -> dict[str, list[Loss]]:
        """By "cell", "place" and "cause", the costliest first."""
        return {
            "cell": ranked(self._losses(self.cells)),
            "place": ranked(self._losses(self._places)),
            "cause": self.by_cause,
        }

    @property
    def by_cause(self) -> list[Loss]:
        return ranked_by(lambda verdict: verdict.cause, self.hits)

    @cached_property
    def unexplained(self) -> list[SharedPhenomenon]:
        return shared_phenomena(self)

    @cached_property
    def hits(self) -> list[Hit]:
        return [
            Hit(log, verdict, verdict.drop.seconds, int(verdict.drop.rows[0]))
            for log, diagnosis in enumerate(self)
            for verdict in diagnosis.drops
        ]

    @cached_property
    def cells(self) -> list[Spot]:
        return by_cell(self)

    @cached_property
    def _places(self) -> list[Spot]:
        """Their verdicts are not yet weighed."""
        if not any(diagnosis.drops for diagnosis in self):
            return []
        return by_place(self, roads_of([diagnosis.track for diagnosis in self]))

    def _losses(self, spots: Sequence[Spot]) -> Iterator[Loss]:
        verdicts = {(hit.log, hit.verdict.drop): hit.verdict for hit in self.hits}
        for spot in spots:
            hits = [replace(h, verdict=verdicts[h.log, h.verdict.drop]) for h in spot.hits]
            yield loss_of(spot.name, hits, self._witnesses.of_spot(spot))


def campaign_of(diagnoses: Sequence[Diagnosis]) -> Campaign:
    return diagnoses if isinstance(diagnoses, Campaign) else Campaign(diagnoses)
