"""A run's folder: its settings in run.json, and a line of cases.jsonl for each finished case."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.profiles.writing import as_toml
from cellsleuth.errors import InputError
from cellsleuth.eval.answers.rows import Row
from cellsleuth.eval.answers.stored import StoredAnswer
from cellsleuth.eval.dataset import Item
from cellsleuth.files import check_writable
from cellsleuth.runs.journal import Journal
from cellsleuth.runs.resume import CASES, SETTINGS, RunSettings, resume

RUN_VERSION = 2
_RESULTS = CASES, "predictions.csv", "metrics.json", "report.html", "submissions"


class Run(BaseModel, frozen=True):
    """All rows of a folder answer the same questions with the same chain."""

    version: int
    dataset_sha256: str
    profile_sha256: str
    rows: list[Row]


@dataclass(frozen=True)
class Folder:
    path: Path
    run: Run
    cases: Journal[StoredAnswer]


@contextmanager
def open_folder(
    path: Path, items: Sequence[Item], profile: Profile, rows: Sequence[Row]
) -> Iterator[Folder]:
    """Refuses a folder from other settings before anything in it changes."""
    questions = [(item.id, item.question, item.answer) for item in items]
    run = Run(
        version=RUN_VERSION,
        dataset_sha256=hashlib.sha256(ascii(questions).encode()).hexdigest(),
        profile_sha256=profile_sha256(profile),
        rows=list(rows),
    )
    check_writable(path / SETTINGS)
    _stored_run(path)
    with resume(path, StoredAnswer, run.model_dump(), partial(_merged, path, run)) as cases:
        yield Folder(path, _stored_run(path) or run, cases)


def profile_sha256(profile: Profile) -> str:
    return hashlib.sha256(as_toml(profile).encode()).hexdigest()


def _stored_run(path: Path) -> Run | None:
    """Refuses a folder in which another program's files have the names of our results."""
    if not any((path / name).exists() for name in (SETTINGS, *_RESULTS)):
        return None
    try:
        run = Run.model_validate_json((path / SETTINGS).read_bytes())
    except FileNotFoundError, ValidationError:
        run = None
    if run is None or run.version != RUN_VERSION:
        raise InputError(
            f"{path} holds files that are not an eval run of version {RUN_VERSION}. "
            "Choose another --out."
        )
    return run


def _merged(path: Path, run: Run, cases: Journal[StoredAnswer]) -> RunSettings:
    """The stored rows and the new ones. A row that gave only errors is dropped."""
    stored = _stored_run(path) or run
    answered = {case.row for case in cases.entries.values() if not case.error}
    for what, same in (
        ("other questions or answers", stored.dataset_sha256 == run.dataset_sha256),
        ("another profile or intent", stored.profile_sha256 == run.profile_sha256),
    ):
        if not same:
            raise InputError(f"{path} holds a run with {what}. Choose another --out.")
    rows = {row.name: row for row in stored.rows if row.name in answered}
    for row in run.rows:
        old = rows.setdefault(row.name, row)
        if changes := [_change(key, was, dict(row)[key]) for key, was in set(old) - set(row)]:
            raise InputError(
                f'{path} holds the row "{row.name}" with other settings: '
                f"{'; '.join(sorted(changes))}. "
                "Name a new row with --row NAME=MODE:MODEL, or choose another --out."
            )
    cases.compact(lambda case: case.row in answered)
    return run.model_copy(update={"rows": list(rows.values())}).model_dump()


def _change(setting: str, was: object, now: object) -> str:
    if setting == "weights_sha256":
        return "the model's files differ"
    return f"{setting} was {was}, and is now {now}"
