"""Answers each question of a dataset, and stores the predictions."""

import json
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from cellsleuth.causes.options import choice_named, match_options
from cellsleuth.drive.question import read_question
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError, PromptTooLongError
from cellsleuth.eval.dataset import Item
from cellsleuth.files import write_csv, write_text
from cellsleuth.graphs.result import Diagnosis

RUN_VERSION = 1


@dataclass(frozen=True)
class Prediction:
    id: str
    mode: str
    label: str | None = None
    first_label: str | None = None
    cause: str | None = None
    decided_by: str | None = None
    first_cause: str | None = None
    answer: str | None = None
    confidence: str | None = None
    error: str | None = None


def predict(
    item: Item, mode: str, diagnose: Callable[[Scenario], Diagnosis], threshold_mbps: float | None
) -> Prediction:
    """A question that cannot be used is recorded. A model that fails ends the run."""
    try:
        scenario = read_question(item.question, threshold_mbps)
        diagnosis = diagnose(scenario)
    except (InputError, PromptTooLongError) as error:
        return Prediction(item.id, mode, answer=item.answer, error=str(error))
    if not diagnosis.drops:
        return Prediction(item.id, mode, answer=item.answer, error=" ".join(diagnosis.notes))
    verdict = diagnosis.drops[0]
    right = choice_named(item.answer or "", match_options(scenario.options))
    return Prediction(
        item.id,
        mode,
        verdict.label,
        verdict.first_label,
        verdict.cause,
        verdict.decided_by,
        verdict.first_cause,
        right.label if right else item.answer,
        f"{verdict.belief.confidence:.4f}" if verdict.belief else None,
        "The given answer is not one of the options." if item.answer and not right else None,
    )


def check_folder(out: Path, settings: Mapping[str, object]) -> None:
    """Refuses a folder whose predictions came from other settings, before any work is done."""
    out.mkdir(parents=True, exist_ok=True)
    record = out / "run.json"
    same = record.exists() and record.read_bytes() == _record(settings).encode()
    if (out / "predictions.csv").exists() and not same:
        raise InputError(f"{out} holds predictions made with other settings. Choose another --out.")


def write_run(out: Path, settings: Mapping[str, object], predictions: list[Prediction]) -> None:
    write_text(out / "run.json", _record(settings))
    write_predictions(out / "predictions.csv", predictions)


def write_predictions(path: Path, predictions: list[Prediction]) -> None:
    write_csv(path, [[field.name for field in fields(Prediction)], *map(astuple, predictions)])


def _record(settings: Mapping[str, object]) -> str:
    return json.dumps({"version": RUN_VERSION, **settings}, indent=2) + "\n"
