"""Matches a question's options to causes by their wording, and reads the limits that they state."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cellsleuth.causes.catalogue import BY_NAME, CAUSES
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.scenario import Option
from cellsleuth.readers.tables.values import stated_number

_LONGEST_OPTION = 500


@dataclass(frozen=True)
class Choice:
    """An option and the names of the causes that it stands for: none, one or several."""

    label: str
    text: str
    causes: tuple[str, ...]


_EVERY_CAUSE = tuple(Choice(cause.code, cause.title, (cause.name,)) for cause in CAUSES)


def match_options(options: tuple[Option, ...]) -> tuple[Choice, ...]:
    """Without options, every cause is on offer under its own code."""
    if not options:
        return _EVERY_CAUSE
    return tuple(Choice(o.label, o.text, _meaning(o.text[:_LONGEST_OPTION])[0]) for o in options)


def choice_named(answer: str, choices: tuple[Choice, ...]) -> Choice | None:
    """The option that an answer means: by its label, its number alone, or its cause's name."""
    words = re.findall(r"\w+", answer.casefold().replace("\\_", "_"))
    label = words[0].replace("_", "") if words else ""
    for found in (
        [choice for choice in choices if choice.label.casefold() == label],
        [choice for choice in choices if label and re.sub(r"\D", "", choice.label) == label],
        [choice for choice in choices if "_".join(words) in choice.causes],
    ):
        if found:
            return found[0] if len(found) == 1 else None
    return None


def stated_limits(choices: tuple[Choice, ...], limits: Limits) -> Limits:
    stated = {
        limit: value
        for choice in choices
        for limit, value in _meaning(choice.text[:_LONGEST_OPTION])[1]
        # The operator's intent outranks the question.
        if limit not in limits.stated
    }
    return limits.stating(stated) if stated else limits


@lru_cache(maxsize=1024)
def _meaning(option: str) -> tuple[tuple[str, ...], tuple[tuple[str, float], ...]]:
    """The causes that an option's text stands for, and the limits that it states for them."""
    text, stated = plain(option), []
    causes = causes_in(text)
    for limit in (limit for name in causes for limit in BY_NAME[name].limits):
        phrasing = limit.phrasing
        if phrasing and phrasing.option and (match := re.search(phrasing.option, text)):
            value = stated_number(match[1]) * phrasing.units.get(match[2], 1)
            stated += [(limit.name, round(value, 6))] if value > 0 else []
    return causes, tuple(stated)


def plain(text: str) -> str:
    words = " ".join(text[:_LONGEST_OPTION].casefold().split())
    words = re.sub(r"(km|kilomet\w+) (per|an) hour", "km/h", words)
    return re.sub(r"(?:more than|over) (\d{1,2})(?=\)| times| hand)", _or_more, words)


def _or_more(count: re.Match[str]) -> str:
    return f"{int(count[1]) + 1} or more"


def causes_in(text: str) -> tuple[str, ...]:
    return tuple(cause.name for cause in CAUSES if re.search(cause.phrases, text))
