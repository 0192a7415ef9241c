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
    add("--config", type=Path, metavar="F", help="the settings below, as a TOML file")
    add("--model", help="a hub name, a model folder, or an adapter to continue")
    add("--rank", type=positive, help="of a new adapter (default: 16)")
    add("--alpha", type=positive, help="of a new adapter (default: twice the rank)")
    add("--dropout", type=float, help="of a new adapter (default: 0)")
    add("--learning-rate", type=float, help="the peak of a cosine schedule (default: 0.001)")
    add("--epochs", type=positive, help="default: 1")
    add("--batch-size", type=positive, help="traces for each step (default: 4)")
    add("--validation", type=float, metavar="SHARE", help="of cases kept out (default: 0.02)")
    add("--seed", type=natural, help="default: 0")
    add("--device", choices=("auto", "cpu", "cuda"), help="default: CUDA if there is one")
