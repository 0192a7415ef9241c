"""Reads a scenario from what a client sends. No name or text of a client's is used as a path."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pydantic import BaseModel, ConfigDict, Field

from cellsleuth.drive.scenario import Direction, Scenario
from cellsleuth.errors import InputError
from cellsleuth.readers.inputs import read_scenario
from cellsleuth.readers.question import MAX_QUESTION_MB, is_question
from cellsleuth.readers.tables.times import DateOrder
from cellsleuth.server.capacity import MB, TooLargeError, no_room, worded

ROLES = {
    "file": "A drive log (CSV, xlsx or Parquet) or a question, in place of text.",
    "cells": "The cell table.",
    "config": "The cells' handover and PDCCH settings.",
    "signaling": "A table of signalling events.",
}


class ReadOptions(BaseModel):
    """The fields that go with a client's files."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    text: str | None = Field(None, description="A whole question with its tables, or a CSV log.")
    threshold_mbps: float | None = Field(
        None, gt=0, description="The target. Default: the question's, or half the good level."
    )
    columns: list[str] = Field(
        [], max_length=100, description="Unknown headers, each as in throughput=App rate DL [kbps]"
    )
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/2026.")
    direction: Direction | None = Field(None, description="Default: the one that carries more.")


@dataclass(frozen=True)
class SentFile:
    name: str
    content: BinaryIO


def read_sent(
    reading: ReadOptions, files: Mapping[str, SentFile], target_mbps: float | None
) -> Scenario:
    """`files` are by their role. `target_mbps` is the profile's."""
    text = (reading.text or "").encode(errors="replace").decode()
    if bool(text.strip()) == ("file" in files):
        raise InputError("Give either text, with a whole question or log, or file. Not both.")
    if len(text) > MAX_QUESTION_MB * MB:
        raise TooLargeError(f"The text is over the limit of {MAX_QUESTION_MB} MB. Send a file.")
    if "file" not in files and not is_question(text):
        files = {**files, "file": SentFile("text", BytesIO(text.encode()))}
    try:
        return _read_copies(reading, text, files, reading.threshold_mbps or target_mbps)
    except OSError as error:
        raise no_room(error) from error


def _read_copies(
    reading: ReadOptions, text: str, files: Mapping[str, SentFile], target: float | None
) -> Scenario:
    with TemporaryDirectory(prefix="cellsleuth-") as folder:
        paths = {role: _copied(sent, Path(folder, role)) for role, sent in files.items()}
        names = {str(paths[role]): _shown(sent.name) for role, sent in files.items()}
        source = paths.pop("file", text)
        try:
            scenario = read_scenario(
                source, target, paths, _columns(reading), reading.date_order, reading.direction
            )
        except InputError as error:
            message = worded(error)
            for path, name in names.items():
                message = message.replace(path, name)
            raise InputError(message) from None
    return replace(scenario, source=replace(scenario.source, name=names.get(str(source), "")))


def _copied(sent: SentFile, stem: Path) -> Path:
    suffix = re.search(r"\.[A-Za-z]{1,10}\Z", sent.name)
    path = stem.with_suffix(suffix[0] if suffix else "")
    with path.open("wb") as copy:
        shutil.copyfileobj(sent.content, copy)
    return path


def _shown(name: str) -> str:
    return PureWindowsPath(name).name[:200].encode(errors="replace").decode()


def _columns(reading: ReadOptions) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in reading.columns if entry.strip()]
    if not all(header.strip(' "') for _, _, header in pairs):
        raise InputError("Write each of columns as FIELD=HEADER, as in rsrp=Level [dBm].")
    return {field.strip(): header.strip(' "') for field, _, header in pairs}
