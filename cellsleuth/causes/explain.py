"""Walks the chain in words: the symptom, each check, the causal path and the box."""

from collections.abc import Sequence

from cellsleuth.causes.catalogue import Cause
from cellsleuth.causes.chain import Chain, Check
from cellsleuth.causes.graph import causal_path


def explain(chain: Chain, checks: Sequence[Check], cause: Cause | None, label: str | None) -> str:
    lines = [symptom(chain), *(_step(chain, check, cause) for check in checks)]
    if cause:
        lines.append(f"The root cause is {cause.title}: {' -> '.join(causal_path(cause.title))}.")
    elif label:
        lines.append(f"The cause is undetermined: no option holds. The nearest is {label}.")
    else:
        lines.append("The cause is undetermined: no check holds.")
    return "\n".join([*lines, f"\\boxed{{{label}}}"] if label else lines)


def symptom(chain: Chain) -> str:
    drop = chain.drop
    samples = f"{drop.rows.size} sample{'' if drop.rows.size == 1 else 's'}"
    cell = "" if drop.pci is None else f" The serving cell is PCI {drop.pci}."
    return (
        f"Throughput is under {chain.scenario.threshold_mbps:g} Mbps on {samples} from "
        f"{drop.start:%H:%M:%S} to {drop.end:%H:%M:%S}, at {drop.mean_mbps:.0f} Mbps on average."
        f"{cell}"
    )


def _step(chain: Chain, check: Check, verdict: Cause | None) -> str:
    if check.status != "holds":
        outcome = "Unknown" if check.status == "unknown" else "Ruled out"
    elif check.cause == verdict:
        outcome = "Holds"
    elif chain.label(check.cause):
        outcome = "Holds, but ranks lower"
    else:
        outcome = "Holds, but is not an option"
    finding = check.finding
    return f"- {outcome}: {check.cause.title}. {finding[0].upper()}{finding[1:]}."
