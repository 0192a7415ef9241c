"""Tells a question from a log, and reads either with the files that go with it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

from cellsleuth.drive.lost_time.target import check_target
from cellsleuth.drive.scenario import Direction, Scenario
from cellsleuth.errors import InputError
from cellsleuth.files import read_text, reading
from cellsleuth.readers.headers.columns import field_named
from cellsleuth.readers.headers.vendors import refuse_own_format
from cellsleuth.readers.question import MAX_QUESTION_MB, is_question, read_question
from cellsleuth.readers.tables.times import DateOrder

_LOG_SUFFIXES = ".csv", ".tsv", ".fmt", ".xlsx", ".xlsm", ".parquet"


def read_scenario(
    source: str | Path,
    threshold_mbps: float | None,
    companions: Mapping[str, Path],
    columns: Mapping[str, str],
    date_order: DateOrder | None,
    direction: Direction | None = None,
) -> Scenario:
    """`source` is a question's text or a file. `companions` are cells, config and signaling."""
    if threshold_mbps is not None:
        check_target(threshold_mbps)
    if direction not in (None, *get_args(Direction)):
        raise InputError(f'The direction must be downlink or uplink, not "{direction}".')
    scenario = _question(source, threshold_mbps, date_order)
    if scenario and direction == "uplink":
        raise InputError("A question is about the downlink. Only a log can be read as uplink.")
    if scenario is None or companions:
        # Questions alone do not pay for importing the table readers.
        from cellsleuth.readers.drive_log import read_log
        from cellsleuth.readers.formats.opening import Hints
        from cellsleuth.readers.network.companions import with_companions

        hints = Hints(tuple(columns.items()), date_order, direction)
        scenario = scenario or read_log(Path(source), threshold_mbps, hints)
        scenario = with_companions(scenario, companions, hints)
    if not scenario.question:
        _check_all_used(columns, scenario)
    return scenario


def read_mapping(path: Path) -> dict[str, str]:
    """A TOML file of lines such as: throughput = "App rate DL [kbps]"."""
    try:
        mapping = tomllib.loads(read_text(path, limit_mb=1))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML file: {error}.") from None
    if mapping.pop("version", 1) != 1 or not all(isinstance(v, str) for v in mapping.values()):
        raise InputError(f'{path} must be version 1, with lines such as: rsrp = "Level".')
    return mapping


def _question(
    source: str | Path, threshold: float | None, order: DateOrder | None
) -> Scenario | None:
    if isinstance(source, str):
        return read_question(source, threshold, order)
    refuse_own_format(source)
    with reading(source):
        large = source.is_file() and source.stat().st_size > MAX_QUESTION_MB * 10**6
    if source.suffix.lower() in _LOG_SUFFIXES or large:
        return None
    text = read_text(source, MAX_QUESTION_MB)
    try:
        if not is_question(text):
            return None
        scenario = read_question(text, threshold, order)
    except InputError as error:
        raise InputError(t"{source}: {error}") from None
    return replace(scenario, source=replace(scenario.source, name=source.name))


def _check_all_used(columns: Mapping[str, str], scenario: Scenario) -> None:
    """A header that the user named and no file has is a mistake, not something to pass over."""

    def letters(text: str) -> str:
        return re.sub(r"[(\[][^(\[]*[)\]]$|[\W_]", "", text.casefold())

    used = [letters(header) for header in scenario.source.columns.values()]
    for key, header in columns.items():
        if not any(letters(header) in text for text in used):
            raise InputError(
                f'No file has a column "{header}" with values, to read as {field_named(key)[0]}.'
            )
