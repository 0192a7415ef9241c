"""A row of the results: one mode and one model, with every setting that changes its answers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel

from cellsleuth.errors import InputError
from cellsleuth.graphs.modes import Mode

if TYPE_CHECKING:
    from cellsleuth.agent.checkpoint import Checkpoint

_MODEL_FILES = "config.json", "tokenizer.json", "adapter_config.json", "adapter_model.safetensors"


@dataclass(frozen=True)
class Pair:
    """What the user asked for. The model and the name have defaults."""

    mode: Mode
    model: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class RowOptions:
    """What one command applies to all of its rows."""

    base_url: str | None = None
    temperature: float = 0
    max_tokens: int | None = None
    randomize: bool = False
    seed: int = 0


class Row(BaseModel, frozen=True):
    name: str
    mode: Mode
    model: str | None = None
    server: str | None = None
    weights_sha256: str | None = None
    temperature: float = 0
    max_tokens: int | None = None
    randomize: bool = False
    seed: int = 0
    release: str | None = None
    """That which began the row. None for the first release, and until a folder holds the row."""
    profile: str | None = None


def plan_rows(pairs: Sequence[Pair], settings: RowOptions) -> list[Row]:
    rows: dict[str, Row] = {}
    for pair in pairs:
        row = _row(pair, settings)
        if rows.setdefault(row.name, row) != row:
            raise InputError(f'Two rows are named "{row.name}". Give each its own name.')
    return list(rows.values())


def _row(pair: Pair, settings: RowOptions) -> Row:
    suffix = "+randomized" if settings.randomize else ""
    if pair.mode == "rules":
        return Row(
            name=pair.name or f"rules{suffix}",
            mode="rules",
            randomize=settings.randomize,
            seed=settings.seed if settings.randomize else 0,
        )
    server = weights = None
    if settings.base_url is None:
        from cellsleuth.agent.models import default_name, named_checkpoint

        model = pair.model or default_name(tools=pair.mode == "agent")
        weights = fingerprint(named_checkpoint(model))
    else:
        from cellsleuth.agent.remote import server_chat, without_secrets

        model = server_chat(settings.base_url, pair.model).model_name
        server = without_secrets(settings.base_url)
    return Row(
        name=pair.name or f"{pair.mode}:{model}{suffix}",
        mode=pair.mode,
        model=model,
        server=server,
        weights_sha256=weights,
        temperature=settings.temperature,
        max_tokens=settings.max_tokens,
        randomize=settings.randomize,
        seed=settings.seed if settings.randomize or settings.temperature else 0,
    )


def fingerprint(checkpoint: Checkpoint) -> str:
    """Of the files' content, so that it is the same on every machine."""
    whole = hashlib.sha256(checkpoint.chat_template.encode())
    whole.update(repr(sorted(checkpoint.trained_causes or ())).encode())
    for path in (*checkpoint.weight_files, *map(checkpoint.file, _MODEL_FILES)):
        if path.exists():
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
