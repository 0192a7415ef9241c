"""Applies an answer's changes, drives both roads again, and counts what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from benchmarks.ns3.cases import Case, lost_seconds
from benchmarks.ns3.channel import LOGGED_S, Road
from benchmarks.ns3.faults import Fault
from benchmarks.ns3.methods import Answer
from benchmarks.ns3.simulator import DriveError, Simulator

MENDED_SHARE = 0.75


@dataclass(frozen=True)
class LostTime:
    before_s: int
    after_s: int
    failure: str | None = None

    def __str__(self) -> str:
        return f"{self.before_s} to {self.after_s} s" + (
            f" ({self.failure})" if self.failure else ""
        )


@dataclass(frozen=True)
class Outcome:
    case: Case
    answer: Answer
    road: LostTime
    second_road: LostTime

    @property
    def is_named(self) -> bool:
        return self.answer.cause in self.case.fault.causes

    @property
    def is_mended(self) -> bool:
        return self.road.before_s - self.road.after_s >= MENDED_SHARE * self.road.before_s

    @property
    def changes_innocent_site(self) -> bool:
        changed, faulty = (
            {self.case.sound.cell(change.pci).site for change in changes}
            for changes in (self.answer.changes, self.case.injected)
        )
        return not changed <= faulty

    @property
    def is_success(self) -> bool:
        return self.is_mended and not self.changes_innocent_site

    @property
    def is_worse(self) -> bool:
        return any(lost.after_s > lost.before_s for lost in (self.road, self.second_road))


def drive_again(case: Case, answer: Answer, simulator: Simulator) -> Outcome:
    """Before and after share their random run, so only the changes differ."""

    def lost_time(road: Road) -> LostTime:
        before_s = lost_seconds(simulator.drive(case.faulty, road))
        try:
            after = simulator.drive(case.faulty.changed(answer.changes), road)
        except DriveError as error:
            # Changes that cannot be driven count as the worst result, and are never left out.
            return LostTime(before_s, LOGGED_S, str(error))
        return LostTime(before_s, lost_seconds(after))

    return Outcome(case, answer, lost_time(case.road), lost_time(case.second_road))


def describe(outcome: Outcome) -> str:
    answer = outcome.answer
    changes = ", ".join(f"{each.pci} {each.setting} {each.value:g}" for each in answer.changes)
    parts = [
        f"{answer.cause}" if outcome.is_named else f"WRONG CAUSE {answer.cause}",
        changes or "no change",
        f"road {outcome.road}",
        f"second road {outcome.second_road}",
    ]
    if answer.predicted_s is not None:
        parts.append(f"predicted {answer.predicted_s:g} s")
    if outcome.changes_innocent_site:
        parts.append("INNOCENT SITE")
    if outcome.is_worse:
        parts.append("WORSE")
    return "; ".join(parts)


def figures(outcomes: Sequence[Outcome]) -> dict[str, str]:
    # A plan with no change predicts the log that it was given, which proves nothing.
    errors_s = [
        abs(outcome.answer.predicted_s - outcome.road.after_s)
        for outcome in outcomes
        if outcome.answer.changes and outcome.answer.predicted_s is not None
    ]
    return {
        "Fault named": share([outcome.is_named for outcome in outcomes]),
        "Three quarters of the lost time removed": share([each.is_mended for each in outcomes]),
        "A change on an innocent site": share([each.changes_innocent_site for each in outcomes]),
        "Worse on either road": share([outcome.is_worse for outcome in outcomes]),
        "Mended, with no change on an innocent site": share([each.is_success for each in outcomes]),
        **{
            f"The same, for {fault}": share(
                [outcome.is_success for outcome in outcomes if outcome.case.fault is fault]
            )
            for fault in Fault
        },
        "Predicted seconds within 1 s": share([error <= 1 for error in errors_s]),
        "Mean error of the predicted seconds": f"{mean(errors_s):.1f} s" if errors_s else "",
    }


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}" if flags else ""


def markdown_table(outcomes: Mapping[str, Sequence[Outcome]]) -> str:
    """One column for each method."""
    columns = [figures(each) for each in outcomes.values()]
    rows = [["", *outcomes], ["---"] * (len(outcomes) + 1)]
    rows += [[figure, *(column[figure] for column in columns)] for figure in columns[0]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
