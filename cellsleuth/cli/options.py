"""The options that several commands take, and the types of options' values."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cellsleuth.diagnosis.profiles.profile import Profile

MODES = "agent", "plain", "rules"
MAX_CONCURRENCY = 256
MAX_TEMPERATURE = 2
SCHEDULER: dict[str, Any] = {
    "metavar": "ADDRESS",
    "help": "run on a Dask scheduler, as in tcp://127.0.0.1:8786",
}


def add_model(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--model", help="a model folder, or a name on the server (default: the shipped model)")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server to send prompts to")
    add_chain(command, "the chain's order and limits")


def add_chain(command: ArgumentParser, profile: str) -> None:
    add = command.add_argument
    add("--profile", type=Path, metavar="F", help=profile)
    add("--intent", metavar="TEXT", help='as in "cells may reach 5 km, ignore speed"')


def add_overwrite(command: ArgumentParser) -> None:
    purpose = "replace a file that cellsleuth did not write, or that was edited since"
    command.add_argument("--overwrite", action="store_true", help=purpose)


def chosen_profile(arguments: Namespace) -> Profile:
    from cellsleuth.diagnosis.profiles.intent import with_intent
    from cellsleuth.diagnosis.profiles.profile import load_profile

    return with_intent(load_profile(arguments.profile), arguments.intent)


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
