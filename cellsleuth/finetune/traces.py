"""Runs the diagnose graph on training cases, and keeps the conversations as JSON Lines."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from cellsleuth.agent.checkpoint import open_checkpoint
from cellsleuth.agent.embedded import EmbeddedChat, Generator
from cellsleuth.agent.models import Model
from cellsleuth.agent.prompts import tool_schemas
from cellsleuth.agent.template import as_chat
from cellsleuth.causes.chain import Chain
from cellsleuth.errors import InputError
from cellsleuth.files import read_text, write_text
from cellsleuth.finetune.cases import cases
from cellsleuth.finetune.teacher import Teacher, objected_at
from cellsleuth.graphs.diagnose import run_agent


class Trace(BaseModel):
    version: Literal[1] = 1
    kind: Literal["taught", "reflected"]
    cause: str
    messages: list[dict[str, Any]]
    """Chat format. An assistant turn with "weight": 0 is context only, and carries no loss."""
    tools: list[dict[str, Any]]


def taught_traces(count: int, seed: int) -> Iterator[Trace]:
    for chain in _progress(count, seed):
        yield from _traces(Teacher(chain=chain))


def reflected_traces(count: int, seed: int, student: Path, temperature: float) -> Iterator[Trace]:
    """Tries the student on fresh cases. Each mistake gives two traces: the mistake with the
    verifier's objection and its repair, and the same case done right the first time."""
    generator = Generator(open_checkpoint(student))
    chat = EmbeddedChat(generator=generator, max_tokens=200, temperature=temperature, seed=seed)
    for chain in _progress(count, seed):
        for reflected in _traces(Teacher(chain=chain, student=chat)):
            yield reflected
            yield from _traces(Teacher(chain=chain))


def write_traces(traces: list[Trace], path: Path) -> None:
    write_text(path, "".join(trace.model_dump_json() + "\n" for trace in traces))


def read_traces(path: Path) -> list[Trace]:
    traces = []
    for number, line in enumerate(read_text(path, limit_mb=1000).split("\n"), start=1):
        try:
            traces += [Trace.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise InputError(f"{path}, line {number}: {where} {problem['msg']}.") from None
    return traces


def _progress(count: int, seed: int) -> "tqdm[Chain]":
    return tqdm(islice(cases(seed), count), total=count, unit="case", disable=None)


def _traces(teacher: Teacher) -> Iterator[Trace]:
    """One trace, or none if a student needed no repair or was beyond it."""
    verdict = run_agent(teacher.chain, Model(teacher), lambda _: None)
    objection = objected_at(verdict.messages)
    if verdict.decided_by == "rules" or (teacher.student and objection is None):
        return
    turns = [as_chat(message) for message in verdict.messages]
    for turn in turns[: objection or 0]:
        if turn["role"] == "assistant":
            turn["weight"] = 0
    yield Trace(
        kind="reflected" if teacher.student else "taught",
        cause=verdict.cause,
        messages=turns,
        tools=tool_schemas(teacher.chain.candidates()),
    )
