"""Keeps each finished case beside the output, so that a run of `traces` can resume."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from cellsleuth.errors import InputError
from cellsleuth.files import claim, writing
from cellsleuth.finetune.traces import Trace


class Outcome(BaseModel):
    case: str
    traces: list[Trace] = []
    rejected: str | None = None


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("a+b") as file:
            file.seek(0)
            whole = [line for line in file if line.endswith(b"\n")]
            # A kill can cut the last line short. That case runs again.
            file.truncate(sum(map(len, whole)))
        self.outcomes = {found.case: found for found in map(Outcome.model_validate_json, whole)}

    def add(self, outcome: Outcome) -> None:
        with writing(self._path), self._path.open("ab") as file:
            file.write(f"{outcome.model_dump_json()}\n".encode())
        self.outcomes[outcome.case] = outcome


def journal_folder(out: Path) -> Path:
    return out.with_name(f"{out.name}.cases")


@contextmanager
def open_journal(out: Path, settings: Mapping[str, object]) -> Iterator[Journal]:
    """It is deleted at the end if it holds nothing."""
    if out.exists():
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    folder, journal = journal_folder(out), None
    try:
        with claim(folder, settings):
            yield (journal := Journal(folder / "cases.jsonl"))
    finally:
        if journal and not journal.outcomes:
            shutil.rmtree(folder)
