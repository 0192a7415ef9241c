"""The record of a campaign, which `diagnose --json` prints. docs/output.md describes each key."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from cellsleuth.campaign.campaign import Campaign
from cellsleuth.diagnosis.record import (
    Record,
    drop_record,
    log_record,
    plan_record,
    reasoning_record,
    what_if_record,
)

SCHEMA = 1


@dataclass(frozen=True)
class Skipped:
    """An input of a batch that could not be read."""

    name: str
    message: str


def batch_record(campaign: Campaign, skipped: Sequence[Skipped] = ()) -> Record:
    """All but the `drops`, which are most of it by size."""
    targets = {diagnosis.threshold_mbps for diagnosis in campaign}
    together = list(campaign.kpis_by_direction.values())
    several = len(campaign) > 1
    return {
        "schema": SCHEMA,
        "threshold_mbps": targets.pop() if len(targets) == 1 else None,
        "notes": [f"{d.source.name}: " * several + note for d in campaign for note in d.notes],
        "logs": [log_record(diagnosis) for diagnosis in campaign],
        "kpis": campaign.kpis and campaign.kpis.as_record(),
        "uplink_kpis": together[1].as_record() if len(together) > 1 else None,
        "skipped": [asdict(entry) for entry in skipped],
        "plan": plan_record(campaign[0].plan) if campaign else None,
        "what_if": what_if_record(campaign),
        "unexplained": [each.as_record() for each in campaign.unexplained],
        "summary": {
            f"by_{by}": [asdict(loss) for loss in losses] for by, losses in campaign.losses.items()
        },
    }


def drop_records(campaign: Campaign) -> Iterator[Record]:
    for hit in campaign.hits:
        yield {"log": hit.log} | drop_record(hit.verdict) | reasoning_record(hit.verdict)
