"""Mends the ways in which OpenAI-compatible servers depart from one another."""

import re
from collections.abc import Sequence, Set
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from cellsleuth.agent.printed_calls import parsed_call
from cellsleuth.agent.replies import REASONING_FIELDS, with_calls

_REFUSABLE = "temperature", "max_tokens", "seed", *REASONING_FIELDS
# Gemini signs each call in this field, and wants the signature back with the call.
_SIGNATURE = "extra_content"

type Json = dict[str, Any]


def refused_field(error: str, known: Set[str]) -> str | None:
    """The field that a server's refusal names, if a request can do without it."""
    named = set(re.findall(r"\w+", error.lower())) - known
    return next((name for name in _REFUSABLE if name in named), None)


def adapt_request(request: Json, messages: Sequence[BaseMessage], refused: Set[str]) -> Json:
    """With the model's reasoning fields put back, and without what the server has refused."""
    for turn, message in zip(request["messages"], messages, strict=True):
        kept = message.additional_kwargs
        turn |= {name: kept[name] for name in REASONING_FIELDS if name in kept.keys() - refused}
        for call in turn.get("tool_calls", ()):
            if signature := kept.get(_SIGNATURE, {}).get(call["id"]):
                call[_SIGNATURE] = signature
    # Not every server reads max_completion_tokens, and reasoning models read nothing else.
    if "max_tokens" not in refused and "max_completion_tokens" in request:
        request["max_tokens"] = request.pop("max_completion_tokens")
    return {name: value for name, value in request.items() if name not in refused}


def with_sent_fields(reply: AIMessage, sent: Json, cut_off: bool) -> AIMessage:
    """Adds the calls and the reasoning fields of the message that the server sent."""
    calls = sent.get("tool_calls") or []
    functions = [call.get("function") or {} for call in calls]
    parsed = [parsed_call(each.get("name"), each.get("arguments")) for each in functions]
    if cut_off and functions and not functions[-1].get("arguments"):
        # Its arguments were still to come.
        parsed[-1] = None
    reply = with_calls(reply, parsed)
    kept = {name: sent[name] for name in REASONING_FIELDS if sent.get(name) is not None}
    readable = (call for call, read in zip(calls, parsed, strict=True) if read)
    for ours, theirs in zip(reply.tool_calls, readable, strict=True):
        ours["id"] = str(theirs.get("id") or ours["id"])
        if theirs.get(_SIGNATURE):
            kept.setdefault(_SIGNATURE, {})[ours["id"]] = theirs[_SIGNATURE]
    reply.additional_kwargs |= kept
    return reply
