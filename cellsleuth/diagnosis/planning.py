"""One plan for some diagnoses, and each drop's fix brought into line with it."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cellsleuth.causes.cause import Fix
from cellsleuth.diagnosis.result import Action, Diagnosis, Plan, Verdict
from cellsleuth.diagnosis.trial import remedy_fix
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.network import Cell
from cellsleuth.radio.changes import Change
from cellsleuth.radio.plan.findings import LEAST_GAIN_S, Remedy, remedy_for
from cellsleuth.radio.plan.peers import PlanStep
from cellsleuth.radio.plan.wording import steps_in_words
from cellsleuth.radio.prediction import NOT_MODELLED

if TYPE_CHECKING:
    from cellsleuth.radio.plan.search import Route


def planned(diagnoses: Sequence[Diagnosis]) -> list[Diagnosis]:
    """The same diagnoses, each with the plan for them all. A log with no twin has no say in it."""
    judged = [diagnosis for diagnosis in diagnoses if diagnosis.route]
    routes = [diagnosis.route for diagnosis in judged if diagnosis.route]
    if not routes:
        seconds = round(sum(diagnosis.seconds_under_target for diagnosis in diagnoses), 1)
        return [replace(diagnosis, plan=Plan(seconds)) for diagnosis in diagnoses]
    # The drops of a what-if are found again, at the same samples as those that the twin knows.
    known = {
        verdict.drop: drop
        for diagnosis, route in zip(judged, routes, strict=True)
        for verdict, drop in zip(diagnosis.drops, route.twin.drops, strict=True)
    }
    one_offs = frozenset(known[v.drop] for d in judged for v in d.drops if v.is_one_off)
    remedies = _remedies(routes, one_offs)
    mending = {own: found for own, drop in known.items() if (found := remedy_for(drop, remedies))}
    adjustments = [step.adjustment for remedy in remedies for step in remedy.steps]
    untested = _untested(judged, remedies, mending)
    plan = Plan(
        round(sum(diagnosis.seconds_under_target for diagnosis in judged), 1),
        round(float(sum(route.twin.after(adjustments).lost_s.sum() for route in routes)), 1),
        (*map(_action, remedies), *untested),
    )
    kept = {step.change for action in untested for step in action.steps}
    return [
        replace(d, plan=plan, drops=tuple(_agreeing(v, mending.get(v.drop), kept) for v in d.drops))
        if d.route
        else replace(d, plan=plan)
        for d in diagnoses
    ]


def _remedies(routes: Sequence[Route], one_offs: frozenset[Drop]) -> Sequence[Remedy]:
    from cellsleuth.radio.plan.search import choose

    return routes[0].remedies if len(routes) == 1 and not one_offs else choose(routes, one_offs)


def _action(remedy: Remedy) -> Action:
    area = remedy.area_change and round(remedy.area_change, 2) + 0.0
    words = steps_in_words(remedy.steps)
    return Action(remedy.fault, words, remedy.steps, round(remedy.seconds_won, 1), area)


def _untested(
    diagnoses: Sequence[Diagnosis], remedies: Sequence[Remedy], mended: Container[Drop]
) -> list[Action]:
    """The fixes that the twin has no say on, where they bear on enough time."""
    asking: dict[Change, list[Verdict]] = defaultdict(list)
    for route, verdict in ((d.route, v) for d in diagnoses for v in d.drops):
        change = verdict.fix and verdict.fix.change
        if route and change and verdict.drop not in mended:
            tested = route.twin.can_rule_out(verdict.drop) and verdict.cause not in route.barred
            if change.setting in NOT_MODELLED or not tested:
                asking[change].append(verdict)
    # A setting gets one new value, and the twin's comes first.
    settled = {(step.cell.pci, step.setting) for remedy in remedies for step in remedy.steps}
    actions = []
    for change, (first, *rest) in sorted(asking.items(), key=lambda entry: -_seconds(entry[1])):
        is_new = (change.pci, change.setting) not in settled or change.setting == "add_neighbor"
        if first.fix and is_new and _seconds([first, *rest]) >= LEAST_GAIN_S:
            step = PlanStep(Cell(change.pci), change.setting, None, None, change.value)
            actions.append(Action(first.cause, first.fix.action, (step,)))
            settled.add((change.pci, change.setting))
    return actions


def _seconds(verdicts: Sequence[Verdict]) -> float:
    return sum(verdict.drop.seconds for verdict in verdicts)


def _agreeing(verdict: Verdict, remedy: Remedy | None, kept: set[Change]) -> Verdict:
    old = verdict.fix
    if remedy:
        fix = remedy_fix(remedy)
    elif old and old.change and old.change not in kept:
        fix = Fix(
            f"Inspect PCI {old.change.pci}. No change is planned: the twin finds none that wins "
            f"{LEAST_GAIN_S:g} s here without doing harm elsewhere."
        )
    else:
        return verdict
    explanation = (
        verdict.explanation.replace(old.action, fix.action) if old else verdict.explanation
    )
    return replace(verdict, fix=fix, explanation=explanation)
