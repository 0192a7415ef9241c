"""The one timer that every benchmark uses, and a row of the table."""

import gc
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

Job = Callable[[], object]

REPEATS = 3
COMMAND = sys.executable, "-m", "cellsleuth"
HEADER = "| Path | cellsleuth | Baseline | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|---|"


@dataclass(frozen=True)
class Row:
    """Less is better in both figures, so a ratio under 1 is in cellsleuth's favour."""

    path: str
    ours: float
    baseline: str
    theirs: float
    at_most: float | None = None
    """The target for the ratio."""
    unit: str = "s"

    def __str__(self) -> str:
        ratio, target = self.ours / self.theirs, ""
        if self.at_most is not None:
            target = f"at most {self.at_most:.3g}: {'met' if ratio <= self.at_most else 'missed'}"
        ours, theirs = self._shown(self.ours), self._shown(self.theirs)
        return f"| {self.path} | {ours} | {self.baseline} | {theirs} | {ratio:.2f} | {target} |"

    def _shown(self, value: float) -> str:
        if self.unit == "s" and value < 0.9995:
            return f"{1000 * value:.3g} ms"
        return f"{value:.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def medians(*jobs: Job, repeats: int = REPEATS, per: int = 1) -> list[float]:
    """Each job's wall seconds, divided by `per`. The jobs take turns, after a turn to warm up."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for runs, job in zip(seconds, jobs, strict=True):
            gc.collect()
            start = time.perf_counter()
            job()
            runs.append((time.perf_counter() - start) / per)
    return [statistics.median(runs[1:]) for runs in seconds]


def compare(
    path: str,
    ours: Job,
    baseline: str,
    theirs: Job,
    at_most: float | None = None,
    repeats: int = REPEATS,
    per: int = 1,
) -> Row:
    own, other = medians(ours, theirs, repeats=repeats, per=per)
    return Row(path, own, baseline, other, at_most)


def process(*command: object) -> Job:
    """Runs a program to its end, from a cold start."""
    return partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)
