"""Accuracy for one mode. The model's first answer is scored apart from the final one."""

from collections.abc import Sequence
from math import sqrt

from cellsleuth.eval.run import Prediction


def summary(predictions: Sequence[Prediction]) -> str:
    mode = predictions[0].mode
    labelled = [p for p in predictions if p.answer]
    answered = [p for p in predictions if not p.error]
    rows = {"final answer right": [_same(p.label, p.answer) for p in labelled]}
    if mode == "agent":
        rows["model's first answer right"] = [_same(p.first_label, p.answer) for p in labelled]
        rows["first answer agrees with chain"] = [p.first_cause == p.cause for p in answered]
        rows["decided by the rules"] = [p.decided_by == "rules" for p in answered]
    if mode == "plain":
        rows["no option boxed"] = [p.label is None for p in answered]
    if len(answered) < len(predictions):
        rows["errors (see predictions.csv)"] = [bool(p.error) for p in predictions]
    heading = f"{mode}: {len(predictions)} questions, {len(labelled)} with a label"
    return "\n".join(
        [heading, *(f"  {name:<32}{_rate(hits)}" for name, hits in rows.items() if hits)]
    )


def _same(label: str | None, answer: str | None) -> bool:
    return (label or "").casefold() == (answer or "").casefold()


def _rate(hits: list[bool]) -> str:
    share = sum(hits) / len(hits)
    error = sqrt(share * (1 - share) / len(hits))
    return f"{f'{sum(hits)}/{len(hits)}':>11}  {share:7.2%}  (standard error {error:.2%})"
