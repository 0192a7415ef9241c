"""The folder of a run that can be stopped and resumed.

run.json holds the settings, cases.jsonl the finished cases, and .lock keeps a second run out.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cellsleuth.errors import InputError
from cellsleuth.files import DRAFTS, replace_text, writing
from cellsleuth.runs.journal import Entry, Journal
from cellsleuth.runs.provenance import RELEASE, is_default

SETTINGS, CASES, _LOCK = "run.json", "cases.jsonl", ".lock"

type RunSettings = Mapping[str, object]


@contextmanager
def resume[E: Entry](
    folder: Path,
    kind: type[E],
    settings: RunSettings,
    merge: Callable[[Journal[E]], RunSettings] | None = None,
) -> Iterator[Journal[E]]:
    """The journal of a new or stopped run, whose settings must be those that it began with.

    A folder that later commands may add to gives `merge`, which returns the joint settings or
    refuses. Any other is a work folder, which goes once its journal is deleted.
    """
    if merge is None:
        _require_ours(folder, settings)
    with _locked(folder, keep=merge is not None):
        journal = Journal(folder / CASES, kind)
        if not journal.has_results:
            # Settings that gave only errors, such as a mistyped model name, may be corrected.
            journal.compact(lambda _: False)
        elif merge:
            settings = merge(journal)
        else:
            _require_same(folder, settings)
        _record(folder, settings)
        yield journal


@contextmanager
def claim(folder: Path, settings: RunSettings) -> Iterator[None]:
    """The same for a run that keeps files of its own in place of a journal."""
    _require_ours(folder, settings)
    with _locked(folder):
        if not _is_empty(folder):
            _require_same(folder, settings)
        _record(folder, settings)
        yield


@contextmanager
def _locked(folder: Path, keep: bool = False) -> Iterator[None]:
    """Unless it is to be kept, the folder goes at the end if the run has left nothing in it."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is writing to {folder}. Wait for it to end.") from None
    try:
        with lock:
            yield
    except KeyboardInterrupt as stop:
        stop.add_note("To finish, run the same command again.")
        raise
    finally:
        if not keep and _is_empty(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _require_ours(folder: Path, settings: RunSettings) -> None:
    """A work folder is deleted at the end, so it must not be a user's folder of the same name."""
    if all(path.name == _LOCK or path.match(DRAFTS) for path in folder.glob("*")):
        return
    with suppress(OSError, ValueError, AttributeError):
        names = json.loads((folder / SETTINGS).read_bytes()).keys()
        if names == settings.keys() or len(names & settings.keys()) > len(settings) / 2:
            return
    raise InputError(
        f"{folder} is needed as a work folder, and holds files that are not this command's, "
        f"or a damaged {SETTINGS}. Move it, or choose another --out."
    )


def _is_empty(folder: Path) -> bool:
    return {path.name for path in folder.glob("*")} <= {SETTINGS, _LOCK}


def _record(folder: Path, settings: RunSettings) -> None:
    stated = {**settings, "release": RELEASE}
    replace_text(folder / SETTINGS, json.dumps(stated, default=str, indent=2) + "\n")


def _require_same(folder: Path, settings: RunSettings) -> None:
    path = folder / SETTINGS
    if not path.exists():
        return
    try:
        stored = dict(json.loads(path.read_bytes()))
    except ValueError, TypeError:
        raise InputError(
            f"{path} is damaged. Delete its folder, or choose another --out."
        ) from None
    stated = json.loads(json.dumps(settings, default=str))
    if stored.get("release") != RELEASE:
        # An earlier release lacked some settings, and its hash of a profile is not ours.
        stated = {name: value for name, value in stated.items() if name in stored}
        if is_default(stored.get("profile")) == is_default(stated.get("profile")):
            stated.pop("profile", None)
    if differing := [name for name in stated if stored.get(name) != stated[name]]:
        raise InputError(
            f"{folder} holds a run with other settings ({', '.join(differing)}). "
            "Run that command again, choose another --out, or delete the folder."
        )
