"""Chat traces: a question in an engineer's words, and the tool call that answers it."""

from random import Random
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolCall

from cellsleuth.agent.replies import new_call
from cellsleuth.agent.template import as_chat
from cellsleuth.finetune.chats.wording import Wording, as_typed, phrases
from cellsleuth.finetune.traces import Provenance, Trace
from cellsleuth.graphs.chat.prompts import OFF_TOPIC, routing
from cellsleuth.tools.registry import TOOLS

# The exchanges of a trace are unrelated. One alone is too short to keep a CPU busy.
EXCHANGES = 5

_CHECKS, _OFF_TOPIC = "checks", "off_topic"
# A tool that has no questions is not taught, and is called in a chat by its command.
_WEIGHTS = {tool: 2.4 for tool in TOOLS if tool in phrases()["questions"]} | {
    _CHECKS: 12,
    _OFF_TOPIC: 6,
    "what_if": 16,
    "value_at": 7,
    "cell_info": 5,
    "serving_distance": 4,
    "downtilt_geometry": 4,
    "show_drop": 4,
    "diagnose": 3,
    "suggest_fix": 3,
}


def chat_trace(seed: int, index: int) -> Trace:
    random = Random(f"chat {seed} {index}")
    turns = [as_chat(message) for _ in range(EXCHANGES) for message in _exchange(random)]
    provenance = Provenance(source="simulated", teacher="templates")
    case = f"chat-{seed}-{index}"
    return Trace(case=case, kind="chat", cause=None, provenance=provenance, messages=turns)


def _exchange(random: Random) -> tuple[HumanMessage, AIMessage]:
    before = next(iter(_fresh(random, None)[1]), None) if random.random() < 0.5 else None
    if before and random.random() < 0.35:
        # Most talk is about a cell or a moment.
        tool = random.choice(("value_at", "what_if", "serving_distance", "cell_info"))
        before = _asking(tool, Wording(random, None))[1][0]
    implied = random.randrange(1008) if before and random.random() < 0.6 else None
    focus = before["args"].get("pci", implied) if before else None
    if before and random.random() < (0.4 if before["name"] in ("value_at", "what_if") else 0.12):
        question, calls = _follow_up(before, Wording(random, focus))
    else:
        question, calls = _fresh(random, focus)
    last = {"name": before["name"], "arguments": before["args"]} if before else None
    prompt = routing(as_typed(question, random), last, focus)
    return HumanMessage(prompt), AIMessage("" if calls else OFF_TOPIC, tool_calls=calls)


def _fresh(random: Random, focus: int | None) -> tuple[str, list[ToolCall]]:
    kind = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]
    wording = Wording(random, focus)
    if kind == _OFF_TOPIC:
        return wording.ask(kind, phrases()["other"][kind]), []
    if kind == _CHECKS:
        templates = phrases()[kind]["two" if random.random() < 0.04 else "one"]
        question = wording.say(random.choice(templates))
        return question, [_call(tool, wording.arguments) for tool in dict.fromkeys(wording.topics)]
    return _asking(kind, wording)


def _asking(tool: str, wording: Wording) -> tuple[str, list[ToolCall]]:
    question = wording.ask(tool, phrases()["questions"][tool])
    return question, [_call(tool, wording.arguments)]


def _follow_up(before: ToolCall, wording: Wording) -> tuple[str, list[ToolCall]]:
    """The last call again with one argument changed, or else the tool for that argument."""
    tool, fields = before["name"], TOOLS[before["name"]].arguments.model_fields
    own = [name for name in phrases()["follow_ups"] if name in fields]
    changed = wording.random.choice([*own, *own, *own[1:] * 3, "drop", "pci", "time"])
    kept = {name: value for name, value in before["args"].items() if name != "drop"}
    if changed not in fields:
        tool, kept = {"drop": "show_drop", "pci": "cell_info", "time": "value_at"}[changed], {}
    kept.pop({"value": "by", "drop": "time"}.get(changed, changed), None)
    wording.arguments = kept
    question = wording.ask(f"again_{changed}", phrases()["follow_ups"][changed])
    return question, [_call(tool, wording.arguments)]


def _call(tool: str, arguments: dict[str, Any]) -> ToolCall:
    """In the schema's order, which the grammar demands."""
    fields = TOOLS[tool].arguments.model_fields
    return new_call(tool, {k: arguments[k] for k in fields if arguments.get(k) is not None})
