"""cellsleuth eval"""

from argparse import Namespace
from collections.abc import Hashable
from functools import partial

from cellsleuth.cli import printable
from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.errors import InputError
from cellsleuth.eval.answers.answer import Job, answer
from cellsleuth.eval.answers.folder import open_folder
from cellsleuth.eval.answers.rows import Pair, Settings, plan_rows
from cellsleuth.eval.dataset import read_dataset
from cellsleuth.eval.scores.outputs import write_outputs
from cellsleuth.runs.cluster import on_cluster
from cellsleuth.runs.threads import on_threads


def run(arguments: Namespace) -> None:
    items = read_dataset(arguments.dataset, arguments.targets)
    profile = with_intent(load_profile(arguments.profile), arguments.intent)
    rows = plan_rows(_pairs(arguments), _settings(arguments))
    for note in profile.notes:
        print(printable(note), flush=True)
    spread = partial(on_threads, answer, threads=arguments.concurrency)
    if arguments.scheduler is not None:
        spread = partial(on_cluster, answer, scheduler=arguments.scheduler)
    with open_folder(arguments.out, items, profile, rows) as folder:
        try:
            for row in rows:
                jobs: dict[Hashable, Job] = {
                    (row.name, item.id, sample): Job(row, item, sample, profile, arguments.base_url)
                    for item in items[: arguments.limit]
                    for sample in range(1 if row.mode == "rules" else arguments.samples)
                }
                folder.cases.fill(jobs, spread, printable(row.name))
        finally:
            folder.cases.compact()
            summary = write_outputs(folder, items)
    print(printable(f"{summary}\n\nPlots and traces: {arguments.out / 'report.html'}"))
    for row in rows:
        cases = [case for case in folder.cases.entries.values() if case.row == row.name]
        if all(case.error for case in cases):
            raise InputError(
                f"No question could be scored for {row.name}. {cases[0].id}: {cases[0].error}"
            )


def _pairs(arguments: Namespace) -> list[Pair]:
    """Each --model in each --mode, and then each --row."""
    named = [Pair(*row) for row in arguments.row]
    if named and not (arguments.mode or arguments.model):
        return named
    modes = [mode for given in arguments.mode or [["agent"]] for mode in given]
    return [Pair(mode, model) for model in arguments.model or [None] for mode in modes] + named


def _settings(arguments: Namespace) -> Settings:
    if arguments.samples > 1 and not arguments.temperature:
        raise InputError("At temperature 0 all samples are the same. Add --temperature 0.7.")
    return Settings(
        arguments.base_url,
        arguments.temperature,
        arguments.max_tokens,
        arguments.randomize,
        arguments.seed,
    )
