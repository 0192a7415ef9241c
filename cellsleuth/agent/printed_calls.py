"""Finds the tool calls in a reply's text, where a server has no parser for the model's format."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from cellsleuth.agent.boxes import last_box

OPEN_CALL, CLOSE_CALL = "<tool_call>", "</tool_call>"

type ParsedCall = tuple[str, dict[str, object]]
"""The tool's name, and the arguments."""

_MAX_CALLS = 256
# Where a call begins, in each model family's format.
_START = re.compile(
    r"<tool_call>\s*(?!\s*<function=)"  # Hermes and Qwen: JSON between tags
    r"|(?:<tool_call>\s*)?<function=(?P<tagged>\w+)>\s*"  # Llama 3.1 and Qwen3-Coder
    r"|\[TOOL_CALLS\](?P<mistral>\w+)(?:\[ARGS\])?"
    # Any model: JSON alone, in a list or in a code block.
    r'|(?P<bare>)(?=\{\s*(?:"type":\s*"function",\s*)?"(?:name|arguments|parameters)"\s*:)'
)
_PARAMETER = re.compile(r"<parameter=(\w+)>([^<]*)</parameter>")
_WRAPPING = re.compile(r"(?:```(?:json)?|\[TOOL_CALLS\]|<\|python_tag\|>|\[|\s){1,20}\Z")
# Llama 3.2 and later: the whole reply is a list such as [speed_check(), cell_info(pci=12)].
_PYTHON_CALL = re.compile(r"(\w{1,64})\((\w{1,64} ?=[^()]*|)\)")
_PYTHON_LIST = re.compile(rf"\[?(?:{_PYTHON_CALL.pattern}[,\s]*)+\]?")
_KEYWORD = re.compile(r"(\w{1,64}) ?= ?['\"]?([^,'\"]*)")


def printed_calls(text: str) -> tuple[str, list[ParsedCall | None]]:
    """The words before the first call, and the calls. None is one that cannot be read."""
    if _PYTHON_LIST.fullmatch(text):
        found = _PYTHON_CALL.findall(text)
        return "", [(name, _values(_KEYWORD.findall(given))) for name, given in found]
    first = _START.search(text)
    # A conclusion may quote a call.
    if first is None or (first["bare"] is not None and last_box(text)):
        return text, []
    return _WRAPPING.sub("", text[: first.start()]), list(islice(_calls(text), _MAX_CALLS))


def parsed_call(name: object, arguments: object) -> ParsedCall | None:
    """The arguments may be an object, its JSON, or absent."""
    if isinstance(arguments, str) and arguments.strip():
        arguments, _ = _json_at(arguments.strip(), 0)
    arguments = arguments or {}
    return (name, arguments) if isinstance(name, str) and isinstance(arguments, dict) else None


def _calls(text: str) -> Iterator[ParsedCall | None]:
    position = 0
    while start := _START.search(text, position):
        value, position = _json_at(text, start.end())
        if start["tagged"] and not text.startswith("{", start.end()):
            body, closed, _ = text[start.end() :].partition("</function>")
            yield (start["tagged"], _values(_PARAMETER.findall(body))) if closed else None
        elif name := start["tagged"] or start["mistral"]:
            yield parsed_call(name, value)
        elif isinstance(value, dict):
            yield parsed_call(value.get("name"), value.get("arguments", value.get("parameters")))
        else:
            yield None


def _json_at(text: str, start: int) -> tuple[object, int]:
    """The value and where it ends. Broken JSON gives the error in the value's place."""
    try:
        return json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        return error, start + 1


def _values(pairs: list[tuple[str, str]]) -> dict[str, object]:
    """These formats give no types. The tools read a number from its text."""
    return {name: value.strip() for name, value in pairs if value.strip() not in ("None", "null")}
