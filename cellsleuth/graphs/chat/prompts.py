"""What a model is told in a chat. The shipped adapter knows `routing`: retrain after an edit."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from cellsleuth.tools.registry import TOOLS

OFF_TOPIC = "No tool answers that."
DROP_WORDS = "next", "previous", "last", "longest", "all"
"""In a chat, these may stand for a drop's number."""

SYSTEM = (
    "You help a radio engineer with one 5G drive test, which has {drops} throughput drop(s)."
    "{focus} Call the tools for every fact. State only the causes and figures that a tool "
    "returned, and do no arithmetic. Answer briefly."
)
FOCUS = " A tool that is given no drop uses drop {drop}."
UNSUPPORTED = 'No tool result supports "{claim}". Call the tool, and say only what it returns.'

EXAMPLES = (
    "what went wrong?",
    "show drop 3",
    "why not overshooting?",
    "how far is PCI 455?",
    "what is its tilt?",
    "what if its tilt were 4 degrees?",
    "which neighbours are heard?",
    "what was the SINR at 10:37:08?",
    "what should I change?",
)
# No digits: a reply holds no figure that a tool did not return.
HELP = "I answer questions about this drive test, such as:\n" + "\n".join(
    "- " + re.sub(r"\d+", "N", re.sub(r"\d+:[\d:]+", "HH:MM:SS", example)) for example in EXAMPLES
)
UNSURE = "I could not tell which figure you mean. Write it in digits, or use a /command."
NO_MODEL = "Questions in words need a model that was trained on chats. /help lists the commands."
OWN_COMMANDS = {
    "help": "What can be asked, and every command.",
    "history": "Everything that was asked about this input.",
    "forget": "Delete the stored chat about this input.",
    "quit": "Leave. So does Ctrl-D.",
}
"""Those of the terminal chat that call no tool."""


def routing(question: str, last_call: Mapping[str, Any] | None, pci: int | None) -> str:
    """The one message that the tuned model gets: the question, and what it may refer back to."""
    words = " ".join(re.sub(r"(pci|cell|drop)[ =:#]*(?=\d)", r"\1 ", question.lower()).split())
    words = re.sub(r"#(?=\d)", "drop ", words)
    if last_call is None:
        return f"Asked: {words}"
    given = "".join(f" {k}={v}" for k, v in last_call["arguments"].items() if k != "drop")
    it = "" if pci is None or "pci" in last_call["arguments"] else f" pci={pci}"
    return f"Before: {last_call['name']}{given}{it}\nAsked: {words}"


@cache
def schemas() -> list[dict[str, Any]]:
    """The tools as the OpenAI chat API describes tools."""
    described = [tool.schema() for tool in TOOLS.values()]
    for schema in described:
        if drop := schema["function"]["parameters"]["properties"].get("drop"):
            drop["anyOf"].append({"type": "string", "enum": list(DROP_WORDS)})
            drop["description"] = "Counts from 1. Leave it out for the drop under discussion."
    return described
