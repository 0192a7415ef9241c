"""The tuned model's part in a chat: from a question to a tool call."""

import re

from langchain_core.messages import HumanMessage, ToolCall

from cellsleuth.agent.models import Model, sampling
from cellsleuth.agent.replies import with_tool_calls
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.graphs.chat import prompts
from cellsleuth.graphs.chat.memory import Memory
from cellsleuth.graphs.chat.what_ifs import mended

CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905

TUNED_NAME = "cellsleuth-"
"""How the name of an exported model begins, on a server."""

_MAX_TOKENS = 100


def is_tuned(model: Model) -> bool:
    """A folder says what it was trained on. A server tells nothing of a model but its name."""
    name = getattr(model.chat, "model_name", "")
    return model.causes is not None or name.startswith(TUNED_NAME)


def choose_calls(model: Model, question: str, memory: Memory, scenario: Scenario) -> list[ToolCall]:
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
        if call["name"] == "what_if":
            call["args"] = mended(call["args"], question, memory, scenario)
    return calls


def _numbers(text: str) -> set[float]:
    digits = re.findall(r"\d{1,9}(?:[.,]\d{1,9})?", text)
    words = set(re.findall(r"[a-z]+", text))
    spelled = {
        n for names in (CARDINALS, ORDINALS) for n, name in enumerate(names) if name in words
    }
    parts = [part for found in digits for part in (found.replace(",", "."), *found.split(","))]
    return {*map(float, parts), *spelled, *([1] if words & {"a", "another"} else [])}
