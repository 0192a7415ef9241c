"""The MCP server: `load_scenario`, and each tool of the registry with a `scenario_id`."""

from contextlib import ExitStack
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from pydantic import BaseModel, Field, create_model

from cellsleuth.errors import CellsleuthError, InputError
from cellsleuth.server.capacity import worded
from cellsleuth.server.inputs.loading import ROLES, ReadOptions
from cellsleuth.server.inputs.root import Root
from cellsleuth.server.service import Loaded, Service
from cellsleuth.tools.analysis import Answer
from cellsleuth.tools.registry import TOOLS, checked_arguments, tool_named

LOAD = "load_scenario"
_LOAD_DESCRIPTION = (
    "Reads a drive test, and returns the scenario_id that every other tool takes. Give either "
    "text, or file. Files are named by their paths under the folder that the user opened."
)
_INSTRUCTIONS = (
    f"Finds why throughput dropped in a 5G drive test. Call {LOAD}, then diagnose. The other "
    "tools show one drop, look values up, run one check, or try a change. Quote their figures, "
    "and do not compute your own."
)


class LoadArguments(ReadOptions):
    file: str | None = Field(None, description=ROLES["file"])
    cells: str | None = Field(None, description=ROLES["cells"])
    config: str | None = Field(None, description=ROLES["config"])
    signaling: str | None = Field(None, description=ROLES["signaling"])


def create_mcp(service: Service, root: Root) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_tools())

    async def call_tool(
        context: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = asked.arguments or {}
        try:
            if asked.name == LOAD:
                loaded = await service.measuring.run(lambda: _load(service, root, arguments))
                return _result(loaded.model_dump_json(), loaded)
            answer = await _call(service, context, asked.name, arguments)
            return _result(answer.text, answer)
        except CellsleuthError as error:
            return _result(worded(error), None)

    server = Server(
        "cellsleuth",
        version=version("cellsleuth"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The SDK's only default middleware reports each call to OpenTelemetry.
    server.middleware.clear()
    return server


def _load(service: Service, root: Root, arguments: dict[str, Any]) -> Loaded:
    load = checked_arguments(LOAD, LoadArguments, arguments)
    with ExitStack() as stack:
        names = {role: name for role in ROLES if (name := getattr(load, role))}
        return service.load(load, {r: stack.enter_context(root.open(n)) for r, n in names.items()})


async def _call(
    service: Service, context: ServerRequestContext[Any], name: str, arguments: dict[str, Any]
) -> Answer:
    tool, given = tool_named(name), dict(arguments)
    if not isinstance(scenario_id := given.pop("scenario_id", None), str):
        raise InputError(f"{name} needs scenario_id, the string that {LOAD} returns.")
    analysis = service.store.get(scenario_id).analysis
    checked_arguments(name, tool.arguments, given)

    async def report(drop: int, drop_count: int) -> None:
        await context.session.report_progress(drop - 1, drop_count)

    return await service.call(analysis, name, given, report)


def _result(text: str, values: BaseModel | None) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=values and values.model_dump(mode="json"),
        is_error=values is None,
    )


@cache
def _tools() -> list[types.Tool]:
    tools = [_tool(LOAD, _LOAD_DESCRIPTION, LoadArguments, Loaded)]
    for name, tool in TOOLS.items():
        scenario_id = str, Field(description=f"From {LOAD}.")
        arguments = create_model(name, __base__=tool.arguments, scenario_id=scenario_id)
        tools.append(_tool(name, tool.description, arguments, Answer))
    return tools


def _tool(name: str, purpose: str, takes: type[BaseModel], gives: type[BaseModel]) -> types.Tool:
    return types.Tool(
        name=name,
        description=purpose,
        input_schema=takes.model_json_schema(),
        output_schema=gives.model_json_schema(mode="serialization"),
        annotations=types.ToolAnnotations(
            read_only_hint=True, idempotent_hint=name != LOAD, open_world_hint=False
        ),
    )
