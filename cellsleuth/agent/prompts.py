"""All that a model is told. The shipped adapter knows these words: retrain after an edit."""

from collections.abc import Sequence
from typing import Any

from cellsleuth.causes.cause import Cause
from cellsleuth.causes.measurement import Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.tools.registry import check_schema

NO_CAUSE = "none"

SYSTEM = (
    "Find the root cause. Call the tools in order. End with \\boxed{code} of the first "
    f"candidate whose limit is crossed, or \\boxed{{{NO_CAUSE}}}."
)

NO_BOX = f"Your answer has no \\boxed{{}} with a candidate's code or {NO_CAUSE}."
NOT_RUN = "You have not run {tools}."
NOT_CROSSED = "{tool} did not cross its limit."
OUTRANKED = "An earlier candidate crossed its limit."
SOME_CROSSED = "A candidate crossed its limit."
INVENTED = "No tool returned {figures}."
CUT_OFF = "Your reply was cut off. Answer more briefly."
MALFORMED = 'A call could not be read. Write it as {"name": "<tool>", "arguments": {}}.'


def briefing(drop: Drop, threshold_mbps: float, candidates: Sequence[Cause]) -> str:
    listed = ", ".join(f"{cause.code} {cause.name}" for cause in candidates)
    return f"{symptom(drop, threshold_mbps)}\nCandidates: {listed}"


def symptom(drop: Drop, threshold_mbps: float) -> str:
    cell = "" if drop.pci is None else f" on PCI {drop.pci}"
    return f"Throughput fell to {drop.mean_mbps:.0f} Mbps{cell}, target {threshold_mbps:g}."


def tool_schemas(candidates: Sequence[Cause]) -> list[dict[str, Any]]:
    """The candidates' tools in the chain's order, each described with the cause that it checks."""
    return [
        check_schema(cause, f"Checks {cause.code} {cause.name}. {cause.description}")
        for cause in candidates
    ]


def result_text(result: Result) -> str:
    if isinstance(result, Unknown):
        return f"unknown, needs {result.needs}"
    value = "none" if result.value is None else f"{result.value:g}"
    outcome = "crossed" if result.crossed else "clear"
    return f"{result.quantity} {value}, limit {result.limit:g}: {outcome}"
