"""A diagnosis as the JSON document of `diagnose --json`."""

import json

from cellsleuth.causes.chain import Check
from cellsleuth.graphs.result import Diagnosis, Verdict
from cellsleuth.tools.declare import Unknown

SCHEMA = 1


def as_json(diagnosis: Diagnosis) -> str:
    document = {
        "schema": SCHEMA,
        "threshold_mbps": diagnosis.threshold_mbps,
        "notes": diagnosis.notes,
        "drops": [_drop(verdict) for verdict in diagnosis.drops],
    }
    return json.dumps(document, indent=2, allow_nan=False)


def _drop(verdict: Verdict) -> dict[str, object]:
    drop = verdict.drop
    return {
        "start": drop.start.isoformat(),
        "end": drop.end.isoformat(),
        "samples": drop.rows.size,
        "mean_mbps": round(drop.mean_mbps, 2),
        "pci": drop.pci,
        "cause": verdict.cause,
        "label": verdict.label,
        "decided_by": verdict.decided_by,
        "first_cause": verdict.first_cause,
        "first_label": verdict.first_label,
        "tool_calls": [
            {"name": call["name"], "arguments": call["args"]}
            for message in verdict.messages
            for call in getattr(message, "tool_calls", ())
        ],
        "checks": [_check(check) for check in verdict.checks],
        "explanation": verdict.explanation,
    }


def _check(check: Check) -> dict[str, object]:
    result = check.result
    evidence: dict[str, object]
    if isinstance(result, Unknown):
        evidence = {"needs": result.needs}
    else:
        evidence = {result.quantity: result.value, "limit": result.limit, **result.details}
    return {
        "cause": check.cause.name,
        "status": check.status,
        "tool": check.cause.tool.name,
        "finding": check.finding,
        "evidence": evidence,
    }
