"""Diagnoses every drop of a scenario."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cellsleuth.diagnosis.chain import Chain, build_chain
from cellsleuth.diagnosis.planning import planned
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.result import Diagnosis, OnCheck, Verdict
from cellsleuth.diagnosis.rules import decide
from cellsleuth.diagnosis.trial import barred_faults
from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.lost_time.assessment import assess
from cellsleuth.drive.lost_time.pauses import find_pauses
from cellsleuth.drive.scenario import Scenario
from cellsleuth.drive.track import track_of
from cellsleuth.radio.changes import as_driven
from cellsleuth.radio.plan.findings import route_of
from cellsleuth.radio.prediction import predicted
from cellsleuth.radio.twin.series import logged_series
from cellsleuth.radio.twin.usable import fit_of, objection

type Solver = Callable[[Chain, OnCheck], Verdict]


def by_rules(chain: Chain, on_check: OnCheck) -> Verdict:
    return decide(chain, {}, on_check)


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
    if profile.kpis.bin_m and "longitude" not in scenario.recorded:
        notes.append("The log has no GPS, so it has no part in KPIs by distance.")
    assessment = assess(scenario)
    if assessment == "good":
        notes.append(f"Throughput has no drop below {scenario.threshold_mbps:g} Mbps.")
    driven = as_driven(scenario)
    diagnosis = Diagnosis(
        scenario.threshold_mbps,
        tuple(dict.fromkeys(notes)),
        verdicts,
        find_pauses(scenario),
        scenario.source,
        is_question=bool(scenario.question),
        assessment=assessment,
        track=track_of(scenario),
        kpi_settings=profile.kpis,
        seconds_under_target=float(logged_series(driven).lost_s.sum()),
        fit=fit_of(driven),
        not_predicted=objection(driven),
        what_if=predicted(scenario),
        route=route_of(driven, barred_faults(profile)),
    )
    return planned([diagnosis])[0]
