"""A diagnosis as text for a terminal."""

from collections.abc import Sequence
from textwrap import fill

from cellsleuth.campaign.campaign import Campaign, campaign_of
from cellsleuth.campaign.ranking import Loss
from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.measurement import Unknown
from cellsleuth.diagnosis.chain import Check
from cellsleuth.diagnosis.explain import changed_factors, confidence, lost_mbps, sentence
from cellsleuth.diagnosis.outlook import (
    action_in_words,
    plan_headline,
    twin_in_words,
    what_if_in_words,
)
from cellsleuth.diagnosis.recurrence import Recurrence
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.diagnosis.wording import ASSESSED, extent, labelled_cause
from cellsleuth.drive.log import as_logged, clock
from cellsleuth.drive.units import rate
from cellsleuth.report.kpi_tables import kpi_text

_WIDTH = 100
_TOP = 5
_UNREAD = 20
DECIDED = {
    "model": "the rules, and the model agrees",
    "reflection": "the rules, and the model agrees on its second answer",
    "rules": "the rules",
}


def check_line(check: Check) -> str:
    return f"  {check.cause.tool:<24}{check.status.replace('_', ' ')}"


def as_text(diagnoses: Sequence[Diagnosis], explain: bool = False) -> str:
    """A question gets its whole explanation. A log's drops get theirs if `explain` is set."""
    campaign = campaign_of(diagnoses)
    parts = []
    for diagnosis in campaign:
        notes = "\n".join(wrapped(f"Note: {note}") for note in diagnosis.notes)
        if diagnosis.is_question:
            drops = [_explained(verdict) for verdict in diagnosis.drops]
            parts += [diagnosis.source.name * (len(diagnoses) > 1), notes]
        else:
            drops = [
                _drop(n, verdict, explain) for n, verdict in enumerate(diagnosis.drops, start=1)
            ]
            parts += [_heading(diagnosis), notes, _pauses(diagnosis)]
            parts.append(wrapped(twin_in_words(diagnosis)))
        parts += [ASSESSED[diagnosis.assessment], *drops]
        parts.append("\n".join(map(wrapped, what_if_in_words(diagnosis))))
    if len(diagnoses) > 1 or not diagnoses[0].is_question:
        parts.append(_summary(campaign))
    parts += [f"{wrapped(str(each))}\n{each.profile}" for each in campaign.unexplained]
    parts.append(kpi_text(campaign))
    parts.append(_plan(campaign))
    return "\n\n".join(filter(None, parts))


def _heading(diagnosis: Diagnosis) -> str:
    source = diagnosis.source
    columns = "; ".join(f"{field} = {header}" for field, header in source.columns.items())
    start, end = (clock(time_s).replace(microsecond=0) for time_s in (source.start_s, source.end_s))
    until = end.time() if end.date() == start.date() else as_logged(end)
    return (
        f"{source.name}: {as_logged(start)} to {until}, mean {rate(source.mean_mbps)} Mbps"
        f"{' uplink' if source.direction == 'uplink' else ''}\n"
        f"Target: {diagnosis.threshold_mbps:g} Mbps ({source.target})\n"
        f"{wrapped(f'Columns: {columns}')}{_unread(source.unread)}"
    )


def _unread(headers: Sequence[str]) -> str:
    more = f"; and {len(headers) - _UNREAD} more" if len(headers) > _UNREAD else ""
    return "\n" + wrapped(f"Not read: {'; '.join(headers[:_UNREAD])}{more}") if headers else ""


def _pauses(diagnosis: Diagnosis) -> str:
    lines = []
    for kind in dict.fromkeys(pause.kind for pause in diagnosis.pauses):
        pauses = [pause for pause in diagnosis.pauses if pause.kind == kind]
        listed = [f"{pause.start:%H:%M:%S} ({pause.seconds:.0f} s)" for pause in pauses[:_TOP]]
        more = f" and {len(pauses) - _TOP} more" if len(pauses) > _TOP else ""
        total = sum(pause.seconds for pause in pauses)
        name = kind.replace("_", " ")
        lines.append(wrapped(f"Not counted, {name}: {total:.0f} s, at {', '.join(listed)}{more}"))
    return "\n".join(lines)


def _verdict(verdict: Verdict) -> str:
    return f"{labelled_cause(verdict)}, decided by {DECIDED[verdict.decided_by]}"


def _explained(verdict: Verdict) -> str:
    explanation = "\n".join(map(wrapped, verdict.explanation.splitlines()))
    return f"Root cause: {_verdict(verdict)}\n\n{explanation}"


def _drop(number: int, verdict: Verdict, explain: bool) -> str:
    heading = f"Drop {number}, {extent(verdict.drop)}: {_verdict(verdict)}"
    lines = [
        sentence(check.finding) for check in verdict.checks if check.cause.name == verdict.cause
    ]
    lines = [*(lines or [would_settle(verdict)]), changed_factors(verdict.factors)]
    lines = [lost_mbps(verdict.loss), *lines] if verdict.loss else lines
    if verdict.contributing:
        lines.append(f"Contributing: {', '.join(verdict.contributing).replace('_', ' ')}.")
    if verdict.belief and verdict.cause != UNDETERMINED:
        lines.append(confidence(verdict.belief, verdict.checks))
    if verdict.fix:
        lines.append(f"Fix: {verdict.fix.action}")
    shown = verdict.explanation.splitlines() if explain else lines
    return "\n".join([heading, *(wrapped(line, "  ") for line in shown)])


def would_settle(verdict: Verdict) -> str:
    results = [check.result for check in verdict.checks]
    needs = dict.fromkeys(result.needs for result in results if isinstance(result, Unknown))
    # "A and B" adds nothing to a list that has B alone.
    listed = "; ".join(
        need for need in needs if need.rpartition(" and ")[2] not in needs.keys() - {need}
    )
    return f"No check holds. These could settle it: {listed}." if listed else "No check holds."


def _summary(campaign: Campaign) -> str:
    parts = []
    for by, losses in campaign.losses.items():
        shown = losses if by == "cause" else losses[:_TOP]
        width = max((len(loss.name) for loss in shown), default=0)
        rows = [
            f"  {loss.name:<{width}} {loss.seconds:7.1f} s "
            + f"in {loss.drops} drop{'s' * (loss.drops > 1)}"
            + ("" if by == "cause" else f", mostly {loss.cause}")
            + _failed(loss)
            for loss in shown
        ]
        parts += ["\n".join([f"Time lost, by {by}", *rows])] if rows else []
    return "\n\n".join(parts)


def _failed(loss: Loss) -> str:
    recurrence = Recurrence(loss.passes or 0, loss.failed_passes or 0)
    return f", on {recurrence}" if recurrence.passes > 1 else ""


def _plan(diagnoses: Sequence[Diagnosis]) -> str:
    actions = enumerate(diagnoses[0].plan.actions, start=1)
    lines = [wrapped(f"{number}. {action_in_words(action)}", "  ") for number, action in actions]
    return "\n".join([wrapped(plan_headline(diagnoses)), *lines])


def wrapped(line: str, indent: str = "") -> str:
    return fill(
        line, _WIDTH, initial_indent=indent, subsequent_indent=f"{indent}  ", break_on_hyphens=False
    )
