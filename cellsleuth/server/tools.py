"""An HTTP route for each action of the toolbox."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body

from cellsleuth.server.dependencies import Served, StoredScenario
from cellsleuth.toolbox.actions import ACTIONS, Action
from cellsleuth.toolbox.box import Answer

router = APIRouter()


def _endpoint(action: Action) -> Callable[..., Awaitable[Answer]]:
    async def run(service: Served, stored: StoredScenario, arguments: Any = None) -> Answer:
        given = arguments.model_dump(exclude_unset=True) if arguments else {}
        return await service.call(stored.box, action.name, given)

    run.__annotations__["arguments"] = Annotated[action.arguments | None, Body()]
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
