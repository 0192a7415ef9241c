"""The record of a campaign, which `diagnose --json` prints. docs/output.md describes each key."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from cellsleuth.campaign.campaign import campaign_of
from cellsleuth.campaign.spots import Hit
from cellsleuth.diagnosis.record import (
    Record,
    drop_record,
    log_record,
    plan_record,
    reasoning_record,
    what_if_record,
)
from cellsleuth.diagnosis.result import Diagnosis

SCHEMA = 1


@dataclass(frozen=True)
class Skipped:
    """An input of a batch that could not be read."""

    name: str
    message: str


def batch_record(diagnoses: Sequence[Diagnosis], skipped: Sequence[Skipped] = ()) -> Record:
    """Each of its `drops` is a function that gives that drop's record.

    Those are most of the record by size, and so need never all be in memory at once.
    """
    campaign = campaign_of(diagnoses)
    targets = {diagnosis.threshold_mbps for diagnosis in diagnoses}
    together = list(campaign.kpis_by_direction.values())
    several = len(diagnoses) > 1
    return {
        "schema": SCHEMA,
        "threshold_mbps": targets.pop() if len(targets) == 1 else None,
        "notes": [f"{d.source.name}: " * several + note for d in diagnoses for note in d.notes],
        "logs": [log_record(diagnosis) for diagnosis in diagnoses],
        "kpis": campaign.kpis and campaign.kpis.as_record(),
        "uplink_kpis": together[1].as_record() if len(together) > 1 else None,
        "skipped": [asdict(entry) for entry in skipped],
        "drops": [partial(_drop, hit) for hit in campaign.hits],
        "plan": plan_record(campaign[0].plan) if campaign else None,
        "what_if": what_if_record(campaign),
        "summary": {
            f"by_{by}": [asdict(loss) for loss in losses] for by, losses in campaign.losses.items()
        },
    }


def _drop(hit: Hit) -> Record:
    return {"log": hit.log} | drop_record(hit.verdict) | reasoning_record(hit.verdict)
