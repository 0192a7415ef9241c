"""A tool's own arguments as a pydantic model and as JSON Schema, derived from its signature."""

from functools import lru_cache
from inspect import signature
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from cellsleuth.tools.declare import Tool

_CONTEXT = "scenario", "drop", "limits"


@lru_cache(maxsize=256)
def arguments_model(tool: Tool) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (parameter.annotation, parameter.default)
        for name, parameter in signature(tool.function).parameters.items()
        if name not in _CONTEXT
    }
    return create_model(tool.name, __config__=ConfigDict(extra="forbid"), **fields)


@lru_cache(maxsize=256)
def function_schema(tool: Tool) -> dict[str, Any]:
    """The tool as the OpenAI chat API describes one."""
    parameters = arguments_model(tool).model_json_schema()
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}
