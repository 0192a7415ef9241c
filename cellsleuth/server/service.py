"""Loads scenarios, diagnoses them and calls tools, for both HTTP and MCP."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from cellsleuth.diagnosis.chain import Chain, Check
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.diagnosis.scenarios import Solver
from cellsleuth.drive.lost_time.assessment import Assessment
from cellsleuth.drive.scenario import Scenario
from cellsleuth.graphs.modes import Mode, solver
from cellsleuth.server.capacity import Capacity
from cellsleuth.server.inputs.loading import ReadOptions, SentFile, read_sent
from cellsleuth.server.store import Store
from cellsleuth.server.workers import Job, Workers
from cellsleuth.tools.analysis import Analysis, Answer
from cellsleuth.tools.registry import call

if TYPE_CHECKING:
    from cellsleuth.agent.models import Model

_MAX_NOTES = 20


class Loaded(BaseModel):
    scenario_id: str = Field(description="For every other call. Whoever has it can read the drive.")
    name: str
    samples: int
    threshold_mbps: float
    assessment: Assessment
    drop_count: int
    notes: list[str]


class Progress(BaseModel):
    """A drop begins, or one of its checks has run."""

    drop: int
    drop_count: int
    tool: str | None = None
    status: str | None = None


class Service:
    def __init__(
        self,
        profile: Profile,
        capacity: Capacity,
        mode: Mode = "agent",
        model: str | None = None,
        base_url: str | None = None,
    ) -> None:
        self.profile, self.capacity, self.mode = profile, capacity, mode
        self.store = Store(capacity)
        # Two pools, so that uploads and measurements never queue behind the model.
        self.inference = Workers(capacity.workers, capacity.waiting)
        self.measuring = Workers(capacity.workers, capacity.waiting)
        self._model, self._base_url = model, base_url

    def solver(self) -> Solver:
        """The first call opens the model."""
        return solver(self.mode, self._model, self._base_url)

    def chat_model(self) -> Model | None:
        if self.mode != "agent":
            return None
        from cellsleuth.agent.models import open_model

        return open_model(self._model, self._base_url)

    def read(self, reading: ReadOptions, files: Mapping[str, SentFile]) -> Analysis:
        return self.analysis(read_sent(reading, files, self.profile.target_mbps))

    def analysis(self, scenario: Scenario) -> Analysis:
        if self.mode == "rules":
            return Analysis(scenario, self.profile)
        # One solver for all of its drops, so that a model server that has failed is left alone.
        opened = cache(self.solver)
        return Analysis(scenario, self.profile, lambda *case: opened()(*case))

    def load(self, reading: ReadOptions, files: Mapping[str, SentFile]) -> Loaded:
        analysis = self.read(reading, files)
        return Loaded(
            scenario_id=self.store.add(analysis),
            name=analysis.scenario.source.name,
            samples=analysis.scenario.log.time_s.size,
            threshold_mbps=analysis.findings.threshold_mbps,
            assessment=analysis.findings.assessment,
            drop_count=len(analysis.findings.drops),
            notes=list(analysis.findings.notes[:_MAX_NOTES]),
        )

    def diagnose(self, analysis: Analysis) -> Job[Progress, Diagnosis]:
        """A scenario is diagnosed once: in rules mode, as it loads. A later request gets the
        stored result, and no progress."""
        workers = self.measuring if analysis.is_diagnosed else self.inference
        return Job(workers, lambda report: _diagnosed(analysis, report))

    async def call(
        self,
        analysis: Analysis,
        name: str,
        arguments: Mapping[str, Any],
        on_drop: Callable[[int, int], Awaitable[None]] | None = None,
    ) -> Answer:
        """`on_drop` gets the number of each drop that a diagnosis begins, and their count."""
        if name == "diagnose":
            job = self.diagnose(analysis)
            async with aclosing(job.steps()) as steps:
                async for step in steps:
                    if on_drop and step.tool is None:
                        await on_drop(step.drop, step.drop_count)
            await job.result
        return await self.measuring.run(lambda: call(analysis, name, arguments))


def _diagnosed(analysis: Analysis, report: Callable[[Progress], None]) -> Diagnosis:
    now = Progress(drop=0, drop_count=0)

    def counted(chains: Sequence[Chain]) -> Iterator[Chain]:
        nonlocal now
        for number, chain in enumerate(chains, start=1):
            report(now := Progress(drop=number, drop_count=len(chains)))
            yield chain

    def checked(check: Check) -> None:
        if not check.cause.lacks(analysis.scenario):
            report(now.model_copy(update={"tool": check.cause.tool, "status": check.status}))

    return analysis.diagnose(checked, counted)
