"""The registry as LangChain tools, for other agents."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from cellsleuth.errors import InputError
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import TOOLS, Tool, call


def as_tools(analysis: Analysis) -> list[BaseTool]:
    return [_as_tool(analysis, tool) for tool in TOOLS.values()]


def _as_tool(analysis: Analysis, tool: Tool) -> BaseTool:
    def run(**arguments: Any) -> tuple[str, dict[str, Any]]:
        try:
            answer = call(analysis, tool.name, arguments)
        except InputError as error:
            raise ToolException(str(error)) from error
        return answer.text, answer.data

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.arguments.model_json_schema(),
        func=run,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
