"""Answers the cases that a folder lacks, one row at a time, and stores each as it ends."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from tqdm import tqdm

from cellsleuth.errors import ModelError
from cellsleuth.eval.answer import Job, answer
from cellsleuth.eval.case import Case
from cellsleuth.eval.folder import Folder

MAX_FAILURES_IN_A_ROW = 5

Spread = Callable[[Callable[[Job], Case], Sequence[Job]], Generator[Case]]


def run_jobs(folder: Folder, jobs: Sequence[Job], spread: Spread, title: str) -> None:
    def stored(job: Job) -> Case | None:
        return folder.cases.get((job.row.name, job.item.id, job.sample))

    # Errors go last, so that a few questions which always fail cannot block the rest.
    new = [job for job in jobs if not stored(job)]
    pending = new + [job for job in jobs if (case := stored(job)) and case.error]
    done, failures = len(jobs) - len(pending), 0
    with (
        tqdm(desc=title, total=len(jobs), initial=done, unit="case", mininterval=1) as bar,
        closing(spread(answer, pending)) as cases,
    ):
        for case in cases:
            folder.add(case)
            bar.update()
            failures = failures + 1 if case.request_failed else 0
            if failures == MAX_FAILURES_IN_A_ROW and bar.n < len(jobs):
                raise ModelError(
                    f"Stopped after {failures} failures in a row. {case.error} "
                    "The same command resumes the run."
                )
