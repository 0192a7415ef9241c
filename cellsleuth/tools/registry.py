"""Every tool: its name, its arguments and how it is called. Each interface derives from this.

A general tool is a function in `_GENERAL`. Its docstring is its description, and its parameters
after the `Analysis` are its arguments. Each cause of the catalogue brings its check as a tool.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from inspect import signature
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.causes.cause import Cause
from cellsleuth.errors import InputError, first_problem
from cellsleuth.tools import audits, kpis, lookups, verdicts
from cellsleuth.tools.analysis import Analysis, Answer, DropNumber

_GENERAL: tuple[Callable[..., Answer], ...] = (
    verdicts.diagnose,
    verdicts.show_drop,
    verdicts.suggest_fix,
    verdicts.what_if,
    lookups.value_at,
    lookups.cell_info,
    lookups.list_neighbors,
    lookups.link_factors,
    lookups.account_loss,
    kpis.kpis,
    audits.audit,
)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[..., Answer]
    cause: Cause | None = None
    """The cause that it checks."""

    @cached_property
    def arguments(self) -> type[BaseModel]:
        if self.cause is None:
            return _arguments_of(self.name, self.function, supplied=1)
        own = check_arguments(self.cause)
        return create_model(self.name, __base__=own, drop=(DropNumber, None))

    def schema(self) -> dict[str, Any]:
        return _openai_schema(self.name, self.description, self.arguments.model_json_schema())


def _general(function: Callable[..., Answer]) -> Tool:
    return Tool(function.__name__, " ".join((function.__doc__ or "").split()), function)


def _checking(cause: Cause) -> Tool:
    description = f"Checks for {cause.title}. {cause.description}"
    return Tool(cause.tool, description, partial(verdicts.measure, cause), cause)


TOOLS = {tool.name: tool for tool in (*map(_general, _GENERAL), *map(_checking, CAUSES))}


def call(analysis: Analysis, name: str, arguments: Mapping[str, Any]) -> Answer:
    """A call that is wrong raises an InputError that says how to mend it."""
    tool = tool_named(name)
    checked = checked_arguments(name, tool.arguments, arguments)
    return tool.function(analysis, **checked.model_dump(exclude_none=True))


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise InputError(f"There is no tool {name[:50]}. The tools are {', '.join(TOOLS)}.")
    return TOOLS[name]


def checked_arguments[Arguments: BaseModel](
    name: str, model: type[Arguments], given: Mapping[str, Any]
) -> Arguments:
    # pydantic takes "4" for 4, which helps a model, but would also take false for PCI 0.
    given = {key: str(value) if isinstance(value, bool) else value for key, value in given.items()}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        names = ", ".join(model.model_fields)
        raise InputError(f"{first_problem(error)[:300]}. {name} takes {names}.") from None


@cache
def check_arguments(cause: Cause) -> type[BaseModel]:
    """Those of a cause's tool in the diagnose graph, where the drop is settled."""
    return _arguments_of(cause.tool, cause.check, supplied=3)


def check_schema(cause: Cause, description: str) -> dict[str, Any]:
    return _openai_schema(cause.tool, description, _json_schema(check_arguments(cause)))


def _arguments_of(name: str, function: Callable[..., object], supplied: int) -> type[BaseModel]:
    """A caller gives the parameters after the first few, which the program supplies."""
    parameters = list(signature(function).parameters.values())[supplied:]
    fields: dict[str, Any] = {
        p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
    }
    return create_model(name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)


@cache
def _json_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    return arguments.model_json_schema()


def _openai_schema(name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}
