"""Failures that a user can put right. The command line prints them and exits 2."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class CellsleuthError(Exception):
    """Says what was found, where, and what to do."""


class InputError(CellsleuthError):
    """A question, dataset, profile or argument cannot be used."""


class ModelError(CellsleuthError):
    """The model cannot be downloaded, loaded or reached."""


class PromptTooLongError(ModelError):
    """One prompt does not fit the model. Other prompts may."""


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"]))
    return f"{where}: {problem['msg']}" if where else problem["msg"]
