"""The arguments of diagnose, chat, learn and simulate."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from cellsleuth.cli.arguments.shared import (
    MODES,
    SCHEDULER,
    add_chain,
    add_model,
    add_reading,
    add_tables,
    natural,
    positive,
)


def add_diagnose(command: ArgumentParser) -> None:
    add = command.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="a drive log, or a question")
    add_tables(command)
    add_reading(command)
    what_if: dict[str, Any] = {"action": "append", "default": [], "metavar": "PCI:SETTING=VALUE"}
    add("--what-if", **what_if, help="rerun the checks with a change, as in 455:downtilt=4")
    add("--explain", action="store_true", help="show every check of every drop in a log")
    report: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "F"}
    add("--report", **report, help="also write a .html, .csv, .xlsx, .geojson or .kml; repeatable")
    add("--json", action="store_true", help="print the result as JSON")
    add("--mode", choices=MODES, default="agent", help="default: agent")
    add_model(command)
    add("--scheduler", **SCHEDULER)


def add_chat(command: ArgumentParser) -> None:
    add = command.add_argument
    add("input", type=Path, metavar="INPUT", help="a drive log, or a question")
    add_tables(command)
    add_reading(command)
    add("--json", action="store_true", help="print each turn as one line of JSON")
    resume = "continue the stored chat about this input (default: in a terminal, yes)"
    add("--resume", action=BooleanOptionalAction, help=resume)
    add("--chats", type=Path, metavar="F", help="the SQLite file (default: in your data folder)")
    add("--mode", choices=("agent", "rules"), default="agent", help="rules takes /commands only")
    add_model(command)


def add_learn(command: ArgumentParser) -> None:
    add = command.add_argument
    add("dataset", type=Path, metavar="DATASET", help="labelled questions, or time ranges in logs")
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="PROFILE", required=True, help="the TOML file to write")
    add_reading(command)
    add_chain(command, "a profile to add these cases to")


def add_simulate(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--out",
        type=Path,
        metavar="F",
        help=".txt for a question (default: print it), .csv for a log with its tables, "
        ".jsonl for labelled questions",
    )
    add("--fault", help="a cause's code or name, or none (default: C1 to C8 in turn, by seed)")
    add("--seed", type=natural, default=0, help="default: 0")
    add("--count", type=positive, default=1, help="questions in a .jsonl file (default: 1)")
    add("--minutes", type=positive, help="write a long .csv drive")
    add("--highway", action="store_true", help="a .csv drive at 40 MHz, far and fast")
    add("--faults", type=natural, default=0, help="in a long drive (default: 0)")
    add("--cells", type=natural, default=0, help="fill the .csv cell table up to this many")
    add("--overwrite", action="store_true", help="replace files that hold something else")
