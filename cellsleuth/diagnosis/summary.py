"""Seconds lost over one or more drives, ranked by cell, by place and by cause."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.drive.earth import distance_m

PLACE_RADIUS_M = 200


@dataclass(frozen=True)
class Loss:
    name: str
    seconds: float
    drops: int
    cause: str
    """The cause that cost most here."""
    action: str | None
    """The fix for that cause's longest drop."""


def ranked_losses(diagnoses: Sequence[Diagnosis]) -> dict[str, list[Loss]]:
    verdicts = sorted((v for d in diagnoses for v in d.drops), key=lambda v: -v.drop.seconds)
    names: dict[str, list[str | None]] = {
        "cell": [cell_name(verdict) for verdict in verdicts],
        "place": _places(verdicts),
        "cause": [verdict.cause for verdict in verdicts],
    }
    return {by: ranked(verdicts, names[by]) for by in names}


def ranked(verdicts: Sequence[Verdict], names: Sequence[str | None]) -> list[Loss]:
    groups: dict[str, list[Verdict]] = defaultdict(list)
    for verdict, name in zip(verdicts, names, strict=True):
        if name:
            groups[name].append(verdict)
    losses = []
    for name, group in groups.items():
        seconds: dict[str, float] = defaultdict(float)
        for verdict in group:
            seconds[verdict.cause] += verdict.drop.seconds
        cause = max(seconds, key=seconds.__getitem__)
        fix = next(verdict.fix for verdict in group if verdict.cause == cause)
        total = round(sum(seconds.values()), 1)
        losses.append(Loss(name, total, len(group), cause, fix.action if fix else None))
    return sorted(losses, key=lambda loss: -loss.seconds)


def cell_name(verdict: Verdict) -> str | None:
    cell = verdict.drop.cell
    return f"{cell} on site {verdict.site}" if verdict.site else cell


def _places(verdicts: Sequence[Verdict]) -> list[str | None]:
    """A drop belongs to the place of the first, and so longest, drop within the radius."""
    centres = np.empty((len(verdicts), 2))
    count = 0
    names: list[str | None] = []
    for verdict in verdicts:
        if verdict.place is None:
            names.append(None)
            continue
        latitude, longitude = centres[count] = verdict.place
        apart_m = distance_m(longitude, latitude, centres[: count + 1, 1], centres[: count + 1, 0])
        first = int(np.argmax(apart_m <= PLACE_RADIUS_M))
        count += first == count
        names.append(f"{centres[first, 0]:.5f}, {centres[first, 1]:.5f}")
    return names
