"""A diagnosis as the JSON document of `diagnose --json`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import isnan

from cellsleuth.causes.measurement import Unknown
from cellsleuth.diagnosis.chain import Belief, Check
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.diagnosis.summary import ranked_losses
from cellsleuth.drive.log import clock

SCHEMA = 1


def as_json(diagnoses: Sequence[Diagnosis], indent: int | None = None) -> str:
    """Indenting costs json its fast encoder."""
    targets = {diagnosis.threshold_mbps for diagnosis in diagnoses}
    several = len(diagnoses) > 1
    document = {
        "schema": SCHEMA,
        "threshold_mbps": targets.pop() if len(targets) == 1 else None,
        "notes": [f"{d.source.name}: " * several + note for d in diagnoses for note in d.notes],
        "logs": [_log(diagnosis) for diagnosis in diagnoses],
        "drops": [{"log": i} | _drop(v) for i, d in enumerate(diagnoses) for v in d.drops],
        "summary": {
            f"by_{by}": [asdict(loss) for loss in losses]
            for by, losses in ranked_losses(diagnoses).items()
        },
    }
    return json.dumps(document, indent=indent, allow_nan=False)


def _log(diagnosis: Diagnosis) -> dict[str, object]:
    source = diagnosis.source
    return {
        "name": source.name,
        "start": _time(source.start_s),
        "end": _time(source.end_s),
        "mean_mbps": or_null(round(source.mean_mbps, 4)),
        "threshold_mbps": diagnosis.threshold_mbps,
        "threshold_source": source.target,
        "columns": dict(source.columns),
        "pauses": [
            asdict(pause) | {"start": pause.start.isoformat(), "end": pause.end.isoformat()}
            for pause in diagnosis.pauses
        ],
    }


def _time(time_s: float) -> str | None:
    return None if isnan(time_s) else clock(time_s).isoformat()


def or_null(value: float) -> float | None:
    return None if isnan(value) else value


def _drop(verdict: Verdict) -> dict[str, object]:
    drop = verdict.drop
    return {
        "start": drop.start.isoformat(),
        "end": drop.end.isoformat(),
        "samples": drop.rows.size,
        "mean_mbps": round(drop.mean_mbps, 2),
        "seconds": drop.seconds,
        "pci": drop.pci,
        "cell": drop.cell,
        "place": verdict.place and dict(zip(("latitude", "longitude"), verdict.place, strict=True)),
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
        "contributing": verdict.contributing,
        "factors": {
            f.name: {"during": or_null(f.during), "good": or_null(f.good), "worse": f.worse}
            for f in verdict.factors
        },
        "fix": verdict.fix and asdict(verdict.fix),
        **_belief(verdict.belief),
        "checks": [
            _check(check) | _step(verdict.belief, i) for i, check in enumerate(verdict.checks)
        ],
        "explanation": verdict.explanation,
    }


def _belief(belief: Belief | None) -> dict[str, object]:
    if belief is None:
        return {"confidence": None, "close_call": False, "runner_up": None}
    rival = {"cause": belief.runner_up, "probability": round(belief.runner_up_probability, 4)}
    return {
        "confidence": round(belief.confidence, 4),
        "close_call": belief.close_call,
        "runner_up": rival,
    }


def _step(belief: Belief | None, position: int) -> dict[str, object]:
    assert belief
    likely = {name: round(p, 3) for name, p in belief.posteriors[position].items() if p >= 0.01}
    return {"candidates_left": belief.left[position], "posterior": likely}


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
        "tool": check.cause.tool,
        "finding": check.finding,
        "evidence": evidence,
    }
