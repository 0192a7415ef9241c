"""The parts of a what-if that the tuned model gets wrong, and that code can read without doubt."""

import re
from typing import Any

from cellsleuth.drive.scenario import Scenario
from cellsleuth.graphs.chat.memory import Memory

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
_UNTAUGHT_SETTINGS = {
    "azimuth": r"\b(azimuth|bearing)\b",
    "power": r"\b(power|pwr)\b",
    "a3_hysteresis": r"\bhyst",
    "time_to_trigger": r"\b(ttt|time.to.trigger)\b",
    "horizontal_beamwidth": r"\b(horizontal beam|hbw)",
}
"""The tuned model would put a setting that it knows in the place of these."""
_TAUGHT_SETTING = re.compile(r"tilt|height|vertical|offset|threshold|symbol|renumber|\blist\b")
_ONLY_A_NUMBER = re.compile(r"(?:and|now|what about|how about) (\d{1,4})\W*")


def mended(
    arguments: dict[str, Any], question: str, memory: Memory, scenario: Scenario
) -> dict[str, Any]:
    words, given = " ".join(question.lower().split()), dict(arguments)
    before = memory.last_call["arguments"] if memory.last_call else {}
    # "And 9?" could name a cell or a value. Only the log shows that no such cell is heard.
    number = _ONLY_A_NUMBER.fullmatch(words)
    if number and "value" in before and int(number[1]) not in scenario.log.pcis:
        return {**before, "value": int(number[1])}
    # Without the reference, the serving cell would change instead.
    if memory.pci is not None and _THAT_CELL.search(words) and "serv" not in words:
        given.setdefault("pci", memory.pci)
    named = [name for name, pattern in _UNTAUGHT_SETTINGS.items() if re.search(pattern, words)]
    if len(named) == 1 and not _TAUGHT_SETTING.search(words):
        given["setting"] = named[0]
    ways = "".join({"".join(found) for found in _TILTING.findall(words)})
    step = given.get("setting") == "downtilt" and given.get("by")
    if ways in ("up", "down") and step and isinstance(step, int | float):
        given["by"] = abs(step) if ways == "down" else -abs(step)
    return given
