"""Reads an input with the options that `diagnose`, `chat` and `learn` share."""

from argparse import Namespace
from pathlib import Path

import cellsleuth
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.inputs import read_mapping


def load(
    arguments: Namespace,
    profile: Profile,
    source: Path | str,
    cells: Path | None = None,
    config: Path | None = None,
    signaling: Path | None = None,
) -> Scenario:
    mapped = read_mapping(arguments.columns) if arguments.columns else {}
    return cellsleuth.load(
        source,
        cells=cells,
        config=config,
        signaling=signaling,
        threshold_mbps=profile.target_mbps if arguments.threshold is None else arguments.threshold,
        columns=mapped | dict(arguments.column),
        date_order=arguments.date_order,
    )
