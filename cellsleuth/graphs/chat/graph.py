"""The chat graph, for one turn.

start -+-> command ----+-> tools -> answer
       +-> route ------+                            the tuned model only chooses the call
       +-> converse -+-> tools -> converse ...      any other model also writes the reply
                     +-> verify -+-> answer
                                 +-> converse       (once)
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)
from langgraph.channels import UntrackedValue
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from cellsleuth.agent.models import Model
from cellsleuth.agent.prompts import CUT_OFF, INVENTED, MALFORMED
from cellsleuth.agent.replies import for_history, is_cut_off, with_tool_calls
from cellsleuth.errors import InputError
from cellsleuth.graphs.chat import prompts
from cellsleuth.graphs.chat.calls import run_call
from cellsleuth.graphs.chat.claims.evidence import unsupported_claims
from cellsleuth.graphs.chat.commands import command_list, parse_command
from cellsleuth.graphs.chat.memory import Memory, Turn
from cellsleuth.graphs.chat.routing import choose_calls, is_tuned
from cellsleuth.graphs.verify import invented_figures
from cellsleuth.tools.analysis import Analysis

MAX_MODEL_TURNS = 6
MAX_CALLS_PER_TURN = 24


@dataclass(frozen=True)
class Context:
    analysis: Analysis
    model: Model | None
    on_call: Callable[[ToolCall], None]


class ChatState(TypedDict, total=False):
    memory: dict[str, Any]
    """A `Memory`, and the only part that is stored."""
    question: Annotated[str, UntrackedValue]
    calls: Annotated[list[ToolCall], UntrackedValue]
    """Those that wait to run."""
    records: Annotated[list[dict[str, Any]], UntrackedValue]
    messages: Annotated[list[BaseMessage], UntrackedValue]
    """Empty unless a model converses."""
    fault: Annotated[str, UntrackedValue]
    """Why the model's last turn is no reply, whatever its words."""
    reply: Annotated[str, UntrackedValue]
    objections: Annotated[int, UntrackedValue]


def builder() -> StateGraph[ChatState, Context, ChatState, ChatState]:
    graph = StateGraph(ChatState, context_schema=Context)
    for node in (command, route, converse, tools, verify, answer):
        graph.add_node(node)
    graph.add_conditional_edges(START, first_step)
    for name in ("command", "route", "converse"):
        graph.add_conditional_edges(name, after_choice)
    for name in ("tools", "verify"):
        graph.add_conditional_edges(name, within_limit)
    return graph


def opening(question: str, memory: Memory) -> ChatState:
    blank = ChatState(calls=[], records=[], messages=[], reply="", objections=0)
    return blank | {"question": question, "memory": memory.model_dump()}


def first_step(
    state: ChatState, runtime: Runtime[Context]
) -> Literal["command", "route", "converse"]:
    model = runtime.context.model
    if model is None or not model.chats or state["question"].startswith("/"):
        return "command"
    return "route" if is_tuned(model) else "converse"


def after_choice(state: ChatState) -> Literal["tools", "verify", "answer"]:
    return "tools" if state["calls"] else "verify" if state["messages"] else "answer"


def within_limit(state: ChatState) -> Literal["converse", "answer"]:
    turns = sum(message.type == "ai" for message in state["messages"])
    going_on = 0 < turns < MAX_MODEL_TURNS and not state["reply"] and state["objections"] < 2
    return "converse" if going_on else "answer"


def command(state: ChatState) -> ChatState:
    question = state["question"]
    if question.lower() == "/help":
        return {"reply": f"{prompts.HELP}\n\n{command_list()}"}
    if not question.startswith("/"):
        return {"reply": prompts.NO_MODEL}
    try:
        return {"calls": [parse_command(question)]}
    except InputError as error:
        return {"reply": str(error)}


def route(state: ChatState, runtime: Runtime[Context]) -> ChatState:
    model, memory = runtime.context.model, Memory(**state["memory"])
    scenario = runtime.context.analysis.scenario
    assert model
    try:
        return {"calls": choose_calls(model, state["question"], memory, scenario)}
    except InputError as error:
        return {"reply": str(error)}


def converse(state: ChatState, runtime: Runtime[Context]) -> ChatState:
    context, memory = runtime.context, Memory(**state["memory"])
    assert context.model
    focus = prompts.FOCUS.format(drop=memory.drop) if memory.drop else ""
    earlier: list[BaseMessage] = [
        SystemMessage(
            prompts.SYSTEM.format(drops=len(context.analysis.findings.drops), focus=focus)
        ),
        *(m for turn in memory.turns for m in (HumanMessage(turn.question), AIMessage(turn.reply))),
        HumanMessage(state["question"]),
    ]
    chat = context.model.chat.bind_tools(prompts.schemas())
    reply = with_tool_calls(chat.invoke([*earlier, *state["messages"]]))
    said = for_history(reply, MAX_CALLS_PER_TURN)
    messages = [*state["messages"], said]
    fault = CUT_OFF if is_cut_off(reply) else MALFORMED if reply.invalid_tool_calls else ""
    return {"calls": said.tool_calls, "messages": messages, "fault": fault}


def tools(state: ChatState, runtime: Runtime[Context]) -> ChatState:
    memory, records = Memory(**state["memory"]), list(state["records"])
    messages = list(state["messages"])
    for call in state["calls"]:
        runtime.context.on_call(call)
        record, memory = run_call(runtime.context.analysis, call, memory)
        records.append(record)
        messages += [ToolMessage(record["text"], tool_call_id=call["id"])] if messages else []
    return {"memory": memory.model_dump(), "records": records, "messages": messages, "calls": []}


def verify(state: ChatState, runtime: Runtime[Context]) -> ChatState:
    objection = state["fault"] or _objection(state, runtime.context.analysis)
    if not objection:
        return {"reply": state["messages"][-1].text}
    messages = [*state["messages"], HumanMessage(objection)]
    return {"messages": messages, "objections": state["objections"] + 1}


def _objection(state: ChatState, analysis: Analysis) -> str | None:
    text, turns = state["messages"][-1].text, Memory(**state["memory"]).turns
    if not text:
        return MALFORMED
    # An error may repeat the model's own arguments, so it is no evidence.
    earlier = [record for turn in turns for record in turn.tool_calls if "error" not in record]
    now = [record for record in state["records"] if "error" not in record]
    if invented := invented_figures(text, "\n".join(record["text"] for record in earlier + now)):
        return INVENTED.format(figures=", ".join(invented))
    if claims := unsupported_claims(text, analysis.findings, earlier, now):
        return prompts.UNSUPPORTED.format(claim=claims[0].clause.unmarked[:200])
    return None


def answer(state: ChatState) -> ChatState:
    """Unless a model's own words passed the check, the reply is the tools' words."""
    results = "\n".join(dict.fromkeys(record["text"] for record in state["records"]))
    reply = state["reply"] or results or prompts.HELP
    turn = Turn(question=state["question"], reply=reply, tool_calls=state["records"])
    return {"memory": Memory(**state["memory"]).after(turn).model_dump()}
