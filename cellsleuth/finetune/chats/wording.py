"""Words one chat question from a template, and notes the call that it asks for.

phrases.toml builds questions from parts. questions/ has whole ones, a file for each tool. All of
them are model-written.
"""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from cellsleuth.graphs.chat.routing import CARDINALS, ORDINALS

_WHOLE_SHARE = 0.75
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)(?:=(\w+))?\}")

# A setting's lowest and highest value, its largest step, and its unit.
_RANGES = {
    "downtilt": (0, 15, 8, "{degrees}"),
    "height": (8, 60, 15, "{metres}"),
    "vertical_beamwidth": (4, 30, 10, "{degrees}"),
    "a3_offset": (-2, 10, 5, "{db}"),
    "a2_threshold": (-125, -85, 12, "( dbm| dbm|dbm|)"),
    "pdcch_symbols": (1, 3, 2, ""),
    "pci": (0, 1007, 0, ""),
    "add_neighbor": (0, 1007, 0, ""),
}
_PHRASES = {
    "cell": "(pci |pci |pci |pci |cell |cell |sector ||){pci}",
    "at": "(at|at|at|at|at|around|at about|@|at time|for) {time}",
    "in": "(|||||||| here| there| (in|for|during|on|at) {drop}| (in|for|during) {drop}"
    "| (in|during) (the|this|that) drop)",
    "whose": "(the {setting}|{setting}|{its} {setting}|{its} {setting}|{cell}'s {setting}"
    "|the {setting} (of|on|for) {cell}|{cell} {setting}|the serving cell's {setting})",
}
_PRONOUNS = {
    "it": "it|it|it|it|that cell|that one|this cell",
    "its": "its|its|its|its|that cell's|it's",
    "that_cell": "that cell|this cell|that pci|that sector",
}


@cache
def phrases() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))


@cache
def whole_questions(name: str) -> list[str]:
    return files(__package__).joinpath("questions", f"{name}.txt").read_text("utf-8").splitlines()


@dataclass
class Wording:
    random: Random
    focus: int | None
    """The cell that "it" means."""
    arguments: dict[str, Any] = field(default_factory=dict)
    topics: list[str] = field(default_factory=list)

    def ask(self, name: str, from_parts: list[str]) -> str:
        whole = self.random.random() < _WHOLE_SHARE
        return self.say(self.random.choice(whole_questions(name) if whole else from_parts))

    def say(self, template: str) -> str:
        text = f"({template})"
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda found: self.random.choice(found[1].split("|")), text)
        return _SLOT.sub(lambda slot: self.say(self._fill(slot[1], slot[2])), text)

    def _fill(self, slot: str, fixed: str | None) -> str:
        random, words = self.random, phrases()["words"] | _PHRASES
        if fixed:
            self.arguments[slot] = fixed
            return ""
        if slot in _PRONOUNS:
            self.arguments.setdefault("pci", self.focus)
            return _PRONOUNS[slot]
        match slot:
            case "topic":
                self.topics.append(random.choice(list(phrases()["topics"])))
                return str(phrases()["topics"][self.topics[-1]])
            case "quantity":
                self.arguments[slot] = random.choice(list(phrases()["quantities"]))
                return str(phrases()["quantities"][self.arguments[slot]])
            case "setting":
                return str(phrases()["settings"][self._setting()])
            case "value" | "up" | "down":
                return self._amount(slot)
            case "old":
                return Wording(random, None, {"setting": self._setting()}).say("{value}")
            case "drop":
                return self._drop()
            case "time":
                return self._time()
            case "pci" | "first" | "number":
                self.arguments[slot] = random.randrange(1, random.choice((100, 504, 1008)))
                return str(self.arguments[slot])
        return str(words[slot])

    def _setting(self) -> str:
        drawn = self.random.choice(["downtilt", "downtilt", "a3_offset", *phrases()["settings"]])
        return str(self.arguments.setdefault("setting", drawn))

    def _amount(self, slot: str) -> str:
        low, high, step, unit = _RANGES[self._setting()]
        size: float = self.random.randint(*((low, high) if slot == "value" else (1, step)))
        if unit and self.random.random() < 0.1:
            size += 0.5
        self.arguments["value" if slot == "value" else "by"] = -size if slot == "down" else size
        spelled = size in range(len(CARDINALS)) and self.random.random() < 0.12
        return f"{CARDINALS[int(size)] if spelled else size}{unit}"

    def _drop(self) -> str:
        kind, number = self.random.random(), self.random.randint(1, 10)
        if kind < 0.16:
            self.arguments["drop"] = self.random.choice(list(phrases()["drops"]))
            return str(phrases()["drops"][self.arguments["drop"]])
        if kind > 0.8:
            number = self.random.randint(11, self.random.choice((30, 300)))
        self.arguments["drop"] = number
        if kind < 0.36:
            short = f"{number}{ORDINALS[number][-2:]}"
            return f"the ({ORDINALS[number]}|{ORDINALS[number]}|{short}) ({{a_drop}}|drop|one)"
        if kind < 0.42:
            return f"drop (number |){CARDINALS[number]}"
        return f"(drop |drop |drop |{{a_drop}} |drop number |drop no. |#){number}"

    def _time(self) -> str:
        hour, minute, second = (self.random.randrange(limit) for limit in (24, 60, 60))
        day = f"20{self.random.randint(20, 29)}-{hour // 2 + 1:02}-{minute // 3 + 1:02} "
        forms = f"{hour:02}:{minute:02}:{second:02}", f"{hour}:{minute:02}:{second:02}"
        choices = [*forms, f"{hour:02}:{minute:02}", day + forms[0], f"{forms[0]}.5"]
        self.arguments["time"] = self.random.choices(choices, (40, 6, 4, 2, 1))[0]
        return str(self.arguments["time"])


def as_typed(question: str, random: Random) -> str:
    """With the small talk, the haste and the slips of someone at a keyboard."""
    small_talk = Wording(random, None)
    words = question.split()
    if random.random() < 0.1:
        words = [word for word in words if word not in ("the", "a", "an")] or words
    long = [index for index, word in enumerate(words) if word.isalpha() and len(word) > 5]
    if long and random.random() < 0.1:
        word = words[index := random.choice(long)]
        if word not in (*CARDINALS, *ORDINALS):
            at = random.randrange(2, len(word) - 1)
            words[index] = word[:at] + word[at + 1] + random.choice(("", word[at])) + word[at + 2 :]
    opening = small_talk.say("{opening} ") if random.random() < 0.15 else ""
    closing = small_talk.say("( |, ){closing}") if random.random() < 0.08 else ""
    return opening + " ".join(words) + closing + random.choice(("?", "?", "?", "", "", "."))
