"""Takes a case through its teacher and the filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

from langchain_core.language_models import BaseChatModel

from cellsleuth.errors import InputError
from cellsleuth.finetune.cases.sources import Rejected, TrainingCase
from cellsleuth.finetune.teaching import filters
from cellsleuth.finetune.teaching.attempts import Style
from cellsleuth.finetune.teaching.chain_teacher import corrected, taught
from cellsleuth.finetune.teaching.llm_teacher import reasoned
from cellsleuth.finetune.traces import Trace

type NamedModel = tuple[BaseChatModel, str]


@dataclass(frozen=True)
class TracePipeline:
    style: Style
    student: NamedModel | None
    teacher: NamedModel | None
    """None is the chain."""
    strategies: Sequence[str]
    reflects: bool
    voters: Sequence[BaseChatModel]
    excluded: frozenset[bytes]
    """The fingerprints of evaluation cases."""
    causes: frozenset[str]
    """Empty for all."""

    def traces(self, make_case: Callable[[], TrainingCase]) -> list[Trace]:
        case = make_case()
        if self.style == "plain" and not case.chain.scenario.options:
            raise InputError("The plain style needs questions. For logs, use --style tools.")
        if self.causes and case.cause not in self.causes:
            raise Rejected("it has another cause")
        if self.excluded and self.excluded & filters.fingerprints(case.chain.scenario):
            raise Rejected("it is an evaluation case")
        traces = self._written(case)
        for trace in traces:
            filters.check_text(trace)
            filters.check_answer_leak(trace)
        votes = filters.vote(case, self.style, self.voters) if self.voters else None
        for trace in traces:
            trace.provenance.votes = votes
        return traces

    def _written(self, case: TrainingCase) -> list[Trace]:
        if self.student:
            return corrected(case, self.style, *self.student)
        if self.teacher:
            strategy = self.strategies[crc32(case.id.encode()) % len(self.strategies)]
            return reasoned(case, self.style, *self.teacher, strategy, self.reflects)
        return taught(case, self.style)
