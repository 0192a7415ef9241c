"""cellsleuth diagnose"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.cli import printable
from cellsleuth.cli.loading import add_reading, add_tables, load
from cellsleuth.cli.options import MODES, SCHEDULER, add_model, add_overwrite, chosen_profile

if TYPE_CHECKING:
    from cellsleuth.diagnosis.chain import Chain, Check
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.diagnosis.result import Diagnosis
    from cellsleuth.drive.scenario import Scenario


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="a drive log, or a question")
    add_tables(command)
    add_reading(command)
    change: dict[str, Any] = {"action": "append", "default": [], "metavar": "PCI:SETTING=VALUE"}
    add("--what-if", **change, help="rerun the checks with a change, as in 455:downtilt=4")
    add("--explain", action="store_true", help="show every check of every drop in a log")
    report: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "F"}
    add("--report", **report, help="also write a .html, .csv, .xlsx, .geojson or .kml; repeatable")
    add_overwrite(command)
    add("--json", action="store_true", help="print the result as JSON")
    add("--mode", choices=MODES, default="agent", help="default: agent")
    add_model(command)
    add("--scheduler", **SCHEDULER)


def run(arguments: Namespace) -> None:
    from cellsleuth.report.document import as_json
    from cellsleuth.report.terminal import as_text

    profile = chosen_profile(arguments)
    if arguments.report:
        diagnoses = _reported(profile, arguments)
    else:
        diagnoses = [diagnosis for diagnosis, _ in _each_log(profile, arguments)]
    if arguments.json:
        print(as_json(diagnoses, indent=2 if sys.stdout.isatty() else None))
    else:
        print(printable(as_text(diagnoses, arguments.explain)))


def _reported(profile: Profile, arguments: Namespace) -> list[Diagnosis]:
    from cellsleuth.report.drives import Drive
    from cellsleuth.report.output import check_destination, write_report

    tables = arguments.cells, arguments.config, arguments.signaling
    read = [*arguments.inputs, *filter(None, (*tables, arguments.columns, arguments.profile))]
    for path in arguments.report:
        check_destination(path, read, arguments.overwrite)
    found = _each_log(profile, arguments)
    drives = [Drive(scenario, diagnosis) for diagnosis, scenario in found if scenario]
    for path in arguments.report:
        print(printable(write_report(path, drives, arguments.overwrite)), file=sys.stderr)
    return [drive.diagnosis for drive in drives]


def _each_log(profile: Profile, arguments: Namespace) -> list[tuple[Diagnosis, Scenario | None]]:
    if arguments.scheduler is None:
        return [_one_log(profile, arguments, path) for path in arguments.inputs]
    from cellsleuth.runs.cluster import over_logs

    sent = _for_workers(arguments)
    return over_logs(partial(_one_log, profile, sent), sent.inputs, arguments.scheduler)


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
) -> tuple[Diagnosis, Scenario | None]:
    """Runs here or on a worker. The samples are kept only for a report."""
    scenario = _load(path, profile, arguments)
    return _diagnose(scenario, profile, arguments), scenario if arguments.report else None


def _load(path: Path, profile: Profile, arguments: Namespace) -> Scenario:
    from cellsleuth.radio.changes import parse_change, what_if

    scenario = load(
        arguments, profile, path, arguments.cells, arguments.config, arguments.signaling
    )
    for change in arguments.what_if:
        scenario = what_if(scenario, parse_change(change))
    return scenario


def _diagnose(scenario: Scenario, profile: Profile, arguments: Namespace) -> Diagnosis:
    """A question shows each check as it runs, and a log shows a bar over its drops."""
    from tqdm import tqdm

    from cellsleuth.diagnosis.scenarios import diagnose_scenario
    from cellsleuth.graphs.modes import solver
    from cellsleuth.report.terminal import check_line

    def show(check: Check) -> None:
        if not check.cause.lacks(scenario):
            print(check_line(check), file=sys.stderr)

    def bar(chains: Sequence[Chain]) -> Iterable[Chain]:
        name = printable(scenario.source.name)
        return tqdm(chains, name, unit="drop", leave=False, delay=0.5, disable=None)

    solve = solver(arguments.mode, arguments.model, arguments.base_url)
    if scenario.question:
        return diagnose_scenario(scenario, solve, profile, on_check=show)
    return diagnose_scenario(scenario, solve, profile, progress=bar)
