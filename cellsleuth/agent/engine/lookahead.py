"""Guesses the next tokens from earlier text, so that one pass of the model can check many.

A guess only saves time: the model's own scores choose every token.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellsleuth.agent.engine.runtime import Lane

_REMEMBERED_TOKENS = 30_000
# The longer the ending that was seen before, the further what followed it is trusted.
_REACH = {32: 64, 16: 32, 8: 16, 4: 6, 2: 3}


class Recollection:
    """Recent conversations, a character for each token, which makes searching them fast."""

    def __init__(self) -> None:
        self._text = ""

    def add(self, tokens: Sequence[int]) -> None:
        self._text = (self._text + "".join(map(chr, tokens)))[-_REMEMBERED_TOKENS:]

    def guess(self, tokens: Sequence[int]) -> list[int]:
        own = "".join(map(chr, tokens))
        for length, reach in _REACH.items():
            for text in (self._text, own):
                if (found := text.rfind(own[-length:], 0, -1)) >= 0:
                    return list(map(ord, text[found + length :][:reach]))
        return []


class Lookahead:
    """The scores for one reply."""

    def __init__(self, lane: Lane, recollection: Recollection, stops: list[int], end: int) -> None:
        self._lane, self._recollection, self._stops, self._end = lane, recollection, stops, end
        self._checked: list[int] = []
        self._scores = np.empty((0, 0), np.float32)

    def scores(self, tokens: list[int]) -> NDArray[np.float32]:
        """For the token after these. Each call has more tokens than the last."""
        if tokens != self._checked[: len(tokens)]:
            guess = self._recollection.guess(tokens)[: self._end - len(tokens)]
            ending = next((i for i, token in enumerate(guess) if token in self._stops), None)
            self._checked = tokens + guess[:ending]
            self._scores = self._lane.logits(self._checked, len(self._checked) - len(tokens) + 1)
        row: NDArray[np.float32] = self._scores[len(tokens) - len(self._checked) - 1]
        return row
