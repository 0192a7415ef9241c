"""How often a place failed, of the times that it was driven."""

from dataclasses import dataclass

_TELLING_PASSES = 3


@dataclass(frozen=True)
class Recurrence:
    passes: int
    failed: int

    @property
    def is_one_off(self) -> bool:
        return self.passes >= _TELLING_PASSES and self.failed == 1

    @property
    def is_lasting(self) -> bool:
        return self.failed == self.passes >= _TELLING_PASSES

    def __str__(self) -> str:
        return f"{self.failed} of {self.passes} pass{'es' * (self.passes != 1)}"
