"""cellsleuth eval"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellsleuth.cli import printable
from cellsleuth.cli.options import (
    MAX_CONCURRENCY,
    MODES,
    SCHEDULER,
    add_chain,
    add_overwrite,
    chosen_profile,
    natural,
    positive,
    temperature,
    up_to,
)
from cellsleuth.errors import InputError

if TYPE_CHECKING:
    from cellsleuth.eval.answers.answer import AnswerJob
    from cellsleuth.eval.answers.rows import Pair, RowOptions

MAX_SAMPLES = 256

_ROW = re.compile(rf"(?:([^:=]+)=)?({'|'.join(MODES)})(?::(.+))?")


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    dataset = "questions as .csv, .json, .jsonl or .parquet, or hf://datasets/OWNER/NAME"
    add("dataset", metavar="DATASET", help=dataset)
    add("--targets", metavar="F", help="the answers, if they are in a separate file")
    add("--out", type=Path, metavar="DIR", required=True, help="the run's folder, new or to resume")
    add_overwrite(command)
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


def run(arguments: Namespace) -> None:
    from cellsleuth.eval.answers.answer import AnswerJob, answer
    from cellsleuth.eval.answers.folder import open_folder
    from cellsleuth.eval.answers.rows import plan_rows
    from cellsleuth.eval.dataset import read_dataset
    from cellsleuth.eval.scores.outputs import write_outputs
    from cellsleuth.runs.cluster import on_cluster
    from cellsleuth.runs.threads import on_threads

    items = read_dataset(arguments.dataset, arguments.targets)
    profile = chosen_profile(arguments)
    rows = plan_rows(_pairs(arguments), _settings(arguments))
    for note in profile.notes:
        print(printable(note), flush=True)
    spread = partial(on_threads, answer, threads=arguments.concurrency)
    if arguments.scheduler is not None:
        spread = partial(on_cluster, answer, scheduler=arguments.scheduler)
    jobs = {
        (row.name, item.id, sample): AnswerJob(row, item, sample, profile, arguments.base_url)
        for row in rows
        for item in items[: arguments.limit]
        for sample in range(1 if row.mode == "rules" else arguments.samples)
    }
    with open_folder(arguments.out, items, profile, rows, jobs) as folder:
        for note in folder.notes:
            print(printable(note), flush=True)
        try:
            for row in rows:
                own: dict[Hashable, AnswerJob] = {
                    key: job for key, job in jobs.items() if job.row is row
                }
                folder.cases.fill(own, spread, printable(row.name))
        finally:
            folder.cases.compact()
            summary = write_outputs(folder, items, arguments.overwrite)
    print(printable(f"{summary}\n\nPlots and traces: {arguments.out / 'report.html'}"))
    for row in rows:
        cases = [case for case in folder.cases.entries.values() if case.row == row.name]
        if all(case.error for case in cases):
            raise InputError(
                f"No question could be scored for {row.name}. {cases[0].id}: {cases[0].error}"
            )


def _pairs(arguments: Namespace) -> list[Pair]:
    """Each --model in each --mode, and then each --row."""
    from cellsleuth.eval.answers.rows import Pair

    named = [Pair(*row) for row in arguments.row]
    if named and not (arguments.mode or arguments.model):
        return named
    modes = [mode for given in arguments.mode or [["agent"]] for mode in given]
    return [Pair(mode, model) for model in arguments.model or [None] for mode in modes] + named


def _settings(arguments: Namespace) -> RowOptions:
    from cellsleuth.eval.answers.rows import RowOptions

    if arguments.samples > 1 and not arguments.temperature:
        raise InputError("At temperature 0 all samples are the same. Add --temperature 0.7.")
    return RowOptions(
        arguments.base_url,
        arguments.temperature,
        arguments.max_tokens,
        arguments.randomize,
        arguments.seed,
    )
