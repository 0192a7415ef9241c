"""Seconds lost, ranked by cell, by place or by cause."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from cellsleuth.campaign.spots import Hit, costliest
from cellsleuth.diagnosis.recurrence import Recurrence
from cellsleuth.diagnosis.result import Verdict


@dataclass(frozen=True)
class Loss:
    name: str
    seconds: float
    drops: int
    cause: str
    """The cause that cost most here."""
    action: str | None
    """The fix for that cause's longest drop."""
    passes: int | None = None
    failed_passes: int | None = None


def loss_of(name: str, hits: Sequence[Hit], recurrence: Recurrence | None = None) -> Loss:
    main = costliest(hits).verdict
    return Loss(
        name,
        round(sum(hit.seconds for hit in hits), 1),
        len({(hit.log, hit.verdict.drop) for hit in hits}),
        main.cause,
        main.fix.action if main.fix else None,
        recurrence.passes if recurrence else None,
        recurrence.failed if recurrence else None,
    )


def ranked(losses: Iterable[Loss]) -> list[Loss]:
    return sorted(losses, key=lambda loss: -loss.seconds)


def ranked_by(name_of: Callable[[Verdict], str], hits: Iterable[Hit]) -> list[Loss]:
    groups: dict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        groups[name_of(hit.verdict)].append(hit)
    return ranked(loss_of(name, group) for name, group in groups.items())
