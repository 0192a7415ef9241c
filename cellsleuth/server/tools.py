"""An HTTP route for each action of the toolbox."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import create_model

from cellsleuth.server.dependencies import Served, StoredScenario
from cellsleuth.tools.actions import ACTIONS, Action
from cellsleuth.tools.box import Answer

router = APIRouter()


def _endpoint(action: Action) -> Callable[..., Awaitable[Answer]]:
    async def run(service: Served, stored: StoredScenario, arguments: Any = None) -> Answer:
        given = arguments.model_dump(exclude_unset=True) if arguments else {}
        return await service.call(stored.box, action.name, given)

    # A slash command's values are text, so the action itself would take "4", and false, as numbers.
    strict = create_model(action.name, __base__=action.arguments, __cls_kwargs__={"strict": True})
    run.__annotations__["arguments"] = Annotated[strict | None, Body()]
    return run


for _action in ACTIONS.values():
    router.add_api_route(
        f"/scenarios/{{scenario_id}}/tools/{_action.name}",
        _endpoint(_action),
        methods=["POST"],
        name=_action.name,
        description=_action.description,
        tags=["tools"],
    )
