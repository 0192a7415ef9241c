"""The record of a diagnosis as the JSON document of `diagnose --json`."""

import json
from collections.abc import Sequence
from operator import call

from cellsleuth.campaign.record import Skipped, batch_record
from cellsleuth.diagnosis.result import Diagnosis


def as_json(
    diagnoses: Sequence[Diagnosis], skipped: Sequence[Skipped] = (), indent: int | None = None
) -> str:
    """Indenting costs json its fast encoder."""
    return json.dumps(
        batch_record(diagnoses, skipped), indent=indent, allow_nan=False, default=call
    )
