"""Slash commands, which call a tool with no model."""

from langchain_core.messages import ToolCall

from cellsleuth.agent.replies import new_call
from cellsleuth.errors import InputError
from cellsleuth.tools.actions import ACTIONS, Action


def parse_command(text: str) -> ToolCall:
    """As in /what_if downtilt 4 pci=455. The start of a tool's name is enough."""
    given, *words = text.removeprefix("/").lower().split() or [""]
    names = [given] if given in ACTIONS else [name for name in ACTIONS if name.startswith(given)]
    if len(names) != 1:
        options = ", ".join(f"/{name}" for name in names) if given else ""
        raise InputError(
            f"That could be {options}." if options else "There is no such command. Try /help."
        )
    action = ACTIONS[names[0]]
    named = dict(word.split("=", 1) for word in words if "=" in word)
    values = [word for word in words if "=" not in word]
    if "time" in action.arguments.model_fields and (times := [w for w in values if ":" in w]):
        named.setdefault("time", times[0])
        values.remove(times[0])
    free = [field for field in action.arguments.model_fields if field not in named]
    if len(values) > len(free):
        raise InputError(f"That is too many values for {usage(action)}")
    arguments = dict(zip(free, values, strict=False)) | named
    return new_call(action.name, {name: _typed(value) for name, value in arguments.items()})


def usage(action: Action) -> str:
    fields = action.arguments.model_fields.items()
    return " ".join([f"/{action.name}", *(n if f.is_required() else f"[{n}]" for n, f in fields)])


def command_list() -> str:
    lines = [
        f"{usage(a)}\n    {a.description.partition('. ')[0].rstrip('.')}." for a in ACTIONS.values()
    ]
    return "\n".join(["A command calls a tool, with values in order or as name=value:", *lines])


def _typed(value: str) -> object:
    return int(value) if value.isdecimal() and len(value) < 10 else value
