"""A diagnosis as text for a terminal."""

from textwrap import fill

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.causes.chain import Check
from cellsleuth.graphs.result import Diagnosis, Verdict

_WIDTH = 100
_DECIDED = {
    "model": "the model",
    "reflection": "the model, on its second answer",
    "rules": "the rules",
}


def check_line(check: Check) -> str:
    return f"  {check.cause.tool.name:<20}{check.status.replace('_', ' ')}"


def as_text(diagnosis: Diagnosis) -> str:
    notes = "\n".join(_wrapped(f"Note: {note}") for note in diagnosis.notes)
    verdicts = [_verdict(verdict) for verdict in diagnosis.drops] or ["No drop found."]
    return "\n\n".join(filter(None, [notes, *verdicts]))


def _verdict(verdict: Verdict) -> str:
    cause = BY_NAME.get(verdict.cause)
    headline = f"{cause.title} ({verdict.label})" if cause else verdict.cause
    explanation = "\n".join(map(_wrapped, verdict.explanation.splitlines()))
    return f"Root cause: {headline}, decided by {_DECIDED[verdict.decided_by]}\n\n{explanation}"


def _wrapped(line: str) -> str:
    return fill(line, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
