"""The arguments of eval."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from cellsleuth.cli.arguments.shared import (
    MODES,
    add_model,
)


def add_eval(command: ArgumentParser) -> None:
    add = command.add_argument
    add("dataset", type=Path, metavar="DATASET", help="questions as .csv, .json or .jsonl")
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for predictions.csv")
    modes = f"one or more of {', '.join(MODES)} (default: agent)"
    add("--mode", type=_modes, nargs="+", action="extend", help=modes)
    add_model(command)


def _modes(text: str) -> list[str]:
    modes = text.split(",")
    if not set(modes) <= set(MODES):
        raise ArgumentTypeError(f"{text} is not among {', '.join(MODES)}")
    return modes
