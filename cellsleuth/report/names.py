"""The names that a report gives to a log, a column and a cause."""

from cellsleuth.diagnosis.record import Record
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.diagnosis.wording import cause_title


def log_name(diagnosis: Diagnosis) -> str:
    # A file's name may hold bytes that are no text.
    return diagnosis.source.name.encode(errors="replace").decode() or "question"


def flat(record: Record, prefix: str = "") -> Record:
    """A list becomes one text, and a nested key a column of its own, as in loss_mcs."""
    row: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row |= flat(value, f"{prefix}{key}_")
        elif isinstance(value, list | tuple):
            row[prefix + key] = ", ".join(map(str, value))
        else:
            row[prefix + key] = value
    return row


def title(cause: str) -> str:
    """A cause or a contributing collision, in words."""
    text = cause_title(cause).removeprefix("a ").removeprefix("an ").replace("pci mod", "PCI mod ")
    return text[0].upper() + text[1:]
