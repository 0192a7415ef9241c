"""Root causes of throughput drops in 5G drive tests. This module is the whole Python API."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cellsleuth.errors import CellsleuthError, InputError, ModelError

# The imports that cost time wait for the first call, so that the command line starts at once.
if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from cellsleuth.drive.scenario import Scenario
    from cellsleuth.graphs.modes import Mode
    from cellsleuth.graphs.result import Diagnosis, OnCheck

__all__ = ["CellsleuthError", "InputError", "ModelError", "diagnose", "load"]


def load(source: str | PathLike[str], *, threshold_mbps: float | None = None) -> "Scenario":
    """Reads a question from a file, or from its own text if that has several lines.

    `threshold_mbps` is the target for a question that states none.
    """
    from cellsleuth.drive.question import MAX_QUESTION_MB, read_question
    from cellsleuth.files import read_text

    if isinstance(source, str) and "\n" in source:
        return read_question(source, threshold_mbps)
    text = read_text(Path(source), MAX_QUESTION_MB)
    try:
        return read_question(text, threshold_mbps)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def diagnose(
    source: "Scenario | str | PathLike[str]",
    *,
    mode: "Mode" = "agent",
    model: "str | PathLike[str] | BaseChatModel | None" = None,
    base_url: str | None = None,
    profile: str | PathLike[str] | None = None,
    on_check: "OnCheck | None" = None,
) -> "Diagnosis":
    """Finds the root cause of each drop in a scenario, or in what `load` reads.

    `model` is a folder, a name on the server at `base_url`, or any LangChain chat model. The
    default is the shipped model, in this process. `on_check` sees each check as it runs.
    """
    from cellsleuth.causes.profile import load_profile
    from cellsleuth.graphs.modes import diagnose_scenario, solver

    scenario = load(source) if isinstance(source, str | PathLike) else source
    chosen = load_profile(None if profile is None else Path(profile))
    solve = solver(mode, str(model) if isinstance(model, PathLike) else model, base_url)
    return diagnose_scenario(scenario, solve, chosen, on_check)
