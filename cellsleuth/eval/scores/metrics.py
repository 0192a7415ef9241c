"""Scores a row's cases, and compares rows. A model is scored by its own first answer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from cellsleuth.eval.answers.rows import Row
from cellsleuth.eval.answers.stored import Effort, StoredAnswer
from cellsleuth.eval.scores.stats import Rate, majority_score, paired_test, rate, segment_totals

NO_ANSWER = "no answer"
TOP_CONFUSIONS = 10


@dataclass(frozen=True)
class Results:
    row: Row
    cases: Sequence[StoredAnswer]
    segments: Mapping[str, Hashable]
    """The road segment of each question."""

    def given(self, case: StoredAnswer) -> str | None:
        """The label that is scored."""
        return case.label if self.row.mode == "rules" else case.first_label

    def meaning(self, case: StoredAnswer) -> str:
        """An agent may also name a cause that is not on offer, or none."""
        label = self.given(case)
        return case.offers[label].meaning if label else case.first_cause or NO_ANSWER

    @cached_property
    def scored(self) -> list[StoredAnswer]:
        return [case for case in self.cases if case.answer and not case.error]

    @cached_property
    def wrong(self) -> list[StoredAnswer]:
        return [case for case in self.scored if self.given(case) != case.answer]

    @cached_property
    def samples(self) -> dict[str, list[StoredAnswer]]:
        by_question = defaultdict(list)
        for case in self.scored:
            by_question[case.id].append(case)
        return by_question

    def scores(self, label: Callable[[StoredAnswer], str | None]) -> dict[str, float]:
        """For each question, the share of its samples that are right."""
        return {
            id_: fmean(label(case) == case.answer for case in cases)
            for id_, cases in self.samples.items()
        }


def truth(case: StoredAnswer) -> str:
    return case.offers[case.answer or ""].meaning


@dataclass(frozen=True)
class Confusion:
    truth: str
    given: str
    cases: int


@dataclass(frozen=True)
class Score:
    row: Row
    cases: int
    errors: int
    unlabelled: int
    wrong: int
    accuracy: Rate | None
    """pass@1 of the first answer, or of the rules in their own row. Errors are left out."""
    reflected: Rate | None
    final: Rate | None
    k: int
    majority: Rate | None
    """maj@k, on the questions that have all k samples."""
    unboxed: int
    not_asked: int
    decided_by: dict[str, int]
    means: dict[str, float | None]
    classes: dict[str, Rate | None]
    confusion: dict[str, dict[str, int]]
    top_confusions: list[Confusion]


def score(results: Results) -> Score:
    row, answered = results.row, [case for case in results.cases if not case.error]
    by_model = answered if row.mode != "rules" else []
    k = max((case.sample + 1 for case in results.cases), default=1)
    votes = {
        id_: majority_score([results.given(case) for case in cases], cases[0].answer)
        for id_, cases in results.samples.items()
        if len(cases) == k > 1
    }
    first, segments = results.scores(results.given), results.segments
    classes: dict[str, dict[str, float]] = defaultdict(dict)
    for id_, cases in results.samples.items():
        classes[truth(cases[0])][id_] = first[id_]
    pairs = Counter((truth(case), results.meaning(case)) for case in results.scored)
    missed = Counter((truth(case), results.meaning(case)) for case in results.wrong)
    reflected = results.scores(lambda case: case.reflected_label) if row.mode == "agent" else {}
    return Score(
        row,
        cases=len(results.cases),
        errors=len(results.cases) - len(answered),
        unlabelled=len(answered) - len(results.scored),
        wrong=len(results.wrong),
        accuracy=rate(first, segments),
        reflected=rate(reflected, segments),
        final=rate(results.scores(lambda case: case.label), segments),
        k=k,
        majority=rate(votes, segments),
        unboxed=sum(bool(case.effort.replies) and not case.first_cause for case in by_model),
        not_asked=sum(not case.effort.replies for case in by_model),
        decided_by=dict(Counter(case.decided_by or "" for case in answered)),
        means={
            **{name: _mean([dict(c.effort)[name] for c in by_model]) for name in dict(Effort())},
            "seconds": _mean([case.seconds for case in answered]),
        },
        classes={name: rate(classes[name], segments) for name in sorted(classes)},
        confusion={
            name: {given: n for (true, given), n in sorted(pairs.items()) if true == name}
            for name in sorted(classes)
        },
        top_confusions=[Confusion(*pair, n) for pair, n in missed.most_common(TOP_CONFUSIONS)],
    )


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


@dataclass(frozen=True)
class RowComparison:
    """On the questions that both rows were scored on."""

    a: str
    b: str
    questions: int
    a_better: int
    b_better: int
    difference: float
    p_value: float
    segments: int


def compare(a: Results, b: Results) -> RowComparison | None:
    ours, theirs = a.scores(a.given), b.scores(b.given)
    leads = {id_: ours[id_] - theirs[id_] for id_ in ours if id_ in theirs}
    if not leads:
        return None
    by_segment = segment_totals(leads, a.segments)
    return RowComparison(
        a.row.name,
        b.row.name,
        questions=len(leads),
        a_better=sum(lead > 0 for lead in leads.values()),
        b_better=sum(lead < 0 for lead in leads.values()),
        difference=fmean(leads.values()),
        p_value=paired_test(by_segment),
        segments=len(by_segment),
    )
