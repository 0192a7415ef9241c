"""The arguments of traces, train and export."""

from argparse import ArgumentParser
from pathlib import Path

from cellsleuth.cli.arguments.shared import natural, positive


def add_traces(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="F", required=True, help="a JSON Lines file")
    add("--count", type=positive, default=1000, help="cases to run (default: 1000)")
    add("--seed", type=natural, default=0, help="default: 0")
    add("--student", type=Path, metavar="DIR", help="write reflections on this model's mistakes")
    add("--temperature", type=float, default=1, help="of the student (default: 1)")


def add_train(command: ArgumentParser) -> None:
    add = command.add_argument
    add("traces", type=Path, nargs="+", metavar="TRACES", help="files from cellsleuth traces")
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for the adapter")
    add("--model", type=Path, metavar="DIR", help="an adapter to continue, or another base model")
    add("--learning-rate", type=float, default=1e-3, help="default: 0.001")
    add("--rank", type=positive, default=16, help="of a new adapter (default: 16)")
    add("--seed", type=natural, default=0, help="default: 0")
