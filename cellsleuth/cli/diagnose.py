"""cellsleuth diagnose"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.cli import printable, worded
from cellsleuth.cli.loading import add_reading, add_tables, load
from cellsleuth.cli.options import MODES, SCHEDULER, add_model, add_overwrite, chosen_profile
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from cellsleuth.campaign.record import Skipped
    from cellsleuth.diagnosis.chain import Chain, Check
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.diagnosis.result import Diagnosis
    from cellsleuth.diagnosis.scenarios import Solver
    from cellsleuth.drive.scenario import Scenario
    from cellsleuth.report.drives import Report


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="a drive log, or a question")
    change: dict[str, Any] = {"action": "append", "default": [], "metavar": "PCI:SETTING=VALUE"}
    add("--what-if", **change, help="predict a change, as in 455:downtilt=4; repeatable")
    add_options(command)


def add_options(command: ArgumentParser) -> None:
    """Those that `compare` takes too."""
    add = command.add_argument
    add_tables(command)
    add_reading(command)
    add("--explain", action="store_true", help="show every check of every drop in a log")
    report: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "F"}
    add("--report", **report, help="also write a .html, .csv, .xlsx, .geojson or .kml; repeatable")
    add_overwrite(command)
    add("--json", action="store_true", help="print the result as JSON")
    add("--mode", choices=MODES, default="agent", help="default: agent")
    add_model(command)
    add("--scheduler", **SCHEDULER)


def run(arguments: Namespace) -> None:
    from cellsleuth.report.document import json_parts
    from cellsleuth.report.terminal import as_text

    profile = chosen_profile(arguments)
    if arguments.report:
        check_reports(arguments)
    report = batch(profile, arguments)
    diagnoses, skipped = report.diagnoses, report.skipped
    report_skipped(report)
    if diagnoses and arguments.report:
        _write_reports(report, arguments)
    if arguments.json:
        sys.stdout.writelines(json_parts(diagnoses, skipped, 2 if sys.stdout.isatty() else None))
        print()
    elif diagnoses:
        print(printable(as_text(diagnoses, arguments.explain)))
    if skipped:
        raise InputError(f"Skipped {len(skipped)} of {len(arguments.inputs)} inputs.")


def report_skipped(report: Report) -> None:
    diagnoses, skipped = report.diagnoses, report.skipped
    if not diagnoses and len({entry.message for entry in skipped}) == 1:
        # The only input is at fault, or else an option or a table that all of them share.
        raise InputError(skipped[0].message)
    for entry in skipped:
        print(printable(f"Skipped {entry.name}: {entry.message}"), file=sys.stderr)


def check_reports(arguments: Namespace) -> None:
    from cellsleuth.report.output import check_destination

    tables = arguments.cells, arguments.config, arguments.signaling
    read = [*arguments.inputs, *filter(None, (*tables, arguments.columns, arguments.profile))]
    for path in arguments.report:
        check_destination(path, read, arguments.overwrite)


def _write_reports(report: Report, arguments: Namespace) -> None:
    from cellsleuth.report.output import write_report

    for path in arguments.report:
        print(printable(write_report(path, report, arguments.overwrite)), file=sys.stderr)


def batch(profile: Profile, arguments: Namespace) -> Report:
    from cellsleuth.campaign.campaign import Campaign
    from cellsleuth.campaign.record import Skipped
    from cellsleuth.report.drives import Report

    if arguments.scheduler is None:
        outcomes = [_one_log(profile, arguments, path) for path in arguments.inputs]
    else:
        from cellsleuth.runs.cluster import over_logs

        sent = _for_workers(arguments)
        outcomes = over_logs(partial(_one_log, profile, sent), sent.inputs, arguments.scheduler)
    done = [outcome for outcome in outcomes if not isinstance(outcome, Skipped)]
    return Report(
        Campaign([diagnosis for diagnosis, _ in done]),
        [scenario for _, scenario in done if scenario],
        [outcome for outcome in outcomes if isinstance(outcome, Skipped)],
    )


def _for_workers(arguments: Namespace) -> Namespace:
    """With whole paths, since a worker has its own working folder."""
    files = {name: v.absolute() for name, v in vars(arguments).items() if isinstance(v, Path)}
    sent = Namespace(**vars(arguments) | files)
    sent.inputs = [path.absolute() for path in arguments.inputs]
    if arguments.model and not arguments.base_url:
        from cellsleuth.agent.models import BASE, SHIPPED

        if arguments.model not in (BASE, SHIPPED):
            sent.model = str(Path(arguments.model).absolute())
    return sent


def _one_log(
    profile: Profile, arguments: Namespace, path: Path
) -> tuple[Diagnosis, Scenario | None] | Skipped:
    """Runs here or on a worker. The samples are kept only for a report that draws them."""
    from cellsleuth.campaign.record import Skipped
    from cellsleuth.graphs.modes import solver
    from cellsleuth.report.drives import Drive, to_draw

    try:
        scenario = _load(path, profile, arguments)
    except InputError as error:
        return Skipped(path.name, worded(error))
    # A model that cannot be opened is no fault of this log, and ends the batch.
    solve = solver(arguments.mode, arguments.model, arguments.base_url)
    try:
        diagnosis = _diagnose(scenario, solve, profile)
    except InputError as error:
        return Skipped(path.name, worded(error))
    drawn = any(report.suffix.lower() not in (".csv", ".xlsx") for report in arguments.report)
    return diagnosis, to_draw(Drive(scenario, diagnosis)) if drawn else None


def _load(path: Path, profile: Profile, arguments: Namespace) -> Scenario:
    from cellsleuth.radio.changes import parse_change, what_if

    scenario = load(
        arguments, profile, path, arguments.cells, arguments.config, arguments.signaling
    )
    for change in arguments.what_if:
        scenario = what_if(scenario, parse_change(change))
    return scenario


def _diagnose(scenario: Scenario, solve: Solver, profile: Profile) -> Diagnosis:
    """A question shows each check as it runs, and a log shows a bar over its drops."""
    from tqdm import tqdm

    from cellsleuth.diagnosis.scenarios import diagnose_scenario
    from cellsleuth.report.terminal import check_line

    def show(check: Check) -> None:
        if not check.cause.lacks(scenario):
            print(check_line(check), file=sys.stderr)

    def bar(chains: Sequence[Chain]) -> Iterable[Chain]:
        name = printable(scenario.source.name)
        return tqdm(chains, name, unit="drop", leave=False, delay=0.5, disable=None)

    if scenario.question:
        return diagnose_scenario(scenario, solve, profile, on_check=show)
    return diagnose_scenario(scenario, solve, profile, progress=bar)
