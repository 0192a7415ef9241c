"""The arguments that several commands take."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

MODES = "agent", "plain", "rules"
MAX_CONCURRENCY = 256
MAX_TEMPERATURE = 2
SCHEDULER: dict[str, Any] = {
    "metavar": "ADDRESS",
    "help": "run on a Dask scheduler, as in tcp://127.0.0.1:8786",
}


def add_tables(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--cells", type=Path, metavar="F", help="the cell table")
    add("--config", type=Path, metavar="F", help="the cells' handover and PDCCH settings")
    add("--signaling", type=Path, metavar="F", help="a table of signalling events")


def add_reading(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--threshold", type=float, metavar="MBPS", help="the target (default: half the good level)")
    column: dict[str, Any] = {
        "type": _column,
        "action": "append",
        "default": [],
        "metavar": "FIELD=HEADER",
    }
    add("--column", **column, help='name a column, as in throughput="App rate DL [kbps]"')
    add("--columns", type=Path, metavar="F", help="the same, as lines of a TOML file")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="for dates such as 03/04/2026")


def add_model(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--model", help="a model folder, or a name on the server (default: the shipped model)")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server to send prompts to")
    add_chain(command, "the chain's order and limits")


def add_chain(command: ArgumentParser, profile: str) -> None:
    add = command.add_argument
    add("--profile", type=Path, metavar="F", help=profile)
    add("--intent", metavar="TEXT", help='as in "cells may reach 5 km, ignore speed"')


def _column(text: str) -> tuple[str, str]:
    field, _, header = text.partition("=")
    if not header.strip():
        raise ArgumentTypeError(f"{text} is not FIELD=HEADER")
    return field.strip(), header.strip()


def natural(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if positive(text) > most:
            raise ArgumentTypeError(f"{text} is over the limit of {most}")
        return int(text)

    return count


def temperature(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or float(text) > MAX_TEMPERATURE:
        raise ArgumentTypeError(f"{text} is not a number from 0 to {MAX_TEMPERATURE}")
    return float(text)
