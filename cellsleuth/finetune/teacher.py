"""The chain as a chat model: it makes the calls and gives the answer that a student should."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from pydantic import SkipValidation

from cellsleuth.agent.prompts import NO_CAUSE
from cellsleuth.agent.replies import new_call
from cellsleuth.causes.chain import Chain
from cellsleuth.tools.declare import Measurement

CALLS_PER_TURN = 3


class Teacher(BaseChatModel):
    """With a student, the student speaks until the verifier objects, and the teacher after that."""

    chain: SkipValidation[Chain]
    student: BaseChatModel | None = None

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
        if self.student and objected_at(messages) is None:
            reply = self.student.bind_tools(tools).invoke(messages)
        else:
            reply = _next_turn(self.chain, messages)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def objected_at(messages: Sequence[BaseMessage]) -> int | None:
    """The position of the first user turn after the briefing."""
    return next((i for i, m in enumerate(messages) if i > 1 and m.type == "human"), None)


def _next_turn(chain: Chain, messages: list[BaseMessage]) -> AIMessage:
    replies = [message for message in messages if isinstance(message, AIMessage)]
    called = {call["name"] for reply in replies for call in reply.tool_calls if not call["args"]}
    waiting = []
    for cause in chain.candidates():
        result = chain.check(cause).result
        if cause.tool.name not in called:
            waiting.append(cause.tool.name)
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
