"""Rewrites a question so that neither an option's label nor its place gives the answer away."""

import re
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from string import ascii_uppercase

from cellsleuth.drive.scenario import Option, Scenario
from cellsleuth.errors import InputError
from cellsleuth.readers.question import read_question
from cellsleuth.readers.question_text import split_tables

_HEADING = re.compile(r".{1,80}[:\uff1a]\W*|[^.?!:\uff1a]{1,40}")
_FAILED = "The options cannot be shuffled. Put each on one line, as in C1: ..."


def randomized(scenario: Scenario, seed: str) -> tuple[Scenario, dict[str, str]]:
    """The question with options and tables shuffled, and the new label for each old one."""
    random, options = Random(seed), scenario.options
    order = random.sample(options, len(options))
    labels = _labels(len(options), random)
    wanted = tuple(Option(new, old.text) for new, old in zip(labels, order, strict=True))
    text = _with_options(_shuffled_tables(scenario.question, random), options, wanted)
    shuffled = read_question(text, scenario.threshold_mbps)
    if shuffled.options != wanted:
        raise InputError(_FAILED)
    return shuffled, {old.label: new for new, old in zip(labels, order, strict=True)}


def _labels(count: int, random: Random) -> list[str]:
    """As 1, 2, 3 or M1, M2, M3 or A, B, C."""
    prefix = random.choice(["", random.choice(ascii_uppercase), None])
    if prefix is None and count <= len(ascii_uppercase):
        return list(ascii_uppercase[:count])
    return [f"{prefix or ''}{number}" for number in range(1, count + 1)]


def _with_options(text: str, old: Sequence[Option], new: Sequence[Option]) -> str:
    """Each line keeps its own bullet and punctuation."""
    parts, end = [], 0
    for before, after in zip(old, new, strict=True):
        words = r"[\s,;|\"]+".join(map(re.escape, before.text.split()))
        line = re.compile(rf"^(\W{{0,12}}){re.escape(before.label)}(\W{{1,16}}?){words}", re.M)
        found = line.search(text, end)
        if not found:
            raise InputError(_FAILED)
        parts += [text[end : found.start()], found[1], after.label, found[2], after.text]
        end = found.end()
    return "".join([*parts, text[end:]])


def _shuffled_tables(text: str, random: Random) -> str:
    lines = text.splitlines()
    tables = [table.lines for table in split_tables(text)[0] if table.lines.size]
    spans = sorted((_top(lines, int(rows[0]) - 1), int(rows[-1])) for rows in tables)
    if any(end > start for (_, end), (start, _) in pairwise(spans)):
        return text  # Tables that are interleaved cannot move.
    shuffled, position = [], 0
    for (start, end), moved in zip(spans, random.sample(spans, len(spans)), strict=True):
        shuffled += lines[position:start] + lines[slice(*moved)]
        position = end
    return "\n".join([*shuffled, *lines[position:], ""])


def _top(lines: list[str], first_row: int) -> int:
    """Where a table starts: at its heading if it has one, else at its header."""
    above = (index for index in reversed(range(first_row)) if re.search(r"\w", lines[index]))
    header, heading = next(above), next(above, None)
    if heading is None or not _HEADING.fullmatch(lines[heading].strip()):
        return header
    return header if re.search(r"[|\t,;]", lines[heading].strip()) else heading
