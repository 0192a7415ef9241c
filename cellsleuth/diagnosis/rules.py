"""The chain's own verdict: all of `rules` mode, and the last step of the agent."""

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import factors
from cellsleuth.diagnosis.chain import Chain
from cellsleuth.diagnosis.explain import explain
from cellsleuth.diagnosis.result import Checks, OnCheck, Verdict
from cellsleuth.drive.drops import place


def decide(chain: Chain, done: Checks, on_check: OnCheck) -> Verdict:
    """Runs the checks that are not yet done, so that the result shows every cause."""
    scenario, drop = chain.scenario, chain.drop
    checks = []
    for candidate in chain.causes:
        check = done.get(candidate.name)
        if check is None:
            check = chain.check(candidate)
            on_check(check)
        checks.append(check)
    cause = chain.verdict(checks)
    if cause:
        label = chain.label(cause)
    else:
        label = chain.nearest_label(checks) if scenario.options else None
    notes = tuple(
        f"Option {choice.label} was not checked, as it matches no known cause: {choice.text[:200]}"
        for choice in chain.choices
        if not choice.causes
    )
    changed, fix, belief = factors(scenario, drop), chain.fix(checks), chain.belief(checks)
    cell = None if drop.pci is None else scenario.cell(drop.pci, drop.served_rows[0])
    return Verdict(
        drop,
        cause.name if cause else UNDETERMINED,
        label,
        "rules",
        tuple(checks),
        explain(chain, checks, changed, label, fix, belief),
        changed,
        chain.contributing(checks),
        fix,
        place(scenario.log, drop),
        cell.site if cell else "",
        belief,
        account(scenario, drop),
        notes=notes,
        other_changes=chain.other_changes(checks),
    )
