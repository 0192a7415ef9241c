"""Technologies and events, by the words that columns.toml lists for them."""

import re
from math import nan

from cellsleuth.readers.headers.columns import DATA


def generation_named(text: str) -> float:
    return float(_first_match("generations", text) or nan)


def event_named(text: str) -> str:
    """The kind of event, or "" if it is of no use."""
    return _first_match("events", text)


def _first_match(section: str, text: str) -> str:
    words = text[:200].casefold().replace("_", " ")
    return next((key for key, pattern in DATA[section].items() if re.search(pattern, words)), "")
