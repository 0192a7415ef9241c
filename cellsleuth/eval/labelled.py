"""Labelled drops for learning: from questions with answers, or from time ranges in logs."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED, cause_named
from cellsleuth.diagnosis.options import choice_named, match_options
from cellsleuth.diagnosis.profiles.learn import Labelled
from cellsleuth.drive.drops import Drop, find_drops
from cellsleuth.drive.log import known
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.eval.dataset import Item, as_items
from cellsleuth.eval.records import Record, read_records
from cellsleuth.readers.tables.times import DAY_S, DateOrder, seconds

_COMPANIONS = "cells", "config", "signaling"


def read_labelled(
    path: Path,
    targets: Path | None,
    load: Callable[..., Scenario],
    named: Callable[[str], str] = cause_named,
) -> tuple[list[Labelled], int]:
    """The labelled drops, and how many entries gave none.

    `load` reads a question's text, or a log followed by its cells, configuration and signalling.
    `named` gives the cause that a range's label means.
    """
    records = read_records(path, ("question", "log"))
    if any("question" in record for record in records):
        found = [_question(item, load) for item in as_items(path, records, targets)]
    else:
        found = list(_ranges(path, records, load, named))
    return [case for case in found if case], found.count(None)


def _question(item: Item, load: Callable[..., Scenario]) -> Labelled | None:
    if not item.answer:
        return None
    try:
        # The line end marks it as text, and never as the name of a file.
        scenario = load(f"{item.question}\n")
        cause = _answered(scenario, item.answer)
    except InputError as error:
        raise InputError(t"Question {item.id}: {error}") from None
    return next((Labelled(scenario, drop, cause) for drop in find_drops(scenario)), None)


def _answered(scenario: Scenario, answer: str) -> str:
    choice = choice_named(answer, match_options(scenario.options))
    if choice is None and answer.casefold() != UNDETERMINED:
        raise InputError(f'The label "{answer[:80]}" is unknown: it is not one of the options.')
    if choice and len(choice.causes) != 1:
        raise InputError(f'Its answer, "{choice.text[:80]}", does not match exactly one cause.')
    return choice.causes[0] if choice else UNDETERMINED


def _ranges(
    path: Path, records: list[Record], load: Callable[..., Scenario], named: Callable[[str], str]
) -> Iterator[Labelled | None]:
    """Each range labels the drop that has most low samples in it."""
    labels: dict[tuple[str, datetime], str] = {}

    @cache
    def opened(*names: str) -> tuple[Scenario, tuple[Drop, ...]]:
        scenario = load(*(path.parent / name if name else None for name in names))
        return scenario, find_drops(scenario)

    for number, record in enumerate(records, start=1):
        try:
            if not all(map(record.get, ("log", "start", "end", "cause"))):
                raise InputError("It needs a log, a start, an end and a cause.")
            cause = named(record["cause"])
            scenario, drops = opened(record["log"], *(record.get(role, "") for role in _COMPANIONS))
            rows = scenario.log.between(
                *(_time_s(record[key], scenario) for key in ("start", "end"))
            )
        except InputError as error:
            raise InputError(t"{path}, entry {number}: {error}") from None
        inside = set(rows.tolist())
        near = [d for d in drops if inside and d.rows[0] <= rows[-1] and d.rows[-1] >= rows[0]]
        drop = max(near, key=lambda d: len(inside.intersection(d.rows.tolist())), default=None)
        key = record["log"], drop.start if drop else datetime.min
        if drop and labels.get(key, cause) != cause:
            raise InputError(
                f"{path}, entry {number}: that drop is already labelled {labels[key]}."
            )
        yield Labelled(scenario, drop, cause) if drop and key not in labels else None
        labels[key] = cause


def _time_s(text: str, scenario: Scenario) -> float:
    """Of the ways to read a date, or to give a time of day one, the nearest to the log."""
    middle_s = float(scenario.log.time_s[[0, -1]].mean())
    readings = known(
        np.concatenate([seconds([text], order=order) for order in get_args(DateOrder)])
    )
    if not readings.size:
        raise InputError(f'"{text[:40]}" is not a time such as 2026-03-14 09:30:00.')
    time_s = float(readings[np.abs(readings - middle_s).argmin()])
    return time_s if time_s >= DAY_S else time_s + DAY_S * round((middle_s - time_s) / DAY_S)
