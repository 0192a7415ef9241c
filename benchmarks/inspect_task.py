"""An Inspect AI task that sends labelled questions to any model, and scores the last box.

It needs only inspect-ai and openai, so it can run from an environment without cellsleuth.
docs/server.md has the commands.
"""

# mypy: disable-error-code="import-not-found, untyped-decorator"

import csv
import re
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState, generate


@scorer(metrics=[accuracy(), stderr()])
def last_box() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = ["", *re.findall(r"\\boxed\{([^{}]*)\}", state.output.completion)][-1]
        return Score(value=CORRECT if answer == target.text else INCORRECT, answer=answer)

    return score


@task
def telelogs(questions: str, targets: str) -> Task:
    """The targets name each question several times, as ID_1, ID_2 and so on."""
    labels = {row["ID"].rpartition("_")[0]: row["Target"] for row in _rows(targets)}
    samples = [
        Sample(input=row["question"], target=labels[row["ID"]], id=row["ID"])
        for row in _rows(questions)
    ]
    return Task(dataset=samples, solver=generate(), scorer=last_box())


def _rows(path: str) -> list[dict[str, str]]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
