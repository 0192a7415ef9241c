"""cellsleuth compare"""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.cli import printable
from cellsleuth.cli.diagnose import add_options, batch, check_reports, report_skipped
from cellsleuth.cli.loading import load
from cellsleuth.cli.options import chosen_profile
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.report.comparison.formats import ComparisonReport


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    logs: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "LOG"}
    add("--before", **logs, required=True, help="the drives before the changes")
    add("--after", **logs, required=True, help="the drives after them")
    add("--after-cells", type=Path, metavar="F", help="the cell table, if it changed")
    add("--after-config", type=Path, metavar="F", help="the configuration, if it changed")
    add_options(command)


def run(arguments: Namespace) -> None:
    from cellsleuth.campaign.compare.record import comparison_record
    from cellsleuth.report.comparison.formats import FORMATS
    from cellsleuth.report.comparison.text import comparison_text
    from cellsleuth.report.output import report_format, write_rendered
    from cellsleuth.report.terminal import as_text

    profile = chosen_profile(arguments)
    logs = [*arguments.before, *arguments.after]
    tables = filter(None, (arguments.after_cells, arguments.after_config))
    check_reports(_with(arguments, inputs=[*logs, *tables]))
    report = _compared(profile, arguments)
    for path in arguments.report:
        write_rendered(path, FORMATS[report_format(path)](report), arguments.overwrite)
        print(printable(f"Wrote {path}"), file=sys.stderr)
    if arguments.json:
        record = comparison_record(report.comparison, report.skipped)
        print(json.dumps(record, indent=2 if sys.stdout.isatty() else None, allow_nan=False))
    else:
        for campaign in report.sets.values() if arguments.explain else ():
            print(printable(as_text(campaign, explain=True)), end="\n\n")
        print(printable(comparison_text(report.comparison)))
    if report.skipped:
        raise InputError(f"Skipped {len(report.skipped)} of {len(logs)} inputs.")


def _compared(profile: Profile, arguments: Namespace) -> ComparisonReport:
    from cellsleuth.campaign.compare.comparison import compare
    from cellsleuth.report.comparison.formats import ComparisonReport

    is_derived = arguments.threshold is None and profile.target_mbps is None
    threshold = _derived_target(profile, arguments) if is_derived else arguments.threshold
    shared = _with(arguments, threshold=threshold, report=[], what_if=[])
    before = batch(profile, _with(shared, inputs=arguments.before))
    report_skipped(before)
    tables = {
        "cells": arguments.after_cells or arguments.cells,
        "config": arguments.after_config or arguments.config,
    }
    after = batch(profile, _with(shared, inputs=arguments.after, **tables))
    report_skipped(after)
    comparison = compare(before.diagnoses, after.diagnoses, is_derived)
    return ComparisonReport(comparison, [*before.skipped, *after.skipped])


def _derived_target(profile: Profile, arguments: Namespace) -> float | None:
    """None if no log can be read. The diagnosis then says why."""
    from cellsleuth.campaign.compare.comparison import one_target

    targets = []
    for path in arguments.before:
        with suppress(InputError):
            targets.append(load(arguments, profile, path).threshold_mbps)
    return one_target(targets) if targets else None


def _with(arguments: Namespace, **others: object) -> Namespace:
    return Namespace(**vars(arguments) | others)
