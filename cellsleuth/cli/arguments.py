"""Every command's arguments. A command runs the module of its name."""

from argparse import ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from pathlib import Path
from typing import Any

MODES = "agent", "plain", "rules"


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="cellsleuth", description="Finds the root cause of throughput drops in 5G drive tests."
    )
    root.add_argument("--version", action="version", version=version("cellsleuth"))
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, add_arguments in (
        ("diagnose", "find the root cause of each drop in a log or a question", _diagnose),
        ("eval", "answer a dataset of questions, and score the answers", _eval),
        ("learn", "learn the chain's limits and order from labelled drops", _learn),
        ("simulate", "write drives with known faults", _simulate),
        ("traces", "write training conversations from simulated drives", _traces),
        ("train", "train a LoRA adapter on traces", _train),
    ):
        add_arguments(commands.add_parser(name, help=purpose, description=purpose))
    return root


def _diagnose(command: ArgumentParser) -> None:
    add = command.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="a drive log, or a question")
    add("--cells", type=Path, metavar="F", help="the cell table")
    add("--config", type=Path, metavar="F", help="the cells' handover and PDCCH settings")
    add("--signaling", type=Path, metavar="F", help="a table of signalling events")
    _reading(command)
    what_if: dict[str, Any] = {"action": "append", "default": [], "metavar": "PCI:SETTING=VALUE"}
    add("--what-if", **what_if, help="rerun the checks with a change, as in 455:downtilt=4")
    add("--explain", action="store_true", help="show every check of every drop in a log")
    add("--json", action="store_true", help="print the result as JSON")
    add("--mode", choices=MODES, default="agent", help="default: agent")
    _model(command)


def _reading(command: ArgumentParser) -> None:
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


def _eval(command: ArgumentParser) -> None:
    add = command.add_argument
    add("dataset", type=Path, metavar="DATASET", help="questions as .csv, .json or .jsonl")
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for predictions.csv")
    modes = f"one or more of {', '.join(MODES)} (default: agent)"
    add("--mode", type=_modes, nargs="+", action="extend", help=modes)
    _model(command)


def _model(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--model", help="a model folder, or a name on the server (default: the shipped model)")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server to send prompts to")
    _chain(command, "the chain's order and limits")


def _chain(command: ArgumentParser, profile: str) -> None:
    add = command.add_argument
    add("--profile", type=Path, metavar="F", help=profile)
    add("--intent", metavar="TEXT", help='as in "cells may reach 5 km, ignore speed"')


def _learn(command: ArgumentParser) -> None:
    add = command.add_argument
    add("dataset", type=Path, metavar="DATASET", help="labelled questions, or time ranges in logs")
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="PROFILE", required=True, help="the TOML file to write")
    _reading(command)
    _chain(command, "a profile to add these cases to")


def _simulate(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--out",
        type=Path,
        metavar="F",
        help=".txt for a question (default: print it), .csv for a log with its tables, "
        ".jsonl for labelled questions",
    )
    add("--fault", help="a cause's code or name, or none (default: C1 to C8 in turn, by seed)")
    add("--seed", type=_natural, default=0, help="default: 0")
    add("--count", type=_positive, default=1, help="questions in a .jsonl file (default: 1)")
    add("--minutes", type=_positive, help="write a long .csv drive")
    add("--highway", action="store_true", help="a .csv drive at 40 MHz, far and fast")
    add("--faults", type=_natural, default=0, help="in a long drive (default: 0)")
    add("--cells", type=_natural, default=0, help="fill the .csv cell table up to this many")


def _traces(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="F", required=True, help="a JSON Lines file")
    add("--count", type=_positive, default=1000, help="cases to run (default: 1000)")
    add("--seed", type=_natural, default=0, help="default: 0")
    add("--student", type=Path, metavar="DIR", help="write reflections on this model's mistakes")
    add("--temperature", type=float, default=1, help="of the student (default: 1)")


def _train(command: ArgumentParser) -> None:
    add = command.add_argument
    add("traces", type=Path, nargs="+", metavar="TRACES", help="files from cellsleuth traces")
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for the adapter")
    add("--model", type=Path, metavar="DIR", help="an adapter to continue, or another base model")
    add("--learning-rate", type=float, default=1e-3, help="default: 0.001")
    add("--rank", type=_positive, default=16, help="of a new adapter (default: 16)")
    add("--seed", type=_natural, default=0, help="default: 0")


def _column(text: str) -> tuple[str, str]:
    field, _, header = text.partition("=")
    if not header.strip():
        raise ArgumentTypeError(f"{text} is not FIELD=HEADER")
    return field.strip(), header.strip()


def _modes(text: str) -> list[str]:
    modes = text.split(",")
    if not set(modes) <= set(MODES):
        raise ArgumentTypeError(f"{text} is not among {', '.join(MODES)}")
    return modes


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)
