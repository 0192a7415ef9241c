"""The chain's own verdict: all of `rules` mode, and the last step of the agent."""

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.causes.chain import Chain
from cellsleuth.causes.explain import explain
from cellsleuth.graphs.result import Checks, OnCheck, Verdict


def decide(chain: Chain, done: Checks, on_check: OnCheck) -> Verdict:
    """Runs the checks that are not yet done, so that the result shows every cause."""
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
        label = chain.nearest_label(checks) if chain.scenario.options else None
    notes = tuple(
        f"Option {choice.label} was not checked, as it matches no known cause: {choice.text[:200]}"
        for choice in chain.choices
        if not choice.causes
    )
    name = cause.name if cause else UNDETERMINED
    explanation = explain(chain, checks, cause, label)
    return Verdict(chain.drop, name, label, "rules", tuple(checks), explanation, notes=notes)
