"""A tool's own arguments as a pydantic model and as JSON Schema, derived from its signature."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from inspect import signature
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from cellsleuth.causes.declare import Tool

_CONTEXT = "scenario", "drop", "limits"


def signature_model(function: Callable[..., object], given: Sequence[str]) -> type[BaseModel]:
    """Of the parameters that a caller fills in, and not those that are `given` to the function."""
    fields: dict[str, Any] = {
        name: (
            parameter.annotation,
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for name, parameter in signature(function).parameters.items()
        if name not in given
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    return create_model(function.__name__, __config__=config, **fields)


@lru_cache(maxsize=256)
def arguments_model(tool: Tool) -> type[BaseModel]:
    return signature_model(tool.function, _CONTEXT)


@lru_cache(maxsize=256)
def function_schema(tool: Tool) -> dict[str, Any]:
    """The tool as the OpenAI chat API describes one."""
    parameters = arguments_model(tool).model_json_schema()
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}
