"""Runs the cases of `traces`, and writes those that pass. A folder beside the file resumes it."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path

from langsmith import tracing_context

from cellsleuth.errors import InputError, ModelError, PromptTooLongError
from cellsleuth.files import check_writable, write_files
from cellsleuth.finetune.cases.sources import Rejected
from cellsleuth.finetune.teaching import filters
from cellsleuth.finetune.traces import Trace
from cellsleuth.runs.journal import Entry
from cellsleuth.runs.resume import resume
from cellsleuth.runs.threads import on_threads

type Cases = Mapping[str, Callable[[], list[Trace]]]
"""By ID."""


class Outcome(Entry, frozen=True):
    case: str
    traces: Sequence[Trace] = ()
    rejected: str | None = None

    @property
    def key(self) -> str:
        return self.case


def journal_folder(out: Path) -> Path:
    return out.with_name(f"{out.name}.cases")


def write_traces(
    cases: Cases, out: Path, settings: Mapping[str, object], balance: bool, threads: int
) -> tuple[list[Trace], Counter[str]]:
    """The traces, and how many were left out for each reason. With none, no file is written."""
    if out.exists(follow_symlinks=False):
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    check_writable(out)
    with resume(journal_folder(out), Outcome, settings) as journal:
        try:
            run = partial(on_threads, partial(_outcome, cases), threads=threads)
            journal.fill(dict[Hashable, str](zip(cases, cases, strict=True)), run, "traces")
        finally:
            if not journal.has_results:
                journal.path.unlink(missing_ok=True)
        outcomes = [journal.entries[case] for case in cases]
        left_out = Counter(found.rejected for found in outcomes if found.rejected)
        written = [trace for found in outcomes for trace in found.traces]
        unique = filters.distinct(written)
        traces = filters.balanced(unique) if balance else unique
        left_out["it repeats another"] = len(written) - len(unique)
        left_out["its cause has enough"] = len(unique) - len(traces)
        if traces:
            write_files({out: "".join(f"{trace.model_dump_json()}\n" for trace in traces)})
        # A teacher's work may have been paid for, so it stays unless the file has all of it.
        whole = len(traces) == len(unique) and len(outcomes) == len(journal.entries)
        if whole and not any(found.error for found in outcomes):
            journal.path.unlink()
    return traces, +left_out


def _outcome(cases: Cases, case: str) -> Outcome:
    try:
        with tracing_context(enabled=False):
            return Outcome(case=case, traces=cases[case]())
    except Rejected as reason:
        return Outcome(case=case, rejected=str(reason))
    except PromptTooLongError:
        return Outcome(case=case, rejected="it is too long for the model")
    except ModelError as error:
        failure = f"a request failed. {error}".removesuffix(".")
        return Outcome(case=case, rejected=failure, error=str(error), request_failed=True)
