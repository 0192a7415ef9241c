r"""Finds the answer in \boxed{...}."""

import re

_BOX = re.compile(r"\\boxed ?\{+(?:\\[a-z]{1,10}\{)?([^{}]{0,200})\}")


def last_box(text: str) -> str | None:
    boxes: list[str] = _BOX.findall(text)
    return boxes[-1].strip() if boxes else None
