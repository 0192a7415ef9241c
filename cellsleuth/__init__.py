"""Root causes of throughput drops in 5G drive tests. This module is the whole Python API."""

from collections.abc import Callable, Coroutine, Iterable, Mapping
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.errors import CellsleuthError, InputError, ModelError

# The imports that cost time wait for the first call, so that the command line starts at once.
if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool

    from cellsleuth.audit.findings import Audit
    from cellsleuth.campaign.campaign import Campaign
    from cellsleuth.campaign.compare.comparison import Comparison
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.diagnosis.result import Diagnosis, OnCheck, Plan
    from cellsleuth.drive.scenario import Direction, Scenario
    from cellsleuth.graphs.modes import Mode
    from cellsleuth.readers.tables.times import DateOrder

__all__ = [
    "CellsleuthError",
    "InputError",
    "ModelError",
    "adiagnose",
    "audit_network",
    "compare",
    "diagnose",
    "diagnose_campaign",
    "langchain_tools",
    "load",
    "plan",
    "what_if",
]


def load(
    source: str | PathLike[str],
    *,
    cells: str | PathLike[str] | None = None,
    config: str | PathLike[str] | None = None,
    signaling: str | PathLike[str] | None = None,
    threshold_mbps: float | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    direction: Direction | None = None,
) -> Scenario:
    """Reads a drive log or a question from a file, or a question from its text of several lines.

    The target is the question's, else `threshold_mbps`, else derived from the log. `columns`
    names headers that are not recognised, as in {"throughput": "App rate DL [kbps]"}. `direction`
    is "downlink" or "uplink", by default the one that carries more.
    """
    from cellsleuth.readers.inputs import read_scenario

    files = {"cells": cells, "config": config, "signaling": signaling}
    return read_scenario(
        source if isinstance(source, str) and "\n" in source else Path(source),
        threshold_mbps,
        {role: Path(path) for role, path in files.items() if path is not None},
        columns or {},
        date_order,
        direction,
    )


def diagnose(
    source: Scenario | str | PathLike[str],
    *,
    mode: Mode = "agent",
    model: str | PathLike[str] | BaseChatModel | None = None,
    base_url: str | None = None,
    profile: str | PathLike[str] | None = None,
    intent: str | None = None,
    on_check: OnCheck | None = None,
) -> Diagnosis:
    """Finds the root cause of each drop in a scenario, or in what `load` reads.

    `model` is a folder, a name on the server at `base_url`, or any LangChain chat model. The
    default is the shipped model, in this process. `intent` overrules the profile, as in
    "cells may reach 5 km, ignore speed". `on_check` sees each check as it runs.
    """
    from cellsleuth.diagnosis.scenarios import diagnose_scenario
    from cellsleuth.graphs.modes import solver

    scenario, chosen = _prepared(source, profile, intent)
    solve = solver(mode, str(model) if isinstance(model, PathLike) else model, base_url)
    return diagnose_scenario(scenario, solve, chosen, on_check)


def diagnose_campaign(
    sources: Iterable[Scenario | str | PathLike[str]], **options: Any
) -> Campaign:
    """The diagnoses of several drives, with their joint `kpis` and ranked `losses`.

    Each verdict is weighed against the other passes of its place. `options` are `diagnose`'s.
    """
    from cellsleuth.campaign.campaign import Campaign

    return Campaign([diagnose(source, **options) for source in _several(sources)])


def compare(
    before: Iterable[Scenario | str | PathLike[str]],
    after: Iterable[Scenario | str | PathLike[str]],
    *,
    threshold_mbps: float | None = None,
    **options: Any,
) -> Comparison:
    """Which trouble spots are fixed, still there or new, and the KPIs side by side.

    Both sets take `threshold_mbps`, else the profile's target, else the median of those of the
    drives before. `options` are `diagnose`'s.
    """
    from cellsleuth.campaign.compare import comparison
    from cellsleuth.drive.lost_time.target import with_target

    chosen = options.get("profile"), options.get("intent")
    old, new = ([_prepared(each, *chosen)[0] for each in _several(s)] for s in (before, after))
    if not (old and new):
        raise InputError("A comparison needs at least one drive before and one after.")
    given = _prepared(old[0], *chosen)[1].target_mbps if threshold_mbps is None else threshold_mbps
    target = (
        comparison.one_target([each.threshold_mbps for each in old]) if given is None else given
    )
    return comparison.compare(
        diagnose_campaign([with_target(each, target) for each in old], **options),
        diagnose_campaign([with_target(each, target) for each in new], **options),
        given is None and any(each.source.target_is_derived for each in old),
    )


def _several(sources: Iterable[Any]) -> Iterable[Scenario | str | PathLike[str]]:
    """One path is not a list of its letters."""
    return sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]


def _on_a_thread[**P, T](function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(function, assigned=("__module__", "__doc__"))
    async def run(*arguments: P.args, **options: P.kwargs) -> T:
        from asyncio import to_thread

        return await to_thread(function, *arguments, **options)

    return run


adiagnose = _on_a_thread(diagnose)
"""`diagnose` on a worker thread, so that the event loop stays free. `on_check` runs there too."""


def audit_network(
    *logs: Scenario | str | PathLike[str],
    cells: str | PathLike[str],
    config: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Audit:
    """Checks a cell table and its configuration, and holds them against any logs.

    A log is a file, or what `load` returned. Each of the result's `findings` has a `kind`, its
    `pcis`, its `evidence`, an `action` and the proposed `changes`.
    """
    from cellsleuth.audit.checks import audit_tables
    from cellsleuth.readers.formats.opening import Hints
    from cellsleuth.readers.network.companions import read_network

    hints = Hints(tuple((columns or {}).items()), date_order)
    tables = read_network(Path(cells), None if config is None else Path(config), hints)
    read = partial(load, cells=cells, config=config, columns=columns, date_order=date_order)
    drives = (read(log) if isinstance(log, str | PathLike) else log for log in logs)
    return audit_tables(tables, [drive.log for drive in drives])


def langchain_tools(
    source: Scenario | str | PathLike[str],
    *,
    profile: str | PathLike[str] | None = None,
    intent: str | None = None,
) -> list[BaseTool]:
    """The diagnosis, every measurement and the what-if, as tools for your own agent.

    They load no model. A wrong call returns a message that says how to mend it.
    """
    from cellsleuth.tools.analysis import Analysis
    from cellsleuth.tools.langchain import as_tools

    return as_tools(Analysis(*_prepared(source, profile, intent)))


def plan(diagnoses: Iterable[Diagnosis]) -> Plan:
    """The changes for several drives of one network together. One drive's are in its `plan`."""
    from cellsleuth.campaign.campaign import Campaign
    from cellsleuth.diagnosis.result import Plan

    together = Campaign(list(diagnoses))
    return together[0].plan if together else Plan()


def what_if(scenario: Scenario, change: str) -> Scenario:
    """The scenario with one cell's setting changed, as in "455:downtilt=4", to diagnose again.

    That diagnosis has the prediction, in `what_if`. For several changes, call this for each.
    """
    from cellsleuth.radio import changes

    return changes.what_if(scenario, changes.parse_change(change))


def _prepared(
    source: Scenario | str | PathLike[str],
    profile: str | PathLike[str] | None,
    intent: str | None,
) -> tuple[Scenario, Profile]:
    from cellsleuth.diagnosis.profiles.intent import with_intent
    from cellsleuth.diagnosis.profiles.profile import load_profile

    chosen = with_intent(load_profile(None if profile is None else Path(profile)), intent)
    if isinstance(source, str | PathLike):
        source = load(source, threshold_mbps=chosen.target_mbps)
    return source, chosen
