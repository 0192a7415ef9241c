"""The chain in words: the lost Mbps, each check, the causal path, the fix and the box."""

from collections.abc import Sequence
from math import isnan

from cellsleuth.causes.cause import Cause, Fix
from cellsleuth.causes.evidence.account import FACTORS, Account, account
from cellsleuth.causes.evidence.contrast import Factor
from cellsleuth.causes.measurement import Unknown
from cellsleuth.diagnosis.chain import Belief, Chain, Check
from cellsleuth.diagnosis.graph import causal_path
from cellsleuth.drive.units import rate

# Of the lost Mbps.
_NOTICEABLE = 0.01


def explain(
    chain: Chain,
    checks: Sequence[Check],
    factors: Sequence[Factor],
    label: str | None,
    fix: Fix | None,
    belief: Belief,
) -> str:
    cause = chain.verdict(checks)
    lines = [
        lost_mbps(account(chain.scenario, chain.drop)),
        _symptom(chain),
        changed_factors(factors),
    ]
    labels = {each.name: chain.label(each) for each in chain.causes}
    decided = next((i for i, check in enumerate(checks) if check.cause is cause), len(checks))
    for position, (check, left) in enumerate(zip(checks, belief.left, strict=True)):
        if check.status != "unknown":
            lines.append(_step(chain, check, cause))
            if position <= decided and chain.label(check.cause):
                codes = " ".join([labels[name] or name for name in left])
                lines[-1] += f" Left: {codes or 'none'}."
    lines += [f"- {line}" for line in _unknowns(checks)]
    if cause:
        lines.append(f"Root cause: {' -> '.join(causal_path(cause))}.")
    elif label:
        lines.append(f"The cause is undetermined: no option holds. The nearest is {label}.")
    else:
        lines.append("The cause is undetermined: no check holds.")
    lines += [confidence(belief, checks)] if cause else []
    lines += [f"Fix: {fix.action}"] if fix else []
    return "\n".join([*lines, f"\\boxed{{{label}}}"] if label else lines)


def confidence(belief: Belief, checks: Sequence[Check]) -> str:
    text = f"Confidence {min(belief.confidence or 0, 0.99):.0%}."
    if belief.recurrence:
        text += f" This place failed on {belief.recurrence}."
    if not belief.close_call:
        return text
    rival = next((check for check in checks if check.cause.name == belief.runner_up), None)
    title = rival.cause.title if rival else "no known cause"
    unchecked = ", which could not be checked" if rival and rival.status == "unknown" else ""
    lead = "The evidence favours" if belief.outweighed else "A close call with"
    return f"{text} {lead} {title} ({belief.runner_up_probability:.0%}){unchecked}."


def lost_mbps(loss: Account) -> str:
    if isnan(loss.lost_mbps):
        return "The log has no good samples to measure the loss against."
    total = f"{rate(loss.lost_mbps)} Mbps are lost, against {rate(loss.good_mbps)} on good samples"
    if not loss.by_factor:
        return f"{total}. The log has no factor of throughput that could explain them."
    parts = {f"to {FACTORS[factor]}": mbps for factor, mbps in loss.by_factor.items()}
    parts["unexplained"] = loss.unexplained_mbps
    noticeable = sorted(
        (part for part in parts.items() if abs(part[1]) >= _NOTICEABLE * loss.lost_mbps),
        key=lambda part: -part[1],
    )
    listed = (f"{'-' * (mbps < 0)}{rate(abs(mbps))} {what}" for what, mbps in noticeable)
    return f"{total}: {', '.join(listed)}."


def changed_factors(factors: Sequence[Factor]) -> str:
    worse = [f"{f.title} {f.good:g} to {f.during:g}" for f in factors if f.worse]
    groups = {
        "worse": worse,
        "unchanged": [factor.title for factor in factors if factor.worse is False],
        "not known": [factor.title for factor in factors if factor.worse is None],
    }
    parts = [f"{name}: {', '.join(titles)}" for name, titles in groups.items() if titles]
    return f"Against the good level, {'; '.join(parts)}."


def _unknowns(checks: Sequence[Check]) -> list[str]:
    """What is missing, and the causes that it would settle."""
    titles: dict[str, list[str]] = {}
    for check in checks:
        if isinstance(check.result, Unknown):
            titles.setdefault(check.result.needs, []).append(check.cause.title)
    return [f"Unknown without {needs}: {', '.join(names)}." for needs, names in titles.items()]


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _symptom(chain: Chain) -> str:
    drop = chain.drop
    samples = f"{drop.rows.size} sample{'' if drop.rows.size == 1 else 's'}"
    cell = f" The serving cell is {drop.cell}." if drop.cell else ""
    return (
        f"Throughput is under {chain.scenario.threshold_mbps:g} Mbps on {samples} from "
        f"{drop.start:%H:%M:%S} to {drop.end:%H:%M:%S}, at {rate(drop.mean_mbps)} Mbps on average."
        f"{cell}"
    )


def _step(chain: Chain, check: Check, verdict: Cause | None) -> str:
    if check.status == "ruled_out":
        outcome = "Ruled out"
    elif check.cause is verdict:
        outcome = "Holds"
    elif chain.label(check.cause):
        outcome = "Holds, but ranks lower"
    else:
        outcome = "Holds, but is not an option"
    return f"- {outcome}: {check.cause.title}. {sentence(check.finding)}"
