"""A program that follows the released manual keeps working. Later releases only add to it."""

from pathlib import Path

import pytest

from tests.released.interface import PARTS, facts

SECTIONS = (Path(__file__).parent / "interface.txt").read_text().strip().split("\n\n")
RELEASED = {heading: set(lines) for heading, *lines in map(str.splitlines, SECTIONS)}


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_all_that_the_release_offered_is_still_there(part):
    assert sorted(RELEASED[f"[{part.__name__}]"] - facts(part)) == []
