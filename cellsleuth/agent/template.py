"""Renders a conversation with a Hugging Face chat template, as transformers does."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from langchain_core.messages import AIMessage, BaseMessage

from cellsleuth.errors import ModelError

TOOL_TEMPLATE = files(__package__).joinpath("template.jinja").read_text(encoding="utf-8")

_ROLES = {"human": "user", "ai": "assistant"}


def as_chat(message: BaseMessage) -> dict[str, Any]:
    """A message in the form that chat templates and training files take."""
    turn: dict[str, Any] = {"role": _ROLES.get(message.type, message.type), "content": message.text}
    if isinstance(message, AIMessage) and message.tool_calls:
        turn["tool_calls"] = [
            {"type": "function", "function": {"name": call["name"], "arguments": call["args"]}}
            for call in message.tool_calls
        ]
    return turn


def render(
    template: str,
    turns: Sequence[Mapping[str, Any]],
    tools: Sequence[Mapping[str, Any]] | None,
    **variables: object,
) -> str:
    try:
        return _compiled(template).render(messages=turns, tools=tools, **variables)
    except TemplateError as error:
        raise ModelError(f"The model's chat template failed: {error}") from error


@cache
def _compiled(template: str) -> Template:
    def refuse(message: str) -> None:
        raise TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # Jinja's own filter escapes for HTML and sorts keys.
    environment.filters["tojson"] = lambda value, **style: json.dumps(
        value, **{"ensure_ascii": False} | style
    )
    environment.globals["raise_exception"] = refuse
    environment.globals["strftime_now"] = lambda style: datetime.now().strftime(style)
    return environment.from_string(template)
