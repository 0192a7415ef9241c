"""Diagnoses a whole scenario in one of the modes. `rules` imports no model library."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from cellsleuth.causes.chain import Chain, build_chain
from cellsleuth.causes.profile import Profile
from cellsleuth.drive.drops import find_drops, find_pauses
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError
from cellsleuth.graphs.result import Diagnosis, OnCheck, Verdict
from cellsleuth.graphs.rules import decide

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from cellsleuth.agent.models import Model

Mode = Literal["agent", "plain", "rules"]
Solver = Callable[[Chain, OnCheck], Verdict]


def solver(mode: Mode, model: str | BaseChatModel | Model | None, base_url: str | None) -> Solver:
    if mode not in get_args(Mode):
        raise InputError(f"The mode must be one of {', '.join(get_args(Mode))}, not {mode}.")
    if mode == "rules":
        return lambda chain, on_check: decide(chain, {}, on_check)
    from cellsleuth.agent.models import Model, open_model
    from cellsleuth.graphs.diagnose import run_agent
    from cellsleuth.graphs.plain import run_plain

    if isinstance(model, str | None):
        opened = open_model(model, base_url, tools=mode == "agent" or model is not None)
    else:
        opened = model if isinstance(model, Model) else Model(model)
    if mode == "plain":
        return lambda chain, _: run_plain(chain, opened)
    return lambda chain, on_check: run_agent(chain, opened, on_check)


def diagnose_scenario(
    scenario: Scenario,
    solve: Solver,
    profile: Profile,
    on_check: OnCheck | None = None,
    progress: Callable[[Sequence[Chain]], Iterable[Chain]] = iter,
) -> Diagnosis:
    if profile.target_mbps and scenario.source.target_is_derived:
        source = replace(
            scenario.source, target="from the profile or the intent", target_is_derived=False
        )
        scenario = replace(scenario, threshold_mbps=profile.target_mbps, source=source)
    chains = [build_chain(scenario, drop, profile) for drop in find_drops(scenario)]
    verdicts = tuple(solve(chain, on_check or (lambda _: None)) for chain in progress(chains))
    notes = [
        *profile.notes,
        *scenario.notes,
        *(note for verdict in verdicts for note in verdict.notes),
    ]
    if profile.target_mbps not in (None, scenario.threshold_mbps):
        notes.append(
            f"The target stays {scenario.threshold_mbps:g} Mbps, as {scenario.source.target}."
        )
    if not verdicts:
        notes.append(f"Throughput has no drop below {scenario.threshold_mbps:g} Mbps.")
    return Diagnosis(
        scenario.threshold_mbps,
        tuple(dict.fromkeys(notes)),
        verdicts,
        find_pauses(scenario),
        scenario.source,
        is_question=bool(scenario.question),
    )
