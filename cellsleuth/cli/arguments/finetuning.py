"""The arguments of traces, train and export."""

from argparse import ArgumentParser
from pathlib import Path

from cellsleuth.cli.arguments.shared import (
    MAX_CONCURRENCY,
    add_chain,
    add_reading,
    natural,
    positive,
    temperature,
    up_to,
)

MAX_CASES = 1_000_000
MAX_VOTES = 99


def add_traces(command: ArgumentParser) -> None:
    add = command.add_argument
    dataset = "labelled questions, or time ranges in logs (default: simulated drives)"
    add("dataset", type=Path, nargs="?", metavar="DATASET", help=dataset)
    add("--targets", type=Path, metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="F", required=True, help="a JSON Lines file")
    add("--style", choices=("tools", "plain", "chat"), default="tools", help="default: tools")
    add("--questions", action="store_true", help="simulate C1-C8 questions, like --style plain")
    add("--candidates", type=positive, metavar="N", help="the most for a simulated drop")
    add("--count", type=up_to(MAX_CASES), help="cases to run (default: 1000, or the whole dataset)")
    add("--seed", type=natural, default=0, help="default: 0")
    add = command.add_argument_group("models").add_argument
    add("--teacher", metavar="MODEL", help="a name on the server, or a folder (default: the chain)")
    add("--base-url", metavar="URL", help="the teacher's OpenAI-compatible server")
    add("--prompt", choices=("elimination", "contradiction"), help="default: each for half")
    add("--no-reflect", dest="reflect", action="store_false", help="keep right attempts as written")
    add("--student", metavar="DIR", help="keep only this model's mistakes, and repair them")
    add("--temperature", type=temperature, default=0.7, help="of either (default: 0.7)")
    add("--max-tokens", type=positive, metavar="N", help="the longest reply")
    add("--concurrency", type=up_to(MAX_CONCURRENCY), default=1, metavar="N", help="default: 1")
    add = command.add_argument_group("filters").add_argument
    add("--voter", metavar="MODEL", help="keep the cases that this model mostly gets right")
    add("--voter-url", metavar="URL", help="the voter's server")
    add("--votes", type=up_to(MAX_VOTES), default=3, metavar="K", help="default: 3")
    add("--cause", nargs="+", default=[], help="keep only the cases of these codes or names")
    add("--balance", action="store_true", help="keep equally many cases of each cause")
    add("--exclude", action="append", default=[], metavar="F", help="questions kept for evaluation")
    add_chain(command, "the chain, for a dataset or --questions")
    add_reading(command)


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


def add_export(command: ArgumentParser) -> None:
    add = command.add_argument
    add("adapter", nargs="?", default="shipped", metavar="ADAPTER", help="default: the shipped one")
    add("--out", type=Path, metavar="DIR", required=True, help="a new folder")
