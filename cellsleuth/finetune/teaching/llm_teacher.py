"""A language model as the teacher.

attempt -+-> right -> condense -> trace
         +-> wrong -> name the step that failed -> attempt again
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from cellsleuth.agent.replies import for_history, is_cut_off
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.finetune.cases.sources import Rejected, TrainingCase
from cellsleuth.finetune.teaching import prompts
from cellsleuth.finetune.teaching.attempts import (
    FunctionModel,
    Style,
    as_trace,
    attempt,
    first_objection,
)
from cellsleuth.finetune.traces import Kind, Trace

MAX_PLAIN_ATTEMPTS = 3


@dataclass
class TeacherConversation:
    """The teacher's own conversation about one case. The student sees none of its prompts."""

    chat: BaseChatModel
    strategy: str
    reflects: bool
    messages: list[BaseMessage] = field(default_factory=list)
    reflections: list[str] = field(default_factory=list)

    def ask(self, prompt: str) -> str:
        self.messages.append(HumanMessage(prompt))
        reply = self.chat.invoke(self.messages)
        if is_cut_off(reply):
            raise Rejected("the teacher's reply was cut off")
        self.messages.append(for_history(reply, max_calls=0))
        return self.messages[-1].text

    def reflect(self, objection: str) -> None:
        if not self.reflects:
            raise Rejected("the teacher was wrong")
        self.reflections.append(self.ask(f"{objection} {prompts.NAME_THE_STEP}"))


def reasoned(
    case: TrainingCase, style: Style, chat: BaseChatModel, name: str, strategy: str, reflects: bool
) -> list[Trace]:
    teacher = TeacherConversation(chat, prompts.STRATEGIES[strategy], reflects)
    messages = list((_with_tools if style == "tools" else _plainly)(case, teacher).messages)
    kind: Kind = "raw"
    if reflects:
        kind = "reflected" if teacher.reflections else "condensed"
        messages[-1] = AIMessage(teacher.ask(prompts.CONDENSE))
        if not _is_right(case, _replayed(case, style, messages)):
            raise Rejected("the condensed answer was wrong")
    reflection = " ".join(teacher.reflections) or None
    origin = {"teacher": name, "prompt": strategy, "attempts": len(teacher.reflections) + 1}
    return [as_trace(case, style, kind, messages, **origin, reflection=reflection)]


def _plainly(case: TrainingCase, teacher: TeacherConversation) -> Verdict:
    teacher.messages.append(SystemMessage(teacher.strategy))
    for number in range(MAX_PLAIN_ATTEMPTS):
        if number:
            teacher.reflect(prompts.WRONG)
        text = teacher.ask(prompts.TRY_AGAIN if number else case.chain.scenario.question)
        if _is_right(case, verdict := _replayed(case, "plain", [AIMessage(text)])):
            return verdict
    raise Rejected("the teacher was wrong")


def _with_tools(case: TrainingCase, teacher: TeacherConversation) -> Verdict:
    """In the diagnose graph, whose verifier is the one that says "wrong"."""

    def reply(messages: list[BaseMessage], tools: Sequence[Any]) -> BaseMessage:
        told = [SystemMessage(f"{teacher.strategy} {messages[0].text}"), *messages[1:]]
        if (at := first_objection(messages)) is not None:
            if not teacher.reflections:
                teacher.messages = told[:at]
                teacher.reflect(f"{prompts.WRONG} {messages[at].text}")
            told[at : at + 1] = [*teacher.messages[at : at + 2], HumanMessage(prompts.TRY_AGAIN)]
        said = teacher.chat.bind_tools(tools).invoke(told)
        teacher.messages = [*told, for_history(said, max_calls=0)]
        return said

    verdict = attempt(case, "tools", FunctionModel(reply=reply))
    if not _is_right(case, verdict):
        raise Rejected("the teacher was wrong")
    return verdict


def _replayed(case: TrainingCase, style: Style, messages: Sequence[BaseMessage]) -> Verdict:
    """What the graph makes of a model that says these turns."""
    turns = [message for message in messages if message.type == "ai"]

    def reply(so_far: list[BaseMessage], _: Sequence[Any]) -> BaseMessage:
        return turns[min(sum(message.type == "ai" for message in so_far), len(turns) - 1)]

    return attempt(case, style, FunctionModel(reply=reply))


def _is_right(case: TrainingCase, verdict: Verdict) -> bool:
    answered = verdict.decided_by != "rules" and (verdict.checks or verdict.first_cause)
    return bool(answered) and verdict.cause == case.cause
