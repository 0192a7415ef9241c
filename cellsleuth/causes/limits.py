"""The limits that checks compare with. A cause declares its own, and a profile sets them."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Phrasing:
    """How a limit is stated in words."""

    units: Mapping[str, float]
    """The factor from each unit to the limit's own."""
    intent: str = ""
    """A pattern that a clause of an intent must hold, beside a number with one of the units."""
    option: str = ""
    """A pattern that captures the number and its unit in a question's option."""


@dataclass(frozen=True)
class Limit:
    name: str
    default: float
    learned: tuple[float, float] | None = None
    """The range in which learning may move it, from where its cause holds most to least."""
    phrasing: Phrasing | None = None


@dataclass(frozen=True)
class Limits:
    values: Mapping[str, float]
    stated: frozenset[str] = frozenset()
    """Those that a question or an intent set. The log's own good samples do not move them."""

    def __getitem__(self, limit: Limit) -> float:
        return self.values[limit.name]

    def is_stated(self, limit: Limit) -> bool:
        return limit.name in self.stated

    def changed(self, values: Mapping[str, float]) -> Limits:
        return Limits({**self.values, **values}, self.stated)

    def stating(self, values: Mapping[str, float]) -> Limits:
        return Limits({**self.values, **values}, self.stated.union(values))
