"""Chooses the chat model from the user's options. Only a base URL leads off this machine."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

from langchain_core.language_models import BaseChatModel

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, Checkpoint, open_checkpoint
from cellsleuth.errors import ModelError

SHIPPED, BASE = "shipped", "base"

_opening = Lock()


class ServerFailedError(ModelError):
    """A server that was rightly named has failed, and retries did not help."""


@dataclass(frozen=True)
class Model:
    chat: BaseChatModel
    causes: frozenset[str] | None = None
    """The causes that it was trained on, or None if it may be asked about any."""
    chats: bool = True
    """False for a tuned model that had no chat traces."""


def open_model(name: str | None = None, base_url: str | None = None, tools: bool = True) -> Model:
    """`name` is a folder, "shipped", "base", or a model on the server."""
    # Calls that start together would otherwise each load the model.
    with _opening:
        if base_url is None:
            return _embedded(default_name(tools) if name is None else name)
        return _served(base_url, name)


@lru_cache(maxsize=2)
def _embedded(name: str) -> Model:
    return embedded_model(named_checkpoint(name))


@lru_cache(maxsize=2)
def _served(base_url: str, name: str | None) -> Model:
    from cellsleuth.agent.remote import server_chat

    return Model(server_chat(base_url, name))


def sampling(model: Model, temperature: float, seed: int, max_tokens: int | None) -> Model:
    settings: dict[str, object] = {"temperature": temperature, "seed": seed} if temperature else {}
    if max_tokens:
        settings["max_tokens"] = max_tokens
    return replace(model, chat=model.chat.model_copy(update=settings))


def default_name(tools: bool) -> str:
    """The shipped adapter only calls tools, so without them its base answers."""
    return SHIPPED if tools else BASE


def named_checkpoint(name: str) -> Checkpoint:
    checkpoint = open_checkpoint(SHIPPED_ADAPTER if name in (SHIPPED, BASE) else Path(name))
    return Checkpoint(checkpoint.base) if name == BASE else checkpoint


def embedded_model(checkpoint: Checkpoint) -> Model:
    from cellsleuth.agent.engine.embedded import EmbeddedChat, Generator

    chat = EmbeddedChat(generator=Generator(checkpoint))
    return Model(chat, checkpoint.trained_causes, checkpoint.can_chat)
