"""Training conversations, as chat-format JSON Lines that say where each came from."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, field_validator

from cellsleuth.errors import InputError, first_problem
from cellsleuth.files import read_text

Kind = Literal["taught", "raw", "condensed", "reflected", "chat"]


class Provenance(BaseModel):
    source: str
    """"simulated", or the name of the user's dataset."""
    teacher: str = "chain"
    prompt: str | None = None
    """The LLM teacher's way of reasoning."""
    student: str | None = None
    attempts: int = 1
    reflection: str | None = None
    """The step that the LLM teacher said had failed."""
    votes: str | None = None
    """How often the second model agreed, as in "2/3"."""


class Trace(BaseModel):
    version: Literal[1] = 1
    case: str
    kind: Kind
    cause: str | None
    """None for a chat."""
    provenance: Provenance
    messages: list[dict[str, Any]]
    """Chat format. An assistant turn with "weight": 0 is context only, and carries no loss."""
    tools: list[dict[str, Any]] = []

    @field_validator("messages")
    @classmethod
    def _has_an_answer(cls, messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if not all(
            isinstance(turn.get(key), str) for turn in messages for key in ("role", "content")
        ):
            raise ValueError("each needs a role and a content as text")
        if not any(turn["role"] == "assistant" and turn.get("weight", 1) for turn in messages[1:]):
            raise ValueError("no assistant turn carries loss")
        return messages


def read_traces(path: Path) -> list[Trace]:
    traces = []
    for number, line in enumerate(read_text(path, limit_mb=1000).split("\n"), start=1):
        try:
            traces += [Trace.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {first_problem(error)}.") from None
    return traces
