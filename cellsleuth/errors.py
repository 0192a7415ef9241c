"""Failures that a user can put right. The command line prints them and exits 2."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string.templatelib import Interpolation, Template, convert
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError


class CellsleuthError(Exception):
    """Says what was found, where, and what to do."""


@dataclass(frozen=True)
class Argument:
    """What a user can give, beside their files, to put a failure right."""

    name: Literal["columns", "threshold_mbps", "date_order", "direction"]
    """As `cellsleuth.load` and the server call it."""
    value: str | dict[str, str] = ""
    """For columns, the header of each field."""

    def __str__(self) -> str:
        """As Python takes it."""
        return f"{self.name}={self.value!r}" if self.value else self.name


class InputError(CellsleuthError):
    """A question, dataset, profile or argument cannot be used.

    A template string keeps each Argument in it apart, for an interface to spell in its own way.
    """

    def __init__(self, *parts: object) -> None:
        super().__init__(*_flattened(parts))

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, spell: Callable[[Argument], str]) -> str:
        return "".join(spell(part) if isinstance(part, Argument) else part for part in self.args)


class ModelError(CellsleuthError):
    """The model cannot be downloaded, loaded or reached."""


class PromptTooLongError(ModelError):
    """One prompt does not fit the model. Other prompts may."""


def _flattened(part: object) -> Iterator[str | Argument]:
    match part:
        case tuple() | Template():
            for inner in part:
                yield from _flattened(inner)
        case Interpolation(value=Template() | InputError() | Argument() as value):
            yield from _flattened(value)
        case Interpolation():
            yield format(convert(part.value, part.conversion), part.format_spec)
        case InputError():
            yield from part.args
        case _:
            yield part if isinstance(part, Argument) else str(part)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"]))
    return f"{where}: {problem['msg']}" if where else problem["msg"]
