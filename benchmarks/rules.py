"""The paths that run no model and have a target: a question, a long log, and starting up."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import StringIO

import pandas as pd
import psutil

import cellsleuth
from benchmarks.inputs import Export, Inputs
from benchmarks.timing import COMMAND, Job, Row, compare, medians, process

QUESTIONS = 200
MOST_MB = 800


def question(inputs: Inputs) -> Iterator[Row]:
    texts = inputs.questions(QUESTIONS)
    tables = [part for text in texts for part in text.split("\n\n") if "|" in part]

    def each(work: Callable[[str], object], among: list[str]) -> Job:
        return lambda: deque(map(work, among), maxlen=0)

    theirs, ours, reading, splitting = medians(
        each(lambda table: pd.read_csv(StringIO(table), sep="|"), tables),
        each(partial(cellsleuth.diagnose, mode="rules"), texts),
        each(cellsleuth.load, texts),
        each(_bare_numbers, tables),
        repeats=7,
        per=QUESTIONS,
    )
    baseline = "`pandas.read_csv` on its two tables"
    yield Row("`rules`, a question", ours, baseline, theirs, 1 / 5)
    yield Row("Of that, reading it", reading, baseline, theirs)
    yield Row("Only `str.split` and `float` on its tables", splitting, baseline, theirs)


def _bare_numbers(table: str) -> None:
    for column in zip(*(line.split("|") for line in table.splitlines()[1:]), strict=True):
        with suppress(ValueError):
            list(map(float, column))


def log(inputs: Inputs) -> Iterator[Row]:
    whole, tenth = inputs.million, inputs.large
    path = f"`rules`, {whole.name}"
    whole_mb, tenth_mb = _peak_mb(whole), _peak_mb(tenth)
    ours, part, reading, theirs = medians(
        whole.diagnose, tenth.diagnose, whole.load, lambda: pd.read_csv(whole.log), repeats=5
    )
    yield Row(path, ours, "`pandas.read_csv`", theirs, 1 / 3)
    yield Row("Of that, reading it and its cells", reading, "`pandas.read_csv`", theirs)
    yield Row(path, ours, tenth.name, part, 11)
    yield Row(f"{path}, peak memory", whole_mb, "The limit", MOST_MB, 1, "MB")
    yield Row(f"{path}, peak memory", whole_mb, tenth.name, tenth_mb, 11, "MB")


def start(inputs: Inputs) -> Iterator[Row]:
    ours, theirs = process(*COMMAND, "--help"), process(sys.executable, "-c", "import pandas")
    yield compare("`cellsleuth --help`", ours, "`import pandas`", theirs, 1, repeats=7)


def _peak_mb(export: Export) -> float:
    """The resident memory of a whole `diagnose --json`, sampled every 5 ms."""
    peak = 0
    command = [*COMMAND, "diagnose", *export.arguments, "--json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        watched = psutil.Process(child.pid)
        while child.poll() is None:
            # On Windows, a virtual environment's Python starts the real one as its child.
            with suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in (watched, *watched.children())))
            time.sleep(0.005)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return peak / 1e6
