"""One model's attempt at a case, in either style, and the trace that it leaves."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from cellsleuth.agent.models import Model
from cellsleuth.agent.prompts import tool_schemas
from cellsleuth.agent.template import as_chat
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.finetune.cases.sources import TrainingCase
from cellsleuth.finetune.traces import Kind, Provenance, Trace
from cellsleuth.graphs.diagnose import run_agent
from cellsleuth.graphs.plain import run_plain

type Style = Literal["tools", "plain"]
type Replier = Callable[[list[BaseMessage], Sequence[Any]], BaseMessage]
"""From the conversation and the tools to the next turn."""


class FunctionModel(BaseChatModel):
    """Lets a function take the model's place in a graph."""

    reply: Replier

    @property
    def _llm_type(self) -> str:
        return "cellsleuth-teacher"

    def bind_tools(
        self, tools: Sequence[Any], **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=tools)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        tools: Sequence[Any] = (),
        **kwargs: Any,
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self.reply(messages, tools))])


def attempt(case: TrainingCase, style: Style, chat: BaseChatModel) -> Verdict:
    if style == "plain":
        return run_plain(case.chain, Model(chat))
    return run_agent(case.chain, Model(chat), lambda _: None)


def first_objection(messages: Sequence[BaseMessage]) -> int | None:
    """The position of the first user turn that follows a turn of the model."""
    spoke = next((i for i, m in enumerate(messages) if m.type == "ai"), len(messages))
    return next((i for i, m in enumerate(messages) if i > spoke and m.type == "human"), None)


def as_trace(
    case: TrainingCase, style: Style, kind: Kind, messages: Sequence[BaseMessage], **origin: Any
) -> Trace:
    """What the model said before an objection carries no loss."""
    turns = [as_chat(message) for message in messages]
    for turn in turns[: first_objection(messages) or 0]:
        if turn["role"] == "assistant":
            turn["weight"] = 0
    return Trace(
        case=case.id,
        kind=kind,
        cause=case.cause,
        provenance=Provenance(source=case.source, **origin),
        messages=turns,
        tools=tool_schemas(case.chain.candidates()) if style == "tools" else [],
    )
