"""An HTTP route for each tool of the registry."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import create_model

from cellsleuth.server.routes.dependencies import CurrentScenario, CurrentService
from cellsleuth.tools.analysis import Answer
from cellsleuth.tools.registry import TOOLS, Tool

router = APIRouter()


def _endpoint(tool: Tool) -> Callable[..., Awaitable[Answer]]:
    async def run(
        service: CurrentService, stored: CurrentScenario, arguments: Any = None
    ) -> Answer:
        given = arguments.model_dump(exclude_unset=True) if arguments else {}
        return await service.call(stored.analysis, tool.name, given)

    # The arguments accept "4" as a number, for slash commands. JSON must give the right type.
    strict = create_model(tool.name, __base__=tool.arguments, __cls_kwargs__={"strict": True})
    run.__annotations__["arguments"] = Annotated[strict | None, Body()]
    return run


for _tool in TOOLS.values():
    router.add_api_route(
        f"/scenarios/{{scenario_id}}/tools/{_tool.name}",
        _endpoint(_tool),
        methods=["POST"],
        name=_tool.name,
        description=_tool.description,
        tags=["tools"],
    )
