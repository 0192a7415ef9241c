"""Reads questions, and their answers if it has them, from CSV, JSON or JSON Lines."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cellsleuth.agent.boxes import last_box
from cellsleuth.drive.values import SEPARATORS
from cellsleuth.errors import InputError
from cellsleuth.files import read_text

MAX_DATASET_MB = 200

Record = dict[str, str]


@dataclass(frozen=True)
class Item:
    id: str
    question: str
    answer: str | None


def read_dataset(path: Path, targets: Path | None = None) -> list[Item]:
    records = read_records(path, ("question",))
    ids = [record.get("id") or str(number) for number, record in enumerate(records, start=1)]
    repeated, times = Counter(ids).most_common(1)[0]
    if times > 1:
        raise InputError(f"{path} has the ID {repeated} {times} times. Give each question its own.")
    if targets:
        answers = _targets(targets, set(ids))
    else:
        answers = {id_: _answer(record) for id_, record in zip(ids, records, strict=True)}
    return [
        Item(id_, record.get("question", ""), answers.get(id_) or None)
        for id_, record in zip(ids, records, strict=True)
    ]


def _answer(record: Record) -> str:
    answer = record.get("answer") or record.get("target", "")
    return last_box(answer) or answer


def _targets(path: Path, ids: set[str]) -> dict[str, str]:
    answers: dict[str, str] = {}
    for record in read_records(path, ("target", "answer")):
        given, answer = record.get("id", ""), _answer(record)
        # The challenge repeats each target as <ID>_1 to <ID>_4.
        id_ = given if given in ids else given.rpartition("_")[0]
        if id_ in ids and answer and answers.setdefault(id_, answer) != answer:
            raise InputError(f"{path} gives both {answers[id_]} and {answer} for {id_}.")
    if not answers:
        raise InputError(f"{path} has no target under the ID of any question in the dataset.")
    return answers


def read_records(path: Path, wanted: tuple[str, ...]) -> list[Record]:
    """Rows with lower-case keys and text values. Some row must have one of the wanted keys."""
    text = read_text(path, MAX_DATASET_MB).strip()
    try:
        rows = _json_rows(text) if path.suffix.lower() in (".json", ".jsonl") else None
        records = [
            {key.strip().casefold(): str(v).strip() for key, v in row.items() if v is not None}
            for row in (_csv_rows(text, wanted) if rows is None else rows)
        ]
    except (ValueError, RecursionError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    if not any(key in record for record in records for key in wanted):
        raise InputError(
            f'{path} has no rows with a "{wanted[0]}" field. Use a .csv, .json or .jsonl file.'
        )
    return records


def _json_rows(text: str) -> list[dict[str, object]]:
    if text.startswith("["):
        rows = json.loads(text)
    else:
        rows = []
        for number, line in enumerate(io.StringIO(text, newline=None), start=1):
            try:
                rows += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not JSON ({error.msg})") from None
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError('each entry must be an object, such as {"question": "..."}')
    return list(rows)


def _csv_rows(text: str, wanted: tuple[str, ...]) -> list[dict[str, object]]:
    """The header is the first line that names a wanted column, under any usual separator."""
    csv.field_size_limit(MAX_DATASET_MB * 10**6)
    lines = io.StringIO(text, newline="")
    for _, line in zip(range(50), lines, strict=False):
        for separator in reversed(SEPARATORS):
            header = [name.strip(' "\r\n').casefold() for name in line.split(separator)]
            if set(header) & set(wanted):
                rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
                filled = (row for row in rows if "".join(row).strip())
                return [dict(zip(header, row, strict=False)) for row in filled]
    return []
