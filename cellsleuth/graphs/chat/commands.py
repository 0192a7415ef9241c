"""Slash commands, which call a tool with no model."""

from langchain_core.messages import ToolCall

from cellsleuth.agent.replies import new_call
from cellsleuth.errors import InputError
from cellsleuth.tools.registry import TOOLS, Tool


def parse_command(text: str) -> ToolCall:
    """As in /what_if downtilt 4 pci=455. The start of a tool's name is enough."""
    given, *words = text.removeprefix("/").lower().split() or [""]
    names = [given] if given in TOOLS else [name for name in TOOLS if name.startswith(given)]
    if len(names) != 1:
        options = ", ".join(f"/{name}" for name in names) if given else ""
        raise InputError(
            f"That could be {options}." if options else "There is no such command. Try /help."
        )
    tool = TOOLS[names[0]]
    named = dict(word.split("=", 1) for word in words if "=" in word)
    values = [word for word in words if "=" not in word]
    if "time" in tool.arguments.model_fields and (times := [w for w in values if ":" in w]):
        named.setdefault("time", times[0])
        values.remove(times[0])
    free = [field for field in tool.arguments.model_fields if field not in named]
    if len(values) > len(free):
        raise InputError(f"That is too many values for {usage(tool)}")
    arguments = dict(zip(free, values, strict=False)) | named
    return new_call(tool.name, {name: _typed(value) for name, value in arguments.items()})


def usage(tool: Tool) -> str:
    fields = tool.arguments.model_fields.items()
    return " ".join([f"/{tool.name}", *(n if f.is_required() else f"[{n}]" for n, f in fields)])


def command_list() -> str:
    purposes = {usage(tool): tool.description.partition(". ")[0] for tool in TOOLS.values()}
    lines = [f"{call}\n    {purpose.rstrip('.')}." for call, purpose in purposes.items()]
    return "\n".join(["A command calls a tool, with values in order or as name=value:", *lines])


def _typed(value: str) -> object:
    return int(value) if value.isdecimal() and len(value) < 10 else value
