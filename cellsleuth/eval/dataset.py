"""Reads questions, and their answers if it has them, from a table of records."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cellsleuth.agent.boxes import last_box
from cellsleuth.errors import InputError
from cellsleuth.eval.records import Record, read_records

_TIMESTAMP = re.compile(r"(?<![\d./-])\d{1,4}[./-]\d\d?[./-]\d{1,4}[ T_]\d\d?[:.]\d\d[:.]\d\d")


@dataclass(frozen=True)
class Item:
    id: str
    question: str
    answer: str | None

    @property
    def segment(self) -> str:
        """Questions with the same first timestamp are variants of one stretch of road."""
        first = _TIMESTAMP.search(self.question)
        return first[0] if first else f"question {self.id}"


def read_dataset(path: Path | str, targets: Path | str | None = None) -> list[Item]:
    """Text that starts with hf:// names a dataset on the hub."""
    return as_items(path, read_records(path, ("question",)), targets)


def as_items(path: Path | str, records: list[Record], targets: Path | str | None) -> list[Item]:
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


def _targets(path: Path | str, ids: set[str]) -> dict[str, str]:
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
