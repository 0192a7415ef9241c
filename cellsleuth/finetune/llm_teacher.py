"""A language model as the teacher.

attempt -+-> right -> condense -> trace
         +-> wrong -> name the step that failed -> attempt again
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from cellsleuth.agent.replies import spoken
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.finetune import prompts
from cellsleuth.finetune.attempts import Speaker, Style, as_trace, attempt, objected_at
from cellsleuth.finetune.lessons import Lesson, Rejected
from cellsleuth.finetune.traces import Kind, Trace

MAX_PLAIN_ATTEMPTS = 3


@dataclass
class Sitting:
    """The teacher's own conversation about one lesson. The student sees none of its prompts."""

    chat: BaseChatModel
    strategy: str
    reflects: bool
    talk: list[BaseMessage] = field(default_factory=list)
    reflections: list[str] = field(default_factory=list)

    def ask(self, prompt: str) -> str:
        self.talk.append(HumanMessage(prompt))
        self.talk.append(AIMessage(spoken(self.chat.invoke(self.talk))))
        return self.talk[-1].text

    def reflect(self, objection: str) -> None:
        if not self.reflects:
            raise Rejected("the teacher was wrong")
        self.reflections.append(self.ask(f"{objection} {prompts.NAME_THE_STEP}"))


def reasoned(
    lesson: Lesson, style: Style, chat: BaseChatModel, name: str, strategy: str, reflects: bool
) -> list[Trace]:
    sitting = Sitting(chat, prompts.STRATEGIES[strategy], reflects)
    messages = list((_with_tools if style == "tools" else _plainly)(lesson, sitting).messages)
    kind: Kind = "raw"
    if reflects:
        kind = "reflected" if sitting.reflections else "condensed"
        messages[-1] = AIMessage(sitting.ask(prompts.CONDENSE))
        if not _is_right(lesson, _replayed(lesson, style, messages)):
            raise Rejected("the condensed answer was wrong")
    reflection = " ".join(sitting.reflections) or None
    origin = {"teacher": name, "prompt": strategy, "attempts": len(sitting.reflections) + 1}
    return [as_trace(lesson, style, kind, messages, **origin, reflection=reflection)]


def _plainly(lesson: Lesson, sitting: Sitting) -> Verdict:
    sitting.talk.append(SystemMessage(sitting.strategy))
    for number in range(MAX_PLAIN_ATTEMPTS):
        if number:
            sitting.reflect(prompts.WRONG)
        text = sitting.ask(prompts.TRY_AGAIN if number else lesson.chain.scenario.question)
        if _is_right(lesson, verdict := _replayed(lesson, "plain", [AIMessage(text)])):
            return verdict
    raise Rejected("the teacher was wrong")


def _with_tools(lesson: Lesson, sitting: Sitting) -> Verdict:
    """In the diagnose graph, whose verifier is the one that says "wrong"."""

    def reply(messages: list[BaseMessage], tools: Sequence[Any]) -> BaseMessage:
        told = [SystemMessage(f"{sitting.strategy} {messages[0].text}"), *messages[1:]]
        if (at := objected_at(messages)) is not None:
            if not sitting.reflections:
                sitting.talk = told[:at]
                sitting.reflect(f"{prompts.WRONG} {messages[at].text}")
            told[at : at + 1] = [*sitting.talk[at : at + 2], HumanMessage(prompts.TRY_AGAIN)]
        said = sitting.chat.bind_tools(tools).invoke(told)
        sitting.talk = [*told, AIMessage(spoken(said))]
        return said

    verdict = attempt(lesson, "tools", Speaker(reply=reply))
    if not _is_right(lesson, verdict):
        raise Rejected("the teacher was wrong")
    return verdict


def _replayed(lesson: Lesson, style: Style, messages: Sequence[BaseMessage]) -> Verdict:
    """What the graph makes of a model that says these turns."""
    turns = [message for message in messages if message.type == "ai"]

    def reply(so_far: list[BaseMessage], _: Sequence[Any]) -> BaseMessage:
        return turns[min(sum(message.type == "ai" for message in so_far), len(turns) - 1)]

    return attempt(lesson, style, Speaker(reply=reply))


def _is_right(lesson: Lesson, verdict: Verdict) -> bool:
    answered = verdict.decided_by != "rules" and (verdict.checks or verdict.first_cause)
    return bool(answered) and verdict.cause == lesson.cause
