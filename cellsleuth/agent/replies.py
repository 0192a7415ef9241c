"""Reads a model's reply: its words, and its tool calls in whichever form they came."""

from collections.abc import Sequence
from uuid import uuid4

from langchain_core.messages import AIMessage, InvalidToolCall, ToolCall

from cellsleuth.agent.boxes import last_box
from cellsleuth.agent.printed_calls import ParsedCall, printed_calls

REASONING_FIELDS = "reasoning_content", "reasoning_details", "thinking_blocks", "reasoning"
"""Where servers put a reasoning model's thoughts, beside the content."""


def with_tool_calls(reply: AIMessage) -> AIMessage:
    """The reply with an ID for each call, and with calls that were left in its text made real."""
    if reply.tool_calls or reply.invalid_tool_calls:
        return reply.model_copy(update={"tool_calls": _identified(reply.tool_calls)})
    words, parsed = printed_calls(spoken(reply))
    if not parsed and last_box(words) is None:
        # A reasoning model may make its call before it has stopped thinking.
        thoughts = (reply.additional_kwargs.get(name) for name in REASONING_FIELDS)
        texts = [reply.text] if words else [reply.text, *thoughts]
        _, parsed = printed_calls("\n".join(text for text in texts if isinstance(text, str)))
    return with_calls(reply.model_copy(update={"content": words}), parsed) if parsed else reply


def with_calls(reply: AIMessage, parsed: Sequence[ParsedCall | None]) -> AIMessage:
    """None stands for a call that could not be read."""
    calls = [new_call(*call) for call in parsed if call]
    invalid = InvalidToolCall(type="invalid_tool_call", name=None, args=None, id=None, error=None)
    return reply.model_copy(
        update={"tool_calls": calls, "invalid_tool_calls": [invalid] * parsed.count(None)}
    )


def new_call(name: str, arguments: dict[str, object]) -> ToolCall:
    # Mistral's servers take only IDs of nine letters and digits.
    return ToolCall(type="tool_call", name=name, args=arguments, id=uuid4().hex[:9])


def spoken(reply: AIMessage) -> str:
    """The reply without a reasoning model's private thoughts."""
    return reply.text.rpartition("</think>")[2].partition("<think>")[0].strip()


def is_cut_off(reply: AIMessage) -> bool:
    """Whether the model reached the limit of tokens before it had finished."""
    return reply.response_metadata.get("finish_reason") == "length"


def for_history(reply: AIMessage, max_calls: int) -> AIMessage:
    """The turn as the model sees it again: with its reasoning fields, and no unreadable call.

    Servers reject a history that lacks the former or holds the latter.
    """
    return AIMessage(
        spoken(reply),
        tool_calls=reply.tool_calls[:max_calls],
        additional_kwargs=reply.additional_kwargs,
    )


def _identified(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """A result names its call by ID, which some servers leave out or repeat."""
    by_id: dict[str | None, ToolCall] = {}
    for call in calls:
        if not call["id"] or call["id"] in by_id:
            call = new_call(call["name"], call["args"])
        by_id[call["id"]] = call
    return list(by_id.values())
