"""One answer to one question, as it is stored."""

from typing import Any

from pydantic import BaseModel, Field

from cellsleuth.runs.journal import Entry


class Offer(BaseModel, frozen=True):
    """What an option's label stands for, however the options were shuffled."""

    meaning: str
    """Its causes' names, or its own words if it matches none."""
    dataset_label: str


class Effort(BaseModel, frozen=True):
    """Over all of the model's replies. Tokens are None where a server does not count them."""

    replies: int = 0
    words: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    tool_calls: int = 0
    failed_calls: int = 0


class StoredAnswer(Entry, frozen=True):
    row: str
    id: str
    sample: int
    answer: str | None = None
    """The right label. Every label is one of the question as it was asked."""
    label: str | None = None
    first_label: str | None = None
    reflected_label: str | None = None
    """The model's last answer: its second if the verifier sent it back, else its first."""
    cause: str | None = None
    first_cause: str | None = None
    decided_by: str | None = None
    confidence: float | None = None
    seconds: float = 0
    effort: Effort = Effort()
    offers: dict[str, Offer] = Field(default_factory=dict)
    question: str = ""
    trace: list[dict[str, Any]] = Field(default_factory=list)
    """The conversation, in chat format."""
    explanation: str = ""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.row, self.id, self.sample
