"""Chooses the chat model from the user's options. Only a base URL leads off this machine."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, Checkpoint, open_checkpoint


@dataclass(frozen=True)
class Model:
    chat: BaseChatModel
    causes: frozenset[str] | None = None
    """The causes that it was trained on, or None if it may be asked about any."""


@lru_cache(maxsize=2)
def open_model(name: str | None = None, base_url: str | None = None, tools: bool = True) -> Model:
    """`name` is a folder, or a model on the server.

    The default is the shipped adapter or, without tools, its base: the adapter only calls tools.
    """
    if base_url is not None:
        from cellsleuth.agent.remote import server_chat

        return Model(server_chat(base_url, name))
    from cellsleuth.agent.embedded import EmbeddedChat, Generator

    checkpoint = open_checkpoint(SHIPPED_ADAPTER if name is None else Path(name))
    if name is None and not tools:
        checkpoint = Checkpoint(checkpoint.base)
    return Model(EmbeddedChat(generator=Generator(checkpoint)), checkpoint.trained_causes)
