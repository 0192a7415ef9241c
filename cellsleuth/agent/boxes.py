r"""Finds the answer in \boxed{...}."""

import re

_BOX = re.compile(r"\\boxed ?\{+(?:\\[a-z]{1,10}\{)?([^{}]{0,200})\}")


def boxes(text: str) -> list[str]:
    return [content.strip() for content in _BOX.findall(text)]


def last_box(text: str) -> str | None:
    return next(reversed(boxes(text)), None)
