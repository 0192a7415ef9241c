"""A run's folder: its settings in run.json, and a line of cases.jsonl for each finished case."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.errors import InputError
from cellsleuth.eval.answers.rows import Row
from cellsleuth.eval.answers.stored import StoredAnswer
from cellsleuth.eval.dataset import Item
from cellsleuth.files import check_writable
from cellsleuth.runs.journal import Journal
from cellsleuth.runs.provenance import DEFAULT, RELEASE, is_default, profile_id
from cellsleuth.runs.resume import CASES, SETTINGS, RunSettings, resume

_RESULTS = CASES, "predictions.csv", "metrics.json", "report.html", "submissions"

type Asked = Collection[tuple[str, str, int]]
"""The row, question and sample of each case that a command asks for."""


class Run(BaseModel, frozen=True):
    """All rows answer the same questions, and those of one release use the same profile."""

    version: Literal[3] = 3
    dataset_sha256: str
    rows: list[Row]


class _RunVersion2(BaseModel):
    version: Literal[2]
    dataset_sha256: str
    profile_sha256: str
    rows: list[Row]

    def migrated(self) -> Run:
        profile = DEFAULT if is_default(self.profile_sha256) else self.profile_sha256
        rows = [row.model_copy(update={"profile": profile}) for row in self.rows]
        return Run(dataset_sha256=self.dataset_sha256, rows=rows)


@dataclass(frozen=True)
class Folder:
    path: Path
    run: Run
    cases: Journal[StoredAnswer]

    @property
    def notes(self) -> list[str]:
        return [
            f'The row "{row.name}" was answered by an earlier release, with its own checks.'
            for row in self.run.rows
            if row.release != RELEASE and row.mode != "plain"
        ]


@contextmanager
def open_folder(
    path: Path, items: Sequence[Item], profile: Profile, rows: Sequence[Row], asked: Asked
) -> Iterator[Folder]:
    """Refuses a folder from other settings before anything in it changes."""
    questions = [(item.id, item.question, item.answer) for item in items]
    chain = {"release": RELEASE, "profile": profile_id(profile)}
    run = Run(
        dataset_sha256=hashlib.sha256(ascii(questions).encode()).hexdigest(),
        rows=[row.model_copy(update=chain) for row in rows],
    )
    check_writable(path / SETTINGS)
    _stored_run(path)
    with resume(path, StoredAnswer, run.model_dump(), partial(_merged, path, run, asked)) as cases:
        yield Folder(path, _stored_run(path) or run, cases)


def _stored_run(path: Path) -> Run | None:
    """Refuses a folder in which another program's files have the names of our results."""
    if not any((path / name).exists() for name in (SETTINGS, *_RESULTS)):
        return None
    try:
        run = TypeAdapter[Run | _RunVersion2](Run | _RunVersion2).validate_json(
            (path / SETTINGS).read_bytes()
        )
    except FileNotFoundError, ValidationError:
        raise InputError(
            f"{path} holds files that are not an eval run of version 2 or 3. Choose another --out."
        ) from None
    return run if isinstance(run, Run) else run.migrated()


def _merged(path: Path, run: Run, asked: Asked, cases: Journal[StoredAnswer]) -> RunSettings:
    """The stored rows and the new ones. A row that gave only errors is dropped."""
    stored = _stored_run(path) or run
    if stored.dataset_sha256 != run.dataset_sha256:
        raise InputError(
            f"{path} holds a run with other questions or answers. Choose another --out."
        )
    done = {case.key for case in cases.entries.values() if not case.error}
    unfinished = {key[0] for key in asked if key not in done}
    renamed = _set_aside(stored.rows, run.rows, unfinished)
    answered = {renamed.get(name, name) for name, *_ in done}
    kept = [row.model_copy(update={"name": renamed.get(row.name, row.name)}) for row in stored.rows]
    rows = {row.name: row for row in kept if row.name in answered}
    for row in run.rows:
        if any(old.release == RELEASE and old.profile != row.profile for old in rows.values()):
            raise InputError(
                f"{path} holds a run with another profile or intent. Choose another --out."
            )
        if changes := _changes(rows.setdefault(row.name, row), row):
            raise InputError(
                f'{path} holds the row "{row.name}" with other settings: {"; ".join(changes)}. '
                "Name a new row with --row NAME=MODE:MODEL, or choose another --out."
            )
    if renamed:
        cases.rewrite(
            case.model_copy(update={"row": renamed.get(case.row, case.row)})
            for case in cases.entries.values()
        )
    cases.compact(lambda case: case.row in answered)
    return run.model_copy(update={"rows": list(rows.values())}).model_dump()


def _set_aside(stored: Sequence[Row], rows: Sequence[Row], unfinished: set[str]) -> dict[str, str]:
    """New names for the rows of an earlier release that must be answered afresh, since adding to
    them would mix two chains. A plain row uses no chain, so it goes on."""
    asked = {row.name: row for row in rows}
    return {
        old.name: f"{old.name} (release {old.release or '0.1.0'})"
        for old in stored
        if old.release != RELEASE and old.mode != "plain" and (new := asked.get(old.name))
        if old.name in unfinished or old.profile != new.profile or _changes(old, new)
    }


def _changes(old: Row, new: Row) -> list[str]:
    return [
        "the model's files differ"
        if name == "weights_sha256"
        else f"{name} was {was}, and is now {now}"
        for (name, was), (_, now) in zip(old, new, strict=True)
        if was != now and name not in ("release", "profile")
    ]
