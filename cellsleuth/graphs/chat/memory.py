"""What a chat keeps from one turn to the next. All of it is stored as plain JSON values."""

from typing import Any

from pydantic import BaseModel

RECENT_TURNS = 8


class Turn(BaseModel):
    question: str
    reply: str
    tool_calls: list[dict[str, Any]] = []
    """Each has name, arguments, text, and either data or "error": true."""


class Memory(BaseModel):
    turns: list[Turn] = []
    """The most recent ones."""
    drop: int | None = None
    """The drop that a question is about if it names none."""
    pci: int | None = None
    """The cell that "it" means."""

    @property
    def last_call(self) -> dict[str, Any] | None:
        return next((turn.tool_calls[-1] for turn in self.turns[::-1] if turn.tool_calls), None)

    def after(self, turn: Turn) -> Memory:
        return self.model_copy(update={"turns": [*self.turns, turn][-RECENT_TURNS:]})
