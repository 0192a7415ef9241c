"""Another LangGraph agent, which uses cellsleuth's tools to write a ticket about a drive.

    python examples/other_agent.py
    python examples/other_agent.py --base-url http://127.0.0.1:8080/v1 --model NAME

With no server named, a fixed plan takes the chat model's place.
"""

import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import tracing_context
from pydantic import SecretStr

import cellsleuth

HERE = Path(__file__).parent
TASK = "Write a ticket for the drop that lost most time: its cause, the evidence and the fix."


def run_agent(planner: Runnable[Any, Any], tools: list[BaseTool]) -> str:
    def plan(state: MessagesState) -> MessagesState:
        return {"messages": [planner.invoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_node(plan).add_node(ToolNode(tools))
    graph.add_edge(START, "plan").add_edge("tools", "plan")
    graph.add_conditional_edges("plan", tools_condition)
    with tracing_context(enabled=False):
        final = graph.compile().invoke({"messages": [HumanMessage(TASK)]}, {"recursion_limit": 20})
    return str(final["messages"][-1].text)


def fixed_plan(messages: list[AnyMessage]) -> AIMessage:
    """A tool's message has words for a model as its content, and values as its artifact."""
    results = [message for message in messages if isinstance(message, ToolMessage)]
    if not results:
        return AIMessage("", tool_calls=[ToolCall(name="diagnose", args={}, id="diagnose")])
    if len(results) == 1:
        worst = max(results[0].artifact["drops"], key=lambda drop: drop["seconds"])
        names = "show_drop", "cell_info"
        calls = [ToolCall(name=name, args={"drop": worst["drop"]}, id=name) for name in names]
        return AIMessage("", tool_calls=calls)
    return AIMessage("\n".join(["Ticket", *(result.text for result in results[1:])]))


def main() -> None:
    parser = ArgumentParser(description="Writes a ticket about the example drive.")
    parser.add_argument("--base-url", help="an OpenAI-compatible server whose model calls tools")
    parser.add_argument("--model", default="default", help="its name on that server")
    arguments = parser.parse_args()

    scenario = cellsleuth.load(
        HERE / "drive.csv", cells=HERE / "drive-cells.csv", config=HERE / "drive-config.csv"
    )
    tools = cellsleuth.langchain_tools(scenario)
    planner: Runnable[Any, Any] = RunnableLambda(fixed_plan)
    if arguments.base_url:
        from langchain_openai import ChatOpenAI

        key = SecretStr(os.environ.get("CELLSLEUTH_API_KEY", "none"))
        chat = ChatOpenAI(base_url=arguments.base_url, model=arguments.model, api_key=key)
        planner = chat.bind_tools(tools)
    print(run_agent(planner, tools))


if __name__ == "__main__":
    main()
