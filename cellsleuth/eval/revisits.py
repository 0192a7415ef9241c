"""What the loop learns from: the JSON of `compare`, and the changes made between its drives."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    Field,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
)

from cellsleuth.causes.catalogue import BY_CODE
from cellsleuth.diagnosis.profiles.loop import Intervention, Revisited
from cellsleuth.errors import InputError, first_problem
from cellsleuth.eval.records import MAX_DATASET_MB
from cellsleuth.files import read_text
from cellsleuth.radio.changes import Change, parse_change


class _DropEntry(BaseModel):
    cause: str
    contributing: list[str]
    pci: int | None
    change: Change | None = Field(None, validation_alias=AliasPath("fix", "change"))
    other_changes: dict[str, Change]


class _PlaceEntry(BaseModel):
    name: str
    status: str
    drop: NonNegativeInt | None
    before_s: float | None = Field(validation_alias=AliasPath("before", "seconds_lost"))
    after_s: float | None = Field(validation_alias=AliasPath("after", "seconds_lost"))


class _ComparisonFile(BaseModel):
    version: Literal[1] = Field(alias="schema")
    drops: list[_DropEntry] = Field(validation_alias=AliasPath("before", "drops"))
    places: list[_PlaceEntry]


class _ChangesFile(BaseModel):
    changes: list[Change] = Field(
        validation_alias=AliasChoices("changes", AliasPath("plan", "changes"))
    )


def is_comparison(path: Path) -> bool:
    if path.suffix.lower() != ".json":
        return False
    return bool(re.match(r'\s*{\s*"schema".*"places"', read_text(path, MAX_DATASET_MB), re.S))


def read_revisited(path: Path) -> list[Revisited]:
    return revisited(_json(path), str(path))


def revisited(comparison: object, source: str = "The comparison") -> list[Revisited]:
    """The places that had a drop, and that both sets drove."""
    try:
        read = _ComparisonFile.model_validate(comparison)
        return [
            _revisit(place, read.drops[place.drop])
            for place in read.places
            if place.drop is not None and place.status in ("fixed", "still_there")
        ]
    except (ValidationError, IndexError) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else "it lacks a drop"
        raise InputError(
            f"{source} is not the output of compare --json: {problem[:200]}."
        ) from None


def _revisit(place: _PlaceEntry, drop: _DropEntry) -> Revisited:
    return Revisited(
        place.name,
        (drop.cause, *drop.contributing),
        drop.pci,
        ({drop.cause: drop.change} if drop.change else {}) | drop.other_changes,
        is_fixed=place.status == "fixed",
        share_left=(place.after_s or 0) / place.before_s if place.before_s else 1,
    )


def read_changes(path: Path) -> list[Change]:
    """A list of changes, or the plan in the output of `diagnose --json`."""
    try:
        given = TypeAdapter[list[Change] | _ChangesFile](list[Change] | _ChangesFile)
        found = given.validate_python(_json(path))
    except ValidationError:
        raise InputError(
            f"{path} holds neither the plan of diagnose --json, nor a list of changes such as "
            '[{"pci": 12, "setting": "downtilt_deg", "value": 6}].'
        ) from None
    changes = found if isinstance(found, list) else found.changes
    return [parse_change(str(change)) for change in changes]


def change_made(text: str, causes: Collection[str]) -> Change | Intervention:
    """From PCI:SETTING=VALUE, PCI:CAUSE or CAUSE."""
    if "=" in text:
        return parse_change(text)
    pci, _, label = (part.strip() for part in text.rpartition(":"))
    cause = BY_CODE[label.upper()].name if label.upper() in BY_CODE else label.casefold()
    if cause not in causes or (pci and not (pci.isdecimal() and len(pci) <= 4)):
        raise InputError(
            f'"{text[:80]}" is neither a change such as 455:downtilt=4, '
            "nor a cause that was dealt with, such as 455:interference."
        )
    return Intervention(cause, int(pci) if pci else None)


def _json(path: Path) -> object:
    try:
        return json.loads(read_text(path, MAX_DATASET_MB))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
