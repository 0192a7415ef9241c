"""Keeps each finished case beside the output, so that a run of `traces` can resume."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from cellsleuth.errors import InputError
from cellsleuth.files import claim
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
        with self._path.open("ab") as file:
            file.write(f"{outcome.model_dump_json()}\n".encode())
        self.outcomes[outcome.case] = outcome


@contextmanager
def open_journal(out: Path, settings: Mapping[str, object]) -> Iterator[Journal]:
    """It is deleted once the block ends without an error, or if it holds nothing."""
    if out.exists():
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    folder = out.with_name(f"{out.name}.unfinished")
    claim(folder / "run.json", settings, out)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing {out}. Wait for it to end.") from None
    journal = Journal(folder / "cases.jsonl")
    try:
        with lock:
            yield journal
        journal.outcomes.clear()
    finally:
        if not journal.outcomes:
            shutil.rmtree(folder)
