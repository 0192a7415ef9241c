"""The tuned model's part in a chat: from a question to a tool call."""

import re

from langchain_core.messages import HumanMessage, ToolCall

from cellsleuth.agent.models import Model, sampling
from cellsleuth.agent.replies import with_tool_calls
from cellsleuth.chat import prompts
from cellsleuth.chat.memory import Memory
from cellsleuth.errors import InputError

CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905

TUNED_NAME = "cellsleuth-"
"""How the name of an exported model begins, on a server."""

_MAX_TOKENS = 100
# Not the empty "it" of "would it help" or "does that fix it".
_THAT_CELL = re.compile(
    r"\b(its|that (cell|pci|sector))\b|(?<!would )(?<!does )(?<!will )(?<!fix )(?<!solve )\bit\b"
)
_CELL = r"(?:it|(?:pci |cell |sector )?\d+|(?:the|that|this) (?:serving )?(?:cell|sector|antenna))"
# Only the verb: "take the tilt down 2" means less of it.
_TILTING = re.compile(
    r"(?:^|\b(?:we|i|you|please|now|try) )"
    rf"(?:(up|down)-?tilt(?:ed|ing)? {_CELL} by|tilt(?:ed|ing)? {_CELL} (up|down)(?: by)?) \d"
)


def is_tuned(model: Model) -> bool:
    """A folder says what it was trained on. A server tells nothing of a model but its name."""
    name = getattr(model.chat, "model_name", "")
    return model.causes is not None or name.startswith(TUNED_NAME)


def choose_calls(model: Model, question: str, memory: Memory) -> list[ToolCall]:
    """Empty for a question that is off the topic."""
    prompt = prompts.routing(question, memory.last_call, memory.pci)
    chat = sampling(model, 0, 0, _MAX_TOKENS).chat
    # The model learned the tools' names, and its prompt must not list them. The embedded engine
    # takes them for its grammar alone, which a server cannot.
    served = model.causes is None
    router = chat if served else chat.bind_tools(prompts.schemas()).bind(list_tools=False)
    calls = with_tool_calls(router.invoke([HumanMessage(prompt)])).tool_calls
    stated = _numbers(prompt)
    for call in calls:
        for name, value in call["args"].items():
            copied = name != "time" or str(value) in prompt
            if not copied or (isinstance(value, int | float) and abs(value) not in stated):
                raise InputError(prompts.UNSURE)
        # The model sometimes drops the reference, which would change the serving cell instead.
        if call["name"] == "what_if" and memory.pci is not None and _refers_back(question):
            call["args"].setdefault("pci", memory.pci)
        # It also takes "down" for less, where tilting down is more downtilt.
        stepped = call["args"].get("setting") == "downtilt" and call["args"].get("by")
        if isinstance(stepped, int | float) and stepped and (sign := tilt_sign(question)):
            call["args"]["by"] = sign * abs(stepped)
    return calls


def tilt_sign(question: str) -> int | None:
    """1 for more downtilt and -1 for less, where the words leave no doubt."""
    ways = {"".join(found) for found in _TILTING.findall(" ".join(question.lower().split()))}
    return {"down": 1, "up": -1}.get("".join(ways))


def _refers_back(question: str) -> bool:
    return bool(_THAT_CELL.search(question.lower())) and "serv" not in question.lower()


def _numbers(text: str) -> set[float]:
    digits = re.findall(r"\d{1,9}(?:[.,]\d{1,9})?", text)
    words = set(re.findall(r"[a-z]+", text))
    spelled = {
        n for names in (CARDINALS, ORDINALS) for n, name in enumerate(names) if name in words
    }
    parts = [part for found in digits for part in (found.replace(",", "."), *found.split(","))]
    return {*map(float, parts), *spelled, *([1] if words & {"a", "another"} else [])}
