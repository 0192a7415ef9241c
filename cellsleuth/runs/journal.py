"""Keeps each finished case as a line of JSON, so that a stopped run can resume."""

import json
import os
from abc import abstractmethod
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel
from tqdm import tqdm

from cellsleuth.errors import InputError, ModelError
from cellsleuth.files import replace_text, writing

MAX_FAILURES_IN_A_ROW = 5


class Entry(BaseModel, frozen=True):
    error: str | None = None
    """A case that has one runs again when the run resumes."""
    request_failed: bool = False

    @property
    @abstractmethod
    def key(self) -> Hashable: ...


class Journal[E: Entry]:
    def __init__(self, path: Path, kind: type[E]) -> None:
        stored = list(_read(path, kind)) if path.exists() else []
        self.path, self._lines = path, len(stored)
        self.entries = {entry.key: entry for entry in stored}

    @property
    def has_results(self) -> bool:
        return not all(entry.error for entry in self.entries.values())

    def fill[T](
        self, cases: Mapping[Hashable, T], run: Callable[[Sequence[T]], Generator[E]], title: str
    ) -> None:
        """Runs the cases that are missing or have an error, and stores each as it ends."""
        # Errors go last and stop nothing, so that cases which always fail cannot block the rest.
        new = [case for key, case in cases.items() if key not in self.entries]
        again = [cases[key] for key, entry in self.entries.items() if entry.error and key in cases]
        done, failures = len(cases) - len(new) - len(again), 0
        with (
            tqdm(desc=title, total=len(cases), initial=done, unit="case", mininterval=1) as bar,
            closing(run(new + again)) as ended,
        ):
            for number, entry in enumerate(ended, start=1):
                self._add(entry)
                bar.update()
                failures = failures + 1 if entry.request_failed else 0
                if failures == MAX_FAILURES_IN_A_ROW and number < len(new):
                    raise ModelError(
                        f"Stopped after {failures} failures in a row. {entry.error} "
                        "The same command resumes the run."
                    )

    def compact(self, wanted: Callable[[E], bool] = lambda _: True) -> None:
        """Drops the errors that a later line replaced, and any entry that is not wanted."""
        self.entries = {key: entry for key, entry in self.entries.items() if wanted(entry)}
        if self._lines > len(self.entries):
            self.rewrite(self.entries.values())

    def rewrite(self, entries: Iterable[E]) -> None:
        self.entries = {entry.key: entry for entry in entries}
        replace_text(self.path, "".join(map(_line, self.entries.values())))
        self._lines = len(self.entries)

    def _add(self, entry: E) -> None:
        whole = self.path.stat().st_size if self.path.exists() else 0
        with writing(self.path):
            try:
                with self.path.open("ab") as file:
                    file.write(_line(entry).encode())
            except OSError:
                # A full disk takes part of a line.
                os.truncate(self.path, whole)
                raise
        self.entries[entry.key] = entry
        self._lines += 1


def _line(entry: Entry) -> str:
    # Unlike pydantic's writer, this one takes whatever text a server sends.
    return json.dumps(entry.model_dump(), separators=(",", ":")) + "\n"


def _read[E: Entry](path: Path, kind: type[E]) -> Iterator[E]:
    with writing(path), path.open("r+b") as file:
        for number, line in enumerate(file, start=1):
            if not line.endswith(b"\n"):
                # A kill cut it short. That case runs again.
                file.truncate(file.tell() - len(line))
                return
            try:
                yield kind.model_validate(json.loads(line))
            except ValueError:
                raise InputError(
                    f"Line {number} of {path} is not a case. Delete it, or choose another --out."
                ) from None
