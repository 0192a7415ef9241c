"""The record of a diagnosis as the JSON document of `diagnose --json`."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from cellsleuth.campaign.campaign import campaign_of
from cellsleuth.campaign.record import Skipped, batch_record, drop_records
from cellsleuth.diagnosis.result import Diagnosis

_encoded = partial(json.dumps, allow_nan=False)


def as_json(diagnoses: Sequence[Diagnosis]) -> str:
    return "".join(json_parts(diagnoses))


def json_parts(
    diagnoses: Sequence[Diagnosis], skipped: Sequence[Skipped] = (), indent: int | None = None
) -> Iterator[str]:
    """One drop at a time, as those of a hundred logs come to hundreds of megabytes."""
    campaign = campaign_of(diagnoses)
    record, drops = batch_record(campaign, skipped), drop_records(campaign)
    if indent:
        yield _encoded(record | {"drops": list(drops)}, indent=indent)
        return
    yield _encoded(record | {"drops": []}).removesuffix("]}")
    for number, drop in enumerate(drops):
        yield ", " * (number > 0) + _encoded(drop)
    yield "]}"
