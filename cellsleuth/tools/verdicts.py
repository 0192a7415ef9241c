"""Tools that run the chain: its verdicts, its single checks, its fixes and its what-ifs."""

from dataclasses import asdict
from functools import reduce
from math import isnan, nan
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.causes.cause import Cause
from cellsleuth.causes.measurement import Pci
from cellsleuth.diagnosis.chain import Check, build_chain
from cellsleuth.diagnosis.explain import confidence, lost_mbps, sentence
from cellsleuth.diagnosis.outlook import action_in_words, plan_headline
from cellsleuth.diagnosis.record import (
    DROP_DETAILS,
    LOG_DETAILS,
    Record,
    check_record,
    drop_record,
    effect_record,
    log_record,
    plan_record,
    without,
)
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.diagnosis.rules import decide
from cellsleuth.diagnosis.wording import ASSESSED, cause_title, extent, labelled_cause
from cellsleuth.errors import InputError
from cellsleuth.radio import changes
from cellsleuth.radio.plan.wording import conclusion, effect_in_words
from cellsleuth.radio.prediction import predicted
from cellsleuth.tools.analysis import Analysis, Answer, DropNumber, Subject
from cellsleuth.tools.lookups import Time, rows_at

PAGE = 20
MAX_FIXES = 5

Setting = Literal[
    "downtilt",
    "height",
    "vertical_beamwidth",
    "a3_offset",
    "a2_threshold",
    "pdcch_symbols",
    "pci",
    "add_neighbor",
    "azimuth",
    "power",
    "horizontal_beamwidth",
    "a3_hysteresis",
    "time_to_trigger",
]
NewValue = Annotated[
    float | None, Field(description="In degrees, metres, dB, dBm or ms, or a PCI.")
]
Step = Annotated[float | None, Field(description="In place of value: added to today's setting.")]
Further = Annotated[
    str | None,
    Field(
        max_length=1000, description="Further changes made with it, as in 455:power=43,7:ttt=160"
    ),
]
First = Annotated[int, Field(ge=1, description=f"The first of the {PAGE} drops to list.")]


def diagnose(analysis: Analysis, first: First = 1) -> Answer:
    """Every drop with its root cause, and the time lost to each cause."""
    diagnosis = analysis.diagnose()
    count, lost = len(diagnosis.drops), Campaign([diagnosis]).by_cause
    listed = list(enumerate(diagnosis.drops, start=1))[first - 1 : first - 1 + PAGE]
    lines = [f"{count} drop{'s' * (count != 1)} below {diagnosis.threshold_mbps:g} Mbps."]
    if diagnosis.assessment not in ("good", "drops"):
        lines.append(ASSESSED[diagnosis.assessment])
    lines += [f"Drop {number}: {_headline(verdict)}" for number, verdict in listed]
    if count >= first + PAGE:
        lines.append(f"For more, call diagnose with first={first + PAGE}.")
    if count > 1:
        shares = (f"{cause_title(loss.name)} {loss.seconds:g} s" for loss in lost)
        lines.append(f"Time lost: {', '.join(shares)}.")
    data = without(log_record(diagnosis), *LOG_DETAILS) | {
        "drop_count": count,
        "drops": [{"drop": number} | _summary(verdict) for number, verdict in listed],
        "seconds_lost": {loss.name: loss.seconds for loss in lost},
        "notes": diagnosis.notes[:PAGE],
        "plan": plan_record(diagnosis.plan),
    }
    lines += _reasons(analysis.subject(1)) if count == 1 else []
    lines += _plan(diagnosis)
    lines += [f"Note: {note}" for note in diagnosis.notes[:PAGE]]
    return Answer(text="\n".join(lines), data=data, drop=1 if count == 1 else None)


def show_drop(analysis: Analysis, drop: DropNumber = None, time: Time | None = None) -> Answer:
    """One drop, by its number or a time in it: the root cause, the evidence and the fix."""
    if time is not None and analysis.findings.drops:
        drop, apart = analysis.nearest_drop(rows_at(analysis.scenario.log, time))
        if apart:
            start = analysis.findings.drops[drop - 1].drop.start
            raise InputError(f"No drop covers {time}. The nearest is {drop}, at {start:%H:%M:%S}.")
    subject = analysis.subject(drop)
    verdict = subject.verdict
    text = "\n".join([f"Drop {subject.number}: {_headline(verdict)}", *_reasons(subject)])
    data = _summary(verdict) | {"checks": [_checked(check) for check in verdict.checks]}
    return Answer(text=text, data=data, drop=subject.number, pci=verdict.drop.pci)


def suggest_fix(analysis: Analysis, drop: DropNumber = None) -> Answer:
    """What to change for a drop or, with no drop named, for the cells that lost most time."""
    if drop is None and len(analysis.findings.drops) > 1:
        ranked = Campaign([analysis.findings]).losses
        losses = [loss for loss in ranked["cell"] or ranked["cause"] if loss.action][:MAX_FIXES]
        lines = [f"{loss.name}, {loss.seconds:g} s lost: {loss.action}" for loss in losses]
        text = "\n".join([*_plan(analysis.findings), *lines])
        fixes, plan = [asdict(loss) for loss in losses], plan_record(analysis.findings.plan)
        text = text or "No cause is determined, so there is no fix."
        return Answer(text=text, data={"fixes": fixes, "plan": plan})
    subject = analysis.subject(drop)
    fix, cause = subject.verdict.fix, subject.verdict.cause
    if fix is None:
        return subject.answer("The cause is undetermined, so there is no fix.", {"fixes": []})
    data = {"fixes": [{"cause": cause, **asdict(fix)}]}
    pci = fix.change.pci if fix.change else None
    return subject.answer(f"For {cause_title(cause)}: {fix.action}", data, pci)


def _full_name(setting: object) -> object:
    """A setting may be as short as on the command line."""
    name = changes.setting_named(setting.lower()) if isinstance(setting, str) else ""
    return next((known for known in get_args(Setting) if name.startswith(known)), setting)


def what_if(
    analysis: Analysis,
    setting: Annotated[Setting, BeforeValidator(_full_name)],
    value: NewValue = None,
    by: Step = None,
    pci: Pci = None,
    drop: DropNumber = None,
    also: Further = None,
) -> Answer:
    """Predicts RSRP, SINR, serving cell, throughput and seconds lost with a cell's setting
    changed, and runs a drop's checks again. The scenario stays as it is."""
    subject = analysis.subject(drop)
    pci, name = subject.pci(pci), changes.setting_named(setting)
    if value is None and by is not None:
        value = round(_now(subject, pci, name) + by, 6)
        value = value % 360 if name == "azimuth_deg" else value
    elif value is None or by is not None:
        raise InputError(f"Give either the new value of {setting}, or how much it changes by.")
    change = changes.Change(pci, name, value)
    further = [changes.parse_change(text) for text in also.split(",")] if also else []
    scenario = reduce(changes.what_if, (change, *further), subject.chain.scenario)
    changed_drop = reduce(changes.changed_drop, (change, *further), subject.chain.drop)
    chain = build_chain(scenario, changed_drop, analysis.profile)
    prediction = predicted(scenario)
    assert prediction
    before, after = subject.verdict, decide(chain, {}, lambda _: None)
    old = {check.cause: check for check in before.checks}
    moved = [new for new in after.checks if _moved(old[new.cause], new)]
    others = "".join(f", and {each}" for each in further)
    lines = [f"With {setting.replace('_', ' ')} {change.value:g} on PCI {pci}{others}:"]
    effect = prediction.drops[subject.number - 1] if prediction.drive else None
    if effect and prediction.drive:
        lines += [
            f"Predicted in the drop: {effect_in_words(effect)}.",
            f"Predicted over the whole drive: {effect_in_words(prediction.drive)}.",
            *conclusion(prediction),
        ]
    else:
        lines += [f"- {_status(check)}" for check in moved] or ["- No check changes."]
        was, now = cause_title(before.cause), cause_title(after.cause)
        outcome = "stays" if after.cause == before.cause else f"changes from {was} to"
        lines.append(f"The verdict {outcome} {now}. Measurements are as recorded.")
        if not scenario.question:
            lines.append(f"The effect is not predicted, as {prediction.objection}.")
    data = {
        "change": asdict(change),
        "cause_before": before.cause,
        "cause": after.cause,
        "changed_checks": [_checked(check) for check in moved],
        "changes": [asdict(each) for each in prediction.changes],
        "seconds_before": prediction.seconds_before,
        "seconds_after": prediction.seconds_after,
        "not_predicted": prediction.objection or None,
        "in_drop": effect and effect_record(effect),
        "in_drive": prediction.drive and effect_record(prediction.drive),
    }
    return subject.answer("\n".join(lines), data, pci)


def measure(cause: Cause, analysis: Analysis, drop: int | None = None, **arguments: Any) -> Answer:
    """A cause's own tool. Only the chain's own check says anything of the verdict."""
    subject = analysis.subject(drop)
    chain, verdict = subject.chain, subject.verdict
    check = chain.check(cause, **arguments)
    data, pci = _checked(check), check.evidence.get("pci")
    if arguments.get("pci") not in (None, chain.drop.pci):
        text = sentence(check.finding if check.status != "unknown" else f"that {check.finding}")
        return subject.answer(text, data | {"cause": None, "status": None}, arguments["pci"])
    text = _status(check)
    if check.status == "holds" and verdict.cause == cause.name:
        text += " This is the root cause."
    elif check.status == "holds" and cause not in chain.causes:
        text += " The profile ignores it."
    elif check.status == "holds" and not chain.label(cause):
        text += " It is not among the question's options."
    elif check.status == "holds":
        text += f" But {cause_title(verdict.cause)} ranks higher."
    return subject.answer(text, data, pci if isinstance(pci, int | float) else None)


def _plan(diagnosis: Diagnosis) -> list[str]:
    actions = [f"- {action_in_words(action)}" for action in diagnosis.plan.actions[:PAGE]]
    return [plan_headline([diagnosis]), *actions] if actions else []


def _now(subject: Subject, pci: int, setting: str) -> float:
    scenario, row = subject.chain.scenario, subject.chain.drop.rows[0]
    if setting in changes.CELL_SETTINGS:
        now: float = getattr(scenario.cell(pci, row, nan), setting, nan)
    else:
        now = getattr(scenario.settings_of(pci, row), setting, nan)
    if isnan(now):
        raise InputError(f"Today's {setting} of PCI {pci} is not known. Give the new value.")
    return now


def _moved(old: Check, new: Check) -> bool:
    def figures(check: Check) -> dict[str, object]:
        return {name: value for name, value in check.evidence.items() if name != "pci"}

    return old.status != new.status or (old.status != "unknown" and figures(old) != figures(new))


def _status(check: Check) -> str:
    title = sentence(check.cause.title).removesuffix(".")
    if check.status == "unknown":
        return f"{title} cannot be checked: it {check.finding}."
    return f"{title} {'holds' if check.status == 'holds' else 'is ruled out'}: {check.finding}."


def _headline(verdict: Verdict) -> str:
    return f"{extent(verdict.drop)}: {labelled_cause(verdict)}."


def _reasons(subject: Subject) -> list[str]:
    verdict = subject.verdict
    lines = [sentence(c.finding) for c in verdict.checks if c.cause.name == verdict.cause]
    if lines and verdict.belief:
        lines.append(confidence(verdict.belief, verdict.checks))
    lines = [lost_mbps(verdict.loss), *lines] if verdict.loss else lines
    for heading, status in (("Also holds", "holds"), ("Not checked, for lack of data", "unknown")):
        others = [c.cause for c in verdict.checks if c.status == status]
        titles = ", ".join(cause.title for cause in others if cause.name != verdict.cause)
        lines += [f"{heading}: {titles}."] if titles else []
    return [*lines, f"Fix: {verdict.fix.action}"] if verdict.fix else lines


def _summary(verdict: Verdict) -> Record:
    record = without(drop_record(verdict), *DROP_DETAILS, "cell", "place", "contributing")
    return record | {"fix": verdict.fix and verdict.fix.action}


def _checked(check: Check) -> Record:
    return without(check_record(check), "tool", "finding")
