"""Failures that a user can put right. The command line prints them and exits 2."""


class CellsleuthError(Exception):
    """Says what was found, where, and what to do."""


class InputError(CellsleuthError):
    """A question, dataset, profile or argument cannot be used."""


class ModelError(CellsleuthError):
    """The model cannot be downloaded, loaded or reached."""


class PromptTooLongError(ModelError):
    """One prompt does not fit the model. Other prompts may."""
