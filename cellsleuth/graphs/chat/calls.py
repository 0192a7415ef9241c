"""Runs a chat's tool call, on the drop under discussion."""

from typing import Any

from langchain_core.messages import ToolCall

from cellsleuth.errors import InputError
from cellsleuth.graphs.chat.memory import Memory
from cellsleuth.graphs.chat.prompts import DROP_WORDS
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import TOOLS, call


def run_call(analysis: Analysis, asked: ToolCall, memory: Memory) -> tuple[dict[str, Any], Memory]:
    """The record of the call, and the memory with its drop and cell in focus."""
    name = asked["name"]
    arguments = {key: value for key, value in asked["args"].items() if value is not None}
    record = {"name": name, "arguments": arguments}
    try:
        if name in TOOLS and "drop" in TOOLS[name].arguments.model_fields:
            arguments = arguments | {"drop": _number(analysis, arguments.get("drop"), memory.drop)}
        answer = call(analysis, name, arguments)
    except InputError as error:
        return record | {"text": str(error), "error": True}, memory
    drop = answer.drop or (None if name == "diagnose" else memory.drop)
    focused = memory.model_copy(update={"drop": drop, "pci": answer.pci})
    return record | answer.model_dump(mode="json", include={"text", "data", "drop"}), focused


def _number(analysis: Analysis, given: Any, focus: int | None) -> Any:
    if given not in DROP_WORDS:
        return focus if given is None else given
    count = len(analysis.findings.drops)
    steps = {"next": (focus or 0) + 1, "previous": (focus or count + 1) - 1, "last": count}
    if given == "all" or not count:
        return None
    number = steps[given] if given in steps else analysis.subject(None).number
    if not 1 <= number <= count:
        raise InputError(f"There is no {given} drop.")
    return number
