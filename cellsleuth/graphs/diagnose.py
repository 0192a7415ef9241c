"""The diagnose graph, for one drop.

brief -> model -+-> tools -> model ...
                +-> verify -+-> explain -> end
                            +-> reflect -> model        (once)
"""

import operator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Annotated, Any, Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langgraph.graph import START, StateGraph
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime
from langsmith import tracing_context

from cellsleuth.agent import prompts
from cellsleuth.agent.models import Model
from cellsleuth.agent.replies import for_history, is_cut_off, with_tool_calls
from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.diagnosis.chain import Chain, Check
from cellsleuth.diagnosis.result import OnCheck, Verdict
from cellsleuth.diagnosis.rules import decide
from cellsleuth.diagnosis.trial import rests_on_twin, shown_cause
from cellsleuth.graphs.calls import run_call
from cellsleuth.graphs.verify import boxed_cause, objection

MAX_ANSWERS = 2
MAX_CALLS_PER_TURN = 32
# Beyond one turn for each candidate: the answers, and room to mend a call or two.
SPARE_TURNS = 4


@dataclass(frozen=True)
class DropContext:
    chain: Chain
    model: Model
    on_check: OnCheck

    @cached_property
    def candidates(self) -> tuple[Cause, ...]:
        """Empty where the rules must decide, as the cause is one that the model never learned."""
        if self.needs_twin:
            return ()
        candidates = self.chain.candidates()
        trained = tuple(cause for cause in candidates if self.may_ask(cause.name))
        if trained == candidates:
            return trained
        cause = self.chain.verdict([self.chain.check(candidate) for candidate in candidates])
        return trained if cause is None or cause in trained else ()

    @cached_property
    def needs_twin(self) -> bool:
        """A tuned model knows each check by its figure, and has seen none of the twin's."""
        cause = shown_cause(self.chain.finding) if self.model.causes is not None else None
        return cause is not None and rests_on_twin(self.chain.check(cause).result)

    @property
    def max_turns(self) -> int:
        return len(self.candidates) + SPARE_TURNS if self.candidates else 0

    def may_ask(self, cause: str) -> bool:
        return self.model.causes is None or cause in self.model.causes or cause == UNDETERMINED


@dataclass
class DiagnoseState:
    messages: Annotated[list[BaseMessage], operator.add] = field(default_factory=list)
    checks: Annotated[dict[str, Check], operator.or_] = field(default_factory=dict)
    answers: Annotated[list[str | None], operator.add] = field(default_factory=list)
    reply: AIMessage | None = None
    turns: int = 0
    objection: str | None = None
    verdict: Verdict | None = None


Update = dict[str, Any]


@cache
def graph() -> Pregel[DiagnoseState, DropContext, DiagnoseState, DiagnoseState]:
    builder = StateGraph(DiagnoseState, context_schema=DropContext)
    for node in (brief, model, tools, verify, reflect, explain):
        builder.add_node(node)
    builder.add_edge(START, "brief")
    builder.add_conditional_edges("model", after_model)
    builder.add_conditional_edges("verify", after_verify)
    for name in ("brief", "tools", "reflect"):
        builder.add_conditional_edges(name, within_limit)
    return builder.compile()


def run_agent(chain: Chain, model: Model, on_check: OnCheck) -> Verdict:
    context = DropContext(chain, model, on_check)
    # LangSmith's variables, set for some other program, must not send a drive test off the machine.
    with tracing_context(enabled=False):
        final = graph().invoke(
            DiagnoseState(), {"recursion_limit": 3 * context.max_turns + 5}, context=context
        )
    verdict: Verdict = final["verdict"]
    return verdict


def after_model(state: DiagnoseState) -> Literal["tools", "verify"]:
    calls = state.reply and (state.reply.tool_calls or state.reply.invalid_tool_calls)
    return "tools" if calls else "verify"


def after_verify(state: DiagnoseState) -> Literal["reflect", "explain"]:
    return "reflect" if state.objection and len(state.answers) < MAX_ANSWERS else "explain"


def within_limit(
    state: DiagnoseState, runtime: Runtime[DropContext]
) -> Literal["model", "explain"]:
    return "model" if state.turns < runtime.context.max_turns else "explain"


def brief(state: DiagnoseState, runtime: Runtime[DropContext]) -> Update:
    context = runtime.context
    text = prompts.briefing(
        context.chain.drop, context.chain.scenario.threshold_mbps, context.candidates
    )
    return {"messages": [SystemMessage(prompts.SYSTEM), HumanMessage(text)]}


def model(state: DiagnoseState, runtime: Runtime[DropContext]) -> Update:
    context = runtime.context
    chat = context.model.chat.bind_tools(prompts.tool_schemas(context.candidates))
    reply = with_tool_calls(chat.invoke(state.messages))
    kept = for_history(reply, MAX_CALLS_PER_TURN)
    return {"reply": reply, "messages": [kept], "turns": state.turns + 1}


def tools(state: DiagnoseState, runtime: Runtime[DropContext]) -> Update:
    context, checks = runtime.context, dict(state.checks)
    assert state.reply
    messages: list[BaseMessage] = []
    for call in state.reply.tool_calls[:MAX_CALLS_PER_TURN]:
        message, check = run_call(call, context.chain, context.candidates)
        messages.append(message)
        if check and check.cause.name not in checks:
            checks[check.cause.name] = check
            context.on_check(check)
    if state.reply.invalid_tool_calls:
        messages.append(HumanMessage(prompts.MALFORMED))
    return {"messages": messages, "checks": checks}


def verify(state: DiagnoseState, runtime: Runtime[DropContext]) -> Update:
    if state.reply and is_cut_off(state.reply):
        # A box in unfinished reasoning is no conclusion.
        return {"answers": [None], "objection": prompts.CUT_OFF}
    candidates, text = runtime.context.candidates, state.messages[-1].text
    shown = [state.messages[1].text, *(cause.description for cause in candidates)]
    shown += [message.text for message in state.messages if message.type == "tool"]
    return {
        "answers": [boxed_cause(text, candidates)],
        "objection": objection(text, candidates, state.checks, "\n".join(shown)),
    }


def reflect(state: DiagnoseState) -> Update:
    return {"messages": [HumanMessage(state.objection or "")]}


def explain(state: DiagnoseState, runtime: Runtime[DropContext]) -> Update:
    context = runtime.context
    verdict = decide(context.chain, state.checks, context.on_check)
    if reason := _why_rules_decide(state, context, verdict.cause):
        verdict = replace(verdict, notes=(*verdict.notes, f"The rules decided where {reason}."))
    else:
        verdict = replace(verdict, decided_by="reflection" if state.answers[1:] else "model")
    first = state.answers[0] if state.answers else None
    cause = (BY_NAME | {c.name: c for c in context.candidates}).get(first or "")
    label = context.chain.label(cause) if cause else None
    messages = tuple(state.messages)
    return {"verdict": replace(verdict, first_cause=first, first_label=label, messages=messages)}


def _why_rules_decide(state: DiagnoseState, context: DropContext, cause: str) -> str | None:
    if not context.may_ask(cause):
        return "the model was not trained on the cause"
    if context.needs_twin:
        return "only the twin shows the cause"
    if not context.candidates:
        return "there was no candidate for the model to check"
    if state.objection == prompts.CUT_OFF:
        return "the model's reply was cut off at its limit of tokens"
    if state.objection and len(state.answers) == MAX_ANSWERS:
        return "the verifier rejected both of the model's answers"
    if state.objection or not state.answers:
        return f"the model reached its limit of {context.max_turns} turns"
    return None
