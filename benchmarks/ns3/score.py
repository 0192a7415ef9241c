"""Applies an answer's changes, drives both roads again, and counts what came of it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.ns3.cases import Case
from benchmarks.ns3.channel import LOGGED_S, Road
from benchmarks.ns3.faults import SETTING_FAULTS
from benchmarks.ns3.methods import Answer
from benchmarks.ns3.simulator import DriveError, Simulator
from benchmarks.ns3.tables import lost_seconds, write_drive

MENDED_SHARE = 0.75


@dataclass(frozen=True)
class LostTime:
    before_s: int
    after_s: int

    def __str__(self) -> str:
        return f"{self.before_s} to {self.after_s} s"


@dataclass(frozen=True)
class Outcome:
    case: Case
    answer: Answer
    road: LostTime
    second_road: LostTime | None  # None if nothing was changed, or no time is lost there after.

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
        return any(lost.after_s > lost.before_s for lost in (self.road, self.second_road) if lost)


def drive_again(case: Case, answer: Answer, simulator: Simulator, folder: Path) -> Outcome:
    """Before and after share their random run, so only the changes differ. Keeps the new logs."""
    target_mbps = case.scene.target_mbps

    def before_s(road: Road) -> int:
        return lost_seconds(simulator.drive(case.faulty, road), target_mbps)

    def after_s(road: Road, name: str) -> int:
        try:
            drive = write_drive(folder / name, case.faulty.changed(answer.changes), road, simulator)
        except DriveError as error:
            # Changes that cannot be driven count as the worst result, and are never left out.
            print(f"{case.name}: the whole road counts as lost. {error}", file=sys.stderr)
            return LOGGED_S
        return lost_seconds(drive, target_mbps)

    road = LostTime(before_s(case.road), after_s(case.road, "road"))
    second_road = case.scene.second_road
    if answer.changes and (lost_s := after_s(second_road, "second_road")):
        return Outcome(case, answer, road, LostTime(before_s(second_road), lost_s))
    return Outcome(case, answer, road, second_road=None)


def describe(outcome: Outcome) -> str:
    answer = outcome.answer
    changes = ", ".join(f"{each.pci} {each.setting} {each.value:g}" for each in answer.changes)
    parts = [
        f"{answer.cause}" if outcome.is_named else f"WRONG CAUSE {answer.cause}",
        changes or "no change",
        f"road {outcome.road}",
        f"second road {outcome.second_road or 'unharmed'}",
    ]
    if answer.predicted_s is not None:
        parts.append(f"predicted {answer.predicted_s:g} s")
    if outcome.changes_innocent_site:
        parts.append("INNOCENT SITE")
    if outcome.is_worse:
        parts.append("WORSE")
    return "; ".join(parts)


def figures(scored: Sequence[Outcome]) -> dict[str, str]:
    outcomes = [outcome for outcome in scored if outcome.case.fault in SETTING_FAULTS]
    others = [outcome for outcome in scored if outcome.case.fault not in SETTING_FAULTS]
    # A plan with no change predicts the log that it was given, which proves nothing.
    errors_s = [
        abs(outcome.answer.predicted_s - outcome.road.after_s)
        for outcome in outcomes
        if outcome.answer.changes and outcome.answer.predicted_s is not None
    ]
    return {
        "Setting fault named": share([outcome.is_named for outcome in outcomes]),
        "Three quarters of the lost time removed": share([each.is_mended for each in outcomes]),
        "A change on an innocent site": share([each.changes_innocent_site for each in outcomes]),
        "Worse on either road": share([outcome.is_worse for outcome in outcomes]),
        "Mended, with no change on an innocent site": share([each.is_success for each in outcomes]),
        **{
            f"The same, for {fault}": share(
                [outcome.is_success for outcome in outcomes if outcome.case.fault is fault]
            )
            for fault in SETTING_FAULTS
        },
        "Predicted seconds within 1 s": share([error <= 1 for error in errors_s]),
        "Mean error of the predicted seconds": f"{mean(errors_s):.1f} s" if errors_s else "",
        "No faulty setting: right cause": share([each.is_named for each in others]),
        "No faulty setting: changed": share([bool(each.answer.changes) for each in others]),
    }


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}" if flags else ""


def markdown_table(outcomes: Mapping[str, Sequence[Outcome]]) -> str:
    """One column for each method."""
    columns = [figures(each) for each in outcomes.values()]
    rows = [["", *outcomes], ["---"] * (len(outcomes) + 1)]
    rows += [[figure, *(column[figure] for column in columns)] for figure in columns[0]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
