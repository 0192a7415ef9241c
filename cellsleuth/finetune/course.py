"""Takes a case through its teacher and the filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

from langchain_core.language_models import BaseChatModel

from cellsleuth.errors import InputError
from cellsleuth.finetune import filters
from cellsleuth.finetune.attempts import Style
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
        if self.excluded and self.excluded & filters.fingerprints(lesson.chain.scenario):
            raise Rejected("it is an evaluation case")
        traces = self._written(lesson)
        for trace in traces:
            filters.check_text(trace)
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
