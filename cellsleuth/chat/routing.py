"""The tuned model's part in a chat: from a question to a tool call."""

import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, ToolCall

from cellsleuth.chat import prompts
from cellsleuth.chat.memory import Memory
from cellsleuth.errors import InputError

CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905

_MAX_TOKENS = 100
# Not the empty "it" of "would it help" or "does that fix it".
_THAT_CELL = re.compile(
    r"\b(its|that (cell|pci|sector))\b|(?<!would )(?<!does )(?<!will )(?<!fix )(?<!solve )\bit\b"
)


def choose_calls(chat: BaseChatModel, question: str, memory: Memory) -> list[ToolCall]:
    """Empty for a question that is off the topic."""
    prompt = prompts.routing(question, memory.last_call, memory.pci)
    # The model learned the tools' names, so its prompt need not list them.
    router = chat.bind_tools(prompts.schemas()).bind(list_tools=False, max_tokens=_MAX_TOKENS)
    calls = router.invoke([HumanMessage(prompt)]).tool_calls
    stated = _numbers(prompt)
    for call in calls:
        for name, value in call["args"].items():
            copied = name != "time" or str(value) in prompt
            if not copied or (isinstance(value, int | float) and abs(value) not in stated):
                raise InputError(prompts.UNSURE)
        # The model sometimes drops the reference, which would change the serving cell instead.
        if call["name"] == "what_if" and memory.pci is not None and _refers_back(question):
            call["args"].setdefault("pci", memory.pci)
    return calls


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
