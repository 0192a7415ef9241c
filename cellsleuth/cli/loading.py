"""The options that say how an input is read, and the reading."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cellsleuth

if TYPE_CHECKING:
    from cellsleuth.diagnosis.profiles.profile import Profile
    from cellsleuth.drive.scenario import Scenario


def add_tables(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--cells", type=Path, metavar="F", help="the cell table")
    add("--config", type=Path, metavar="F", help="the cells' handover and PDCCH settings")
    add("--signaling", type=Path, metavar="F", help="a table of signalling events")


def add_reading(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--threshold", type=float, metavar="MBPS", help="the target (default: half the good level)")
    directions = "downlink", "uplink"
    add("--direction", choices=directions, help="of the test (default: the one that carries more)")
    add_headers(command)


def add_headers(command: ArgumentParser) -> None:
    add = command.add_argument
    column: dict[str, Any] = {
        "type": _column,
        "action": "append",
        "default": [],
        "metavar": "FIELD=HEADER",
    }
    add("--column", **column, help='name a column, as in throughput="App rate DL [kbps]"')
    add("--columns", type=Path, metavar="F", help="the same, as lines of a TOML file")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="for dates such as 03/04/2026")


def _column(text: str) -> tuple[str, str]:
    field, _, header = text.partition("=")
    if not header.strip():
        raise ArgumentTypeError(f"{text} is not FIELD=HEADER")
    return field.strip(), header.strip()


def named_columns(arguments: Namespace) -> dict[str, str]:
    from cellsleuth.readers.inputs import read_mapping

    mapped = read_mapping(arguments.columns) if arguments.columns else {}
    return mapped | dict(arguments.column)


def load(
    arguments: Namespace,
    profile: Profile,
    source: Path | str,
    cells: Path | None = None,
    config: Path | None = None,
    signaling: Path | None = None,
) -> Scenario:
    return cellsleuth.load(
        source,
        cells=cells,
        config=config,
        signaling=signaling,
        threshold_mbps=profile.target_mbps if arguments.threshold is None else arguments.threshold,
        columns=named_columns(arguments),
        date_order=arguments.date_order,
        direction=arguments.direction,
    )
