"""Prints a Markdown table of cellsleuth's times, each beside a baseline from the same run.

Usage: python -m benchmarks.speed [NAME...] [--seed N]
"""

import secrets
from argparse import ArgumentParser
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from benchmarks.inputs import Inputs
from benchmarks.timing import HEADER

# Each is a function that takes Inputs and yields Rows. It is imported only if it is to run.
BENCHMARKS = {
    "question": "rules:question",
    "log": "rules:log",
    "help": "rules:start",
    "python": "interfaces:python",
    "cli": "interfaces:command_line",
    "chat": "interfaces:chat",
    "mcp": "servers:mcp",
    "http": "servers:http",
    "report": "interfaces:report",
    "datasets": "interfaces:datasets",
    "agent": "agent:one_question",
    "many": "agent:many_questions",
    "concurrent": "agent:concurrent_http",
    "routing": "agent:chat",
    "traces": "training:traces",
    "train": "training:training",
}
# The seeds above these are those of training.
SEEDS = 10**8


def main() -> None:
    parser = ArgumentParser(description="Times cellsleuth beside baselines.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(SEEDS), help="default: new")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"{', '.join(unknown)} is not among {', '.join(BENCHMARKS)}")
    print(f"Seed {arguments.seed}. Medians of interleaved repeats.\n\n{HEADER}", flush=True)
    with TemporaryDirectory() as folder:
        inputs = Inputs(arguments.seed, Path(folder))
        for name in arguments.names or BENCHMARKS:
            for row in resolve_name(f"benchmarks.{BENCHMARKS[name]}")(inputs):
                print(row, flush=True)


if __name__ == "__main__":
    main()
