"""The chain as a teacher: it gives the answer that a student should, and repairs its mistakes."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from cellsleuth.agent.prompts import NO_CAUSE, result_text, symptom
from cellsleuth.agent.replies import new_call
from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.causes.measurement import Measurement
from cellsleuth.diagnosis.chain import Chain
from cellsleuth.diagnosis.explain import sentence
from cellsleuth.finetune.cases.sources import Rejected, TrainingCase, cause_by_rules
from cellsleuth.finetune.teaching.attempts import (
    FunctionModel,
    Style,
    as_trace,
    attempt,
    first_objection,
)
from cellsleuth.finetune.teaching.prompts import WRONG
from cellsleuth.finetune.traces import Trace

CALLS_PER_TURN = 3


def taught(case: TrainingCase, style: Style) -> list[Trace]:
    chain = case.chain
    if cause_by_rules(chain) != case.cause:
        raise Rejected("the chain gives another cause than the label")
    if not chain.candidates() or (style == "plain" and case.cause == UNDETERMINED):
        raise Rejected("there is no cause to choose")
    if style == "plain":
        messages: Sequence[BaseMessage] = HumanMessage(chain.scenario.question), _analysis(case)
    else:
        teacher = FunctionModel(reply=lambda messages, _: _next_turn(chain, messages))
        messages = attempt(case, style, teacher).messages
    return [as_trace(case, style, "taught", messages)]


def corrected(case: TrainingCase, style: Style, student: BaseChatModel, name: str) -> list[Trace]:
    """A mistake gives two traces: itself with its repair, and the case done right at once."""
    right = taught(case, style)
    messages = (_repaired_calls if style == "tools" else _repaired_text)(case, student)
    if first_objection(messages) is None:
        raise Rejected("the student made no mistake")
    return [as_trace(case, style, "reflected", messages, student=name, attempts=2), *right]


def _repaired_calls(case: TrainingCase, student: BaseChatModel) -> Sequence[BaseMessage]:
    def reply(messages: list[BaseMessage], tools: Sequence[Any]) -> BaseMessage:
        if first_objection(messages) is None:
            return student.bind_tools(tools).invoke(messages)
        return _next_turn(case.chain, messages)

    verdict = attempt(case, "tools", FunctionModel(reply=reply))
    if verdict.decided_by == "rules":
        raise Rejected("the student used up the turns")
    return verdict.messages


def _repaired_text(case: TrainingCase, student: BaseChatModel) -> Sequence[BaseMessage]:
    verdict = attempt(case, "plain", student)
    if verdict.first_cause == case.cause:
        return verdict.messages
    chosen = BY_NAME.get(verdict.first_cause or "")
    check = case.chain.check(chosen or BY_NAME[case.cause])
    step = "weighed the causes" if check.status == "holds" else f"checked {check.cause.title}"
    repair = f"I went wrong where I {step}.\n{_analysis(case).text}"
    return [*verdict.messages, HumanMessage(WRONG), AIMessage(repair)]


def _next_turn(chain: Chain, messages: list[BaseMessage]) -> AIMessage:
    replies = [message for message in messages if isinstance(message, AIMessage)]
    called = {call["name"] for reply in replies for call in reply.tool_calls if not call["args"]}
    waiting = []
    for cause in chain.candidates():
        result = chain.check(cause).result
        if cause.tool not in called:
            waiting.append(cause.tool)
        elif isinstance(result, Measurement) and result.crossed:
            if waiting:
                break
            return AIMessage(
                f"{result.quantity} {result.value:g} crossed its limit: {cause.name}. "
                f"\\boxed{{{cause.code}}}"
            )
    if waiting:
        return AIMessage("", tool_calls=[new_call(name, {}) for name in waiting[:CALLS_PER_TURN]])
    return AIMessage(f"No limit is crossed. \\boxed{{{NO_CAUSE}}}")


def _analysis(case: TrainingCase) -> AIMessage:
    chain, cause = case.chain, BY_NAME[case.cause]
    checks = map(chain.check, chain.candidates()[: chain.candidates().index(cause) + 1])
    lines = [
        f"Data analysis: {symptom(chain.drop, chain.scenario.threshold_mbps)}",
        "Root cause analysis:",
        *(f"{chain.label(check.cause)}: {result_text(check.result)}" for check in checks),
        f"Identification: {sentence(cause.title)} \\boxed{{{chain.label(cause)}}}",
    ]
    return AIMessage("\n".join(lines))
