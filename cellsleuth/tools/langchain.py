"""The actions as LangChain tools, for other agents."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from cellsleuth.errors import InputError
from cellsleuth.tools.actions import ACTIONS, Action, call
from cellsleuth.tools.box import Toolbox


def as_tools(box: Toolbox) -> list[BaseTool]:
    return [_as_tool(box, action) for action in ACTIONS.values()]


def _as_tool(box: Toolbox, action: Action) -> BaseTool:
    def run(**arguments: Any) -> tuple[str, dict[str, Any]]:
        try:
            answer = call(box, action.name, arguments)
        except InputError as error:
            raise ToolException(str(error)) from error
        return answer.text, answer.data

    return StructuredTool(
        name=action.name,
        description=action.description,
        args_schema=action.arguments.model_json_schema(),
        func=run,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
