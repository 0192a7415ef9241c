"""The list of actions, with the arguments that each takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from cellsleuth.causes.catalogue import CAUSES, Cause
from cellsleuth.errors import InputError, first_problem
from cellsleuth.tools import lookups, verdicts
from cellsleuth.tools.box import Answer, DropNumber, Toolbox
from cellsleuth.tools.schema import arguments_model, signature_model


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    arguments: type[BaseModel]
    function: Callable[..., Answer]


def _declared(function: Callable[..., Answer]) -> Action:
    description = " ".join((function.__doc__ or "").split())
    return Action(function.__name__, description, signature_model(function, ("box",)), function)


def _measuring(cause: Cause) -> Action:
    tool = cause.tool
    arguments = create_model(tool.name, __base__=arguments_model(tool), drop=(DropNumber, None))
    description = f"Checks for {cause.title}. {tool.description}"
    return Action(tool.name, description, arguments, partial(verdicts.measure, cause))


_GENERAL: tuple[Callable[..., Answer], ...] = (
    verdicts.diagnose,
    verdicts.show_drop,
    verdicts.suggest_fix,
    verdicts.what_if,
    lookups.value_at,
    lookups.cell_info,
    lookups.list_neighbors,
    lookups.link_factors,
)
ACTIONS = {a.name: a for a in (*map(_declared, _GENERAL), *map(_measuring, CAUSES))}


def call(box: Toolbox, name: str, arguments: Mapping[str, Any]) -> Answer:
    """A call that is wrong raises an InputError that says how to mend it."""
    action = action_named(name)
    checked = checked_arguments(name, action.arguments, arguments)
    return action.function(box, **checked.model_dump(exclude_none=True))


def action_named(name: str) -> Action:
    if name not in ACTIONS:
        raise InputError(f"There is no tool {name[:50]}. The tools are {', '.join(ACTIONS)}.")
    return ACTIONS[name]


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
