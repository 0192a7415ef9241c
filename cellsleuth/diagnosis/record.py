"""The one record of a diagnosis, as JSON values. docs/output.md describes each key.

`diagnose --json` prints it whole. The HTML view, the sheets, the map features and the tools name
only the keys that they reword or leave out, so a key that is added here reaches them all.
"""

from collections.abc import Sequence
from dataclasses import asdict
from math import isnan, nan
from typing import Any

from cellsleuth.causes.evidence.account import FACTORS, Account
from cellsleuth.diagnosis.chain import Belief, Check
from cellsleuth.diagnosis.result import Diagnosis, Plan, Verdict
from cellsleuth.drive.log import as_logged, clock
from cellsleuth.radio.prediction import Effect, Figures, Prediction
from cellsleuth.radio.twin.fit import Fit

type Record = dict[str, Any]


def log_record(diagnosis: Diagnosis) -> Record:
    source = diagnosis.source
    return {
        "name": source.name,
        "start": _time(source.start_s),
        "end": _time(source.end_s),
        "mean_mbps": or_null(round(source.mean_mbps, 4)),
        "direction": source.direction,
        "assessment": diagnosis.assessment,
        "kpis": diagnosis.kpis.as_record(),
        "threshold_mbps": diagnosis.threshold_mbps,
        "threshold_source": source.target,
        "hypothetical": source.changes,
        "columns": dict(source.columns),
        "unread": source.unread,
        "twin": diagnosis.fit and figures_record(diagnosis.fit),
        "not_predicted": diagnosis.not_predicted or None,
        "pauses": [
            asdict(pause)
            | {"start": as_logged(pause.start).isoformat(), "end": as_logged(pause.end).isoformat()}
            for pause in diagnosis.pauses
        ],
    }


def drop_record(verdict: Verdict) -> Record:
    drop = verdict.drop
    return {
        "start": as_logged(drop.start).isoformat(),
        "end": as_logged(drop.end).isoformat(),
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
        "loss": verdict.loss and loss_record(verdict.loss),
        "fix": verdict.fix and asdict(verdict.fix),
        "other_changes": {cause: asdict(each) for cause, each in verdict.other_changes.items()},
        **_belief(verdict.belief),
    }


def loss_record(loss: Account) -> Record:
    mbps = {factor: loss.by_factor.get(factor, nan) for factor in FACTORS}
    mbps["unexplained"] = loss.unexplained_mbps
    return {name: or_null(round(value, 3) + 0.0) for name, value in mbps.items()}


def plan_record(plan: Plan) -> Record:
    return {
        "changes": [asdict(change) for change in plan.changes],
        "seconds_before": plan.seconds_before,
        "seconds_after": plan.seconds_after,
        "actions": [
            {
                "cause": action.cause,
                "action": action.text,
                "seconds_won": action.seconds_won,
                "area_change": action.area_change,
                "changes": [
                    asdict(step.change) | {"old_value": step.old, "site": step.cell.site}
                    for step in action.steps
                ],
            }
            for action in plan.actions
        ],
    }


def what_if_record(diagnoses: Sequence[Diagnosis]) -> Record | None:
    """The seconds are those of the logs that it predicts, or of all if it predicts none."""
    asked = [(index, d.what_if) for index, d in enumerate(diagnoses) if d.what_if]
    if not asked:
        return None
    made = [(index, each) for index, each in asked if each.drive]
    after_s = round(sum(each.seconds_after or 0 for _, each in made), 1)
    return {
        "changes": [asdict(change) for change in asked[0][1].changes],
        "seconds_before": round(sum(each.seconds_before for _, each in made or asked), 1),
        "seconds_after": after_s if made else None,
        "logs": [{"log": index} | prediction_record(each) for index, each in asked],
    }


def prediction_record(prediction: Prediction) -> Record:
    return {
        "not_predicted": prediction.objection or None,
        "drive": prediction.drive and effect_record(prediction.drive),
        "areas": [{"pci": pci, "area_change": share} for pci, share in prediction.area_changes],
        "drops": [effect_record(effect) for effect in prediction.drops],
    }


def effect_record(effect: Effect) -> Record:
    return {"before": figures_record(effect.before), "after": figures_record(effect.after)}


def figures_record(figures: Figures | Fit) -> Record:
    return {name: v and or_null(round(v, 2)) for name, v in asdict(figures).items()}


def check_record(check: Check) -> Record:
    return {
        "cause": check.cause.name,
        "status": check.status,
        "tool": check.cause.tool,
        "finding": check.finding,
        "evidence": check.evidence,
    }


LOG_DETAILS = (
    *("name", "start", "end", "mean_mbps", "threshold_source", "columns", "unread", "pauses"),
    *("kpis", "twin", "not_predicted"),
)
"""The keys of a log that a table's row, a map's feature and a tool's answer leave out."""
DROP_DETAILS = (
    *("samples", "factors", "loss", "close_call", "runner_up"),
    *("first_cause", "first_label", "tool_calls", "other_changes"),
)
"""The keys of a drop that a table's row and a tool's answer leave out."""


def without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def or_null(value: float) -> float | None:
    return None if isnan(value) else value


def _time(time_s: float) -> str | None:
    return None if isnan(time_s) else as_logged(clock(time_s)).isoformat()


def _belief(belief: Belief | None) -> Record:
    if belief is None:
        unknown = dict.fromkeys(("runner_up", "passes", "failed_passes"))
        return {"confidence": None, "close_call": False} | unknown
    seen = belief.recurrence
    rival = {"cause": belief.runner_up, "probability": round(belief.runner_up_probability, 4)}
    return {
        "confidence": belief.confidence and round(belief.confidence, 4),
        "close_call": belief.close_call,
        "runner_up": rival,
        "passes": seen and seen.passes,
        "failed_passes": seen and seen.failed,
    }


def reasoning_record(verdict: Verdict) -> Record:
    """Each step of the chain, which is most of a drop's record by size."""
    checks = [check_record(c) | _step(verdict.belief, i) for i, c in enumerate(verdict.checks)]
    return {"checks": checks, "explanation": verdict.explanation}


def _step(belief: Belief | None, position: int) -> Record:
    assert belief
    likely = {name: round(p, 3) for name, p in belief.posteriors[position].items() if p >= 0.01}
    return {"candidates_left": belief.left[position], "posterior": likely}
