"""Takes each case through its teacher and the filters, and writes the traces that pass."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from langchain_core.language_models import BaseChatModel
from langsmith import tracing_context
from tqdm import tqdm

from cellsleuth.errors import InputError, ModelError, PromptTooLongError
from cellsleuth.eval.run import MAX_FAILURES_IN_A_ROW
from cellsleuth.eval.threads import on_threads
from cellsleuth.files import write_text
from cellsleuth.finetune import filters
from cellsleuth.finetune.attempts import Style
from cellsleuth.finetune.journal import Outcome, open_journal
from cellsleuth.finetune.lessons import Lesson, Rejected
from cellsleuth.finetune.llm_teacher import reasoned
from cellsleuth.finetune.teacher import corrected, taught
from cellsleuth.finetune.traces import Trace

Named = tuple[BaseChatModel, str]


@dataclass(frozen=True)
class Course:
    style: Style
    student: Named | None
    teacher: Named | None
    """None is the chain."""
    strategies: Sequence[str]
    reflects: bool
    voters: Sequence[BaseChatModel]
    excluded: frozenset[bytes]
    """The fingerprints of evaluation cases."""
    causes: frozenset[str]
    """Empty for all."""

    def traces(self, make_lesson: Callable[[], Lesson]) -> list[Trace]:
        lesson = make_lesson()
        if self.style == "plain" and not lesson.chain.scenario.options:
            raise InputError("The plain style needs questions. For logs, use --style tools.")
        if self.causes and lesson.cause not in self.causes:
            raise Rejected("it has another cause")
        if self.excluded & filters.fingerprints(lesson.chain.scenario):
            raise Rejected("it is an evaluation case")
        traces = self._written(lesson)
        for trace in traces:
            filters.check_answer_leak(trace)
        votes = filters.vote(lesson, self.style, self.voters) if self.voters else None
        for trace in traces:
            trace.provenance.votes = votes
        return traces

    def _written(self, lesson: Lesson) -> list[Trace]:
        if self.student:
            return corrected(lesson, self.style, *self.student)
        if self.teacher:
            strategy = self.strategies[crc32(lesson.id.encode()) % len(self.strategies)]
            return reasoned(lesson, self.style, *self.teacher, strategy, self.reflects)
        return taught(lesson, self.style)


def write_traces(
    cases: Mapping[str, Callable[[], list[Trace]]],
    out: Path,
    settings: Mapping[str, object],
    balance: bool,
    threads: int,
) -> tuple[list[Trace], Counter[str]]:
    """The traces, and how many were left out for each reason. With none, no file is written."""

    def outcome(case: str) -> Outcome | ModelError:
        try:
            with tracing_context(enabled=False):
                return Outcome(case=case, traces=cases[case]())
        except Rejected as reason:
            return Outcome(case=case, rejected=str(reason))
        except PromptTooLongError:
            return Outcome(case=case, rejected="it is too long for the model")
        except ModelError as error:
            return error

    with open_journal(out, settings) as journal:
        waiting = [case for case in cases if case not in journal.outcomes]
        running, before = on_threads(outcome, waiting, threads), len(cases) - len(waiting)
        left_out, failures = Counter[str](), 0
        for done in tqdm(running, total=len(cases), initial=before, unit="case", disable=None):
            failures = failures + 1 if isinstance(done, ModelError) else 0
            if isinstance(done, Outcome):
                journal.add(done)
            elif failures == MAX_FAILURES_IN_A_ROW:
                raise ModelError(f"{done} The same command resumes the run.")
            else:
                left_out[f"a request failed. {done}".removesuffix(".")] += 1
        outcomes = [journal.outcomes[case] for case in cases if case in journal.outcomes]
        left_out.update(found.rejected for found in outcomes if found.rejected)
        written = [trace for found in outcomes for trace in found.traces]
        unique = filters.distinct(written)
        traces = filters.balanced(unique) if balance else unique
        left_out["it repeats another"] = len(written) - len(unique)
        left_out["its cause has enough"] = len(unique) - len(traces)
        if traces:
            write_text(out, "".join(f"{trace.model_dump_json()}\n" for trace in traces))
        # A teacher's work may have been paid for, so it stays unless the file has all of it.
        if len(traces) == len(unique) and journal.outcomes.keys() == cases.keys():
            journal.outcomes.clear()
    return traces, +left_out
