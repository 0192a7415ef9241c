"""Reading users' text files within a size limit, and writing results whole or not at all."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from charset_normalizer import from_bytes

from cellsleuth.errors import InputError


def read_text(path: Path, limit_mb: int) -> str:
    limit = limit_mb * 10**6
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit_mb} MB.")
    decoded = from_bytes(data).best()
    if decoded is None:
        raise InputError(f"{path} is not a text file.")
    text = str(decoded)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)


def claim(path: Path, settings: Mapping[str, object], out: Path) -> None:
    """Records the settings of a run that may be resumed, and refuses to resume another's."""
    stated = json.loads(json.dumps(settings, default=str))
    if not path.exists():
        write_text(path, json.dumps(stated, indent=2) + "\n")
    elif (stored := json.loads(path.read_bytes())) != stated:
        differing = ", ".join(name for name in stated if stored.get(name) != stated[name])
        raise InputError(
            f"{out} has an unfinished run with other settings ({differing}). "
            f"Run that command again, choose another --out, or delete {path.parent}."
        )


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    write_text(path, table.getvalue())


def _as_text(value: object) -> object:
    # A spreadsheet would run these as formulas.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
