"""The plain graph: the raw question goes to the model, with no tools and no verifier."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langsmith import tracing_context

from cellsleuth.agent.boxes import last_box
from cellsleuth.agent.models import Model
from cellsleuth.agent.replies import is_cut_off, spoken
from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.diagnosis.chain import Chain
from cellsleuth.diagnosis.options import choice_named
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.errors import InputError


@dataclass
class PlainState:
    chain: Chain
    model: Model
    reply: AIMessage | None = None
    verdict: Verdict | None = None


@cache
def graph() -> Pregel[PlainState, None, PlainState, PlainState]:
    return StateGraph(PlainState).add_sequence([ask, read_box]).set_entry_point("ask").compile()


def run_plain(chain: Chain, model: Model) -> Verdict:
    if not chain.scenario.options:
        raise InputError("Plain mode needs a question with labelled options, such as C1: ...")
    with tracing_context(enabled=False):
        verdict: Verdict = graph().invoke(PlainState(chain, model))["verdict"]
    return verdict


def ask(state: PlainState) -> dict[str, Any]:
    return {"reply": state.model.chat.invoke([HumanMessage(state.chain.scenario.question)])}


def read_box(state: PlainState) -> dict[str, Any]:
    assert state.reply
    text = spoken(state.reply)
    choice = choice_named(last_box(text) or "", state.chain.choices)
    cause = choice.causes[0] if choice and len(choice.causes) == 1 else UNDETERMINED
    label = choice.label if choice else None
    note = "No tool checked this answer." if choice else "The model boxed none of the options."
    cut_off = ["The model's reply was cut off at its limit of tokens."] * is_cut_off(state.reply)
    verdict = Verdict(
        state.chain.drop,
        cause,
        label,
        "model",
        checks=(),
        explanation=text,
        first_cause=cause if choice else None,
        first_label=label,
        notes=(note, *cut_off),
        messages=(HumanMessage(state.chain.scenario.question), state.reply),
    )
    return {"verdict": verdict}
