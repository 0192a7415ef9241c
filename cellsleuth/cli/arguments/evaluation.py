"""The arguments of eval."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from cellsleuth.cli.arguments.shared import (
    MAX_CONCURRENCY,
    MODES,
    SCHEDULER,
    add_chain,
    natural,
    positive,
    temperature,
    up_to,
)

MAX_SAMPLES = 256

_ROW = re.compile(rf"(?:([^:=]+)=)?({'|'.join(MODES)})(?::(.+))?")


def add_eval(command: ArgumentParser) -> None:
    add = command.add_argument
    dataset = "questions as .csv, .json, .jsonl or .parquet, or hf://datasets/OWNER/NAME"
    add("dataset", metavar="DATASET", help=dataset)
    add("--targets", metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="DIR", required=True, help="the run's folder, new or to resume")
    add("--limit", type=positive, metavar="N", help="answer only the first N questions")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--mode", type=_modes, **several, help=f"any of {', '.join(MODES)} (default: agent)")
    add("--model", **several, help="folders, shipped, base, or names on the server")
    add("--row", type=_row, **several, metavar="[NAME=]MODE[:MODEL]", help="chosen pairs only")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server to send prompts to")
    add_chain(command, "the chain's order and limits")
    add("--randomize", action="store_true", help="shuffle the options, their labels and the tables")
    add("--seed", type=natural, default=0, help="for --randomize and sampling (default: 0)")
    add("--samples", type=up_to(MAX_SAMPLES), default=1, metavar="K", help="answers a question")
    add("--temperature", type=temperature, default=0.0, metavar="T", help="default: 0")
    add("--max-tokens", type=positive, metavar="N", help="the longest reply")
    add = command.add_mutually_exclusive_group().add_argument
    add("--scheduler", **SCHEDULER)
    at_once = "cases at a time (default: 1)"
    add("--concurrency", type=up_to(MAX_CONCURRENCY), default=1, metavar="N", help=at_once)


def _modes(text: str) -> list[str]:
    modes = text.split(",")
    if not set(modes) <= set(MODES):
        raise ArgumentTypeError(f"{text} is not among {', '.join(MODES)}")
    return modes


def _row(text: str) -> tuple[str, str | None, str | None]:
    """The mode, the model and the name."""
    row = _ROW.fullmatch(text)
    if not row or (row[2] == "rules" and row[3]):
        raise ArgumentTypeError(f"{text} is not a row such as rules, plain:base or mine=agent:DIR")
    return row[2], row[3], row[1]
