"""What a campaign's undetermined drops have in common, as the start of a cause of one's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.diagnosis.mining.period import Timetable
from cellsleuth.diagnosis.mining.quantities import Surroundings
from cellsleuth.diagnosis.mining.search import (
    CHANCE,
    MINED,
    Sample,
    best_constraint,
    by_chance,
    held_out,
    measured,
)
from cellsleuth.diagnosis.mining.terms import Constraint, in_words
from cellsleuth.diagnosis.profiles.profile import VERSION_WITH_CAUSES
from cellsleuth.diagnosis.record import Record
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario

MANY = 6

_LEAST_RECALL, _LEAST_PRECISION = 0.4, 0.8
_MOST_OF_A_KIND = 200
_MOST_PATTERNS = 3
_NAME_LENGTH = 38
_OF_ANY_DROP = "spread_percent", "repeats"
"""These set almost any drops apart from good stretches."""
_OTHER, _OPEN, _GOOD = range(3)


@dataclass(frozen=True)
class SharedPhenomenon:
    when: Constraint
    drops: int
    undetermined: int
    """Those that were looked at."""
    name: str

    def __str__(self) -> str:
        return (
            f"In {self.drops} of {self.undetermined} undetermined drops, {in_words(self.when)}. "
            "That is rare in other drops and where throughput is good. "
            "These lines in a profile would make it a cause:"
        )

    @property
    def profile(self) -> str:
        terms = ", ".join(f'"{term}"' for term in self.when)
        entry = f"[causes.{self.name}]", f"when = [{terms}]", 'action = ""'
        return "\n".join([f"version = {VERSION_WITH_CAUSES}", *entry])

    def as_record(self) -> Record:
        return {
            "finding": str(self),
            "drops": self.drops,
            "when": list(map(str, self.when)),
            "profile": self.profile,
        }


class _Stretch(NamedTuple):
    around: Surroundings
    kind: int


def shared_phenomena(diagnoses: Sequence[Diagnosis]) -> list[SharedPhenomenon]:
    """Each sets many undetermined drops apart from the other drops and from good stretches."""
    drives = [diagnosis for diagnosis in diagnoses if not diagnosis.is_question]
    if sum(v.cause == UNDETERMINED for diagnosis in drives for v in diagnosis.drops) < MANY:
        return []
    stretches = _thinned([stretch for diagnosis in drives for stretch in _stretches(diagnosis)])
    wanted = np.array([stretch.kind == _OPEN for stretch in stretches])
    logs = np.array([id(stretch.around.scenario) for stretch in stretches])
    values = measured([stretch.around for stretch in stretches])
    values[:, [quantity.name in _OF_ANY_DROP for quantity in MINED]] = np.nan
    sample = Sample(values, wanted, np.ones(wanted.size))
    found: list[SharedPhenomenon] = []
    while len(found) < _MOST_PATTERNS and (when := _shared(sample, logs.tolist())):
        explained = sample.holds(when) & sample.wanted
        name = f"unexplained_{when[0].name}"[:_NAME_LENGTH] + f"_{len(found) + 1}" * bool(found)
        found.append(SharedPhenomenon(when, int(explained.sum()), int(wanted.sum()), name))
        sample, logs = sample.take(~explained), logs[~explained]
    return found


def _shared(sample: Sample, logs: Sequence[int]) -> Constraint:
    if min(sample.wanted.sum(), (~sample.wanted).sum()) < MANY:
        return ()
    held = held_out(sample, logs)
    hits = (held & sample.wanted).sum()
    needed = max(MANY, _LEAST_RECALL * sample.wanted.sum(), _LEAST_PRECISION * held.sum())
    is_sound = hits >= needed and by_chance(held, sample.wanted) <= CHANCE
    return best_constraint(sample) if is_sound else ()


def _stretches(diagnosis: Diagnosis) -> Iterator[_Stretch]:
    """Every drop, and for each undetermined one as many good samples from the same log."""
    track = diagnosis.track
    scenario = Scenario(track.log, (), track.threshold_mbps, events=track.events)
    timetable = Timetable.of(track.log, (verdict.drop for verdict in diagnosis.drops))
    rng = np.random.default_rng(0)
    for verdict in diagnosis.drops:
        is_open = verdict.cause == UNDETERMINED
        yield _Stretch(
            Surroundings(scenario, verdict.drop, timetable), _OPEN if is_open else _OTHER
        )
        if is_open and scenario.good_rows.size:
            good = _good_like(verdict.drop, scenario, rng)
            yield _Stretch(Surroundings(scenario, good, timetable), _GOOD)


def _good_like(drop: Drop, scenario: Scenario, rng: np.random.Generator) -> Drop:
    first = rng.integers(max(scenario.good_rows.size - drop.rows.size, 0) + 1)
    rows = scenario.good_rows[first : first + drop.rows.size]
    return replace(drop, rows=rows, served_rows=rows)


def _thinned(stretches: Sequence[_Stretch]) -> list[_Stretch]:
    """Spread evenly over the campaign."""
    kinds = ([s for s in stretches if s.kind == kind] for kind in (_OTHER, _OPEN, _GOOD))
    return [each for own in kinds for each in own[:: 1 + len(own) // _MOST_OF_A_KIND]]
