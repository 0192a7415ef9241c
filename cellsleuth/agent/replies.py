"""Reads a model's reply: its words, and its tool calls in whichever form they came."""

import json
from uuid import uuid4

from langchain_core.messages import AIMessage, InvalidToolCall, ToolCall

OPEN_CALL, CLOSE_CALL = "<tool_call>", "</tool_call>"


def with_tool_calls(reply: AIMessage) -> AIMessage:
    """Turns Hermes-style calls in the text into real ones. Some servers leave them there."""
    text, *blocks = reply.text.split(OPEN_CALL)
    if reply.tool_calls or not blocks:
        return reply
    calls, invalid = [], []
    for block in blocks:
        body = block.partition(CLOSE_CALL)[0]
        if call := _parsed(body):
            calls.append(call)
        else:
            invalid.append(
                InvalidToolCall(type="invalid_tool_call", name=None, args=body, id=None, error=None)
            )
    return reply.model_copy(
        update={"content": text.strip(), "tool_calls": calls, "invalid_tool_calls": invalid}
    )


def new_call(name: str, arguments: dict[str, object]) -> ToolCall:
    return ToolCall(type="tool_call", name=name, args=arguments, id=uuid4().hex[:9])


def spoken(reply: AIMessage) -> str:
    """The reply without a reasoning model's private thoughts."""
    return reply.text.rpartition("</think>")[2].partition("<think>")[0].strip()


def _parsed(body: str) -> ToolCall | None:
    try:
        call = json.loads(body)
        name, arguments = call["name"], call.get("arguments") or {}
        if isinstance(arguments, str):
            arguments = json.loads(arguments)
    except ValueError, KeyError, TypeError, RecursionError:
        return None
    return new_call(name, arguments) if (type(name), type(arguments)) == (str, dict) else None
