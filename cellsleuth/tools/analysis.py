"""One scenario with its profile, and the answer that every tool gives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Annotated, Any

from pydantic import BaseModel, Field

from cellsleuth.diagnosis.chain import Chain, build_chain
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.result import Diagnosis, OnCheck, Verdict
from cellsleuth.diagnosis.scenarios import Solver, by_rules, diagnose_scenario
from cellsleuth.diagnosis.wording import ASSESSED
from cellsleuth.drive.log import Rows
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError

DropNumber = Annotated[
    int | None, Field(ge=1, description="Counts from 1, in time order. Default: the longest drop.")
]


class Answer(BaseModel):
    text: str = Field(description="The result in words.")
    data: dict[str, Any] = Field(description="The same result as values.")
    drop: int | None = Field(default=None, description="The number of the drop that it is about.")
    pci: int | None = Field(default=None, description="The cell that it is about.")


@dataclass(frozen=True)
class Subject:
    """One drop, as a tool sees it."""

    number: int
    chain: Chain
    verdict: Verdict
    alone: bool

    def answer(self, text: str, data: dict[str, Any], pci: float | None = None) -> Answer:
        lead = "" if self.alone else f"Drop {self.number}, at {self.chain.drop.start:%H:%M:%S}. "
        about = self.chain.drop.pci if pci is None else int(pci)
        return Answer(text=lead + text, data=data, drop=self.number, pci=about)

    def pci(self, given: int | None) -> int:
        pci = self.chain.drop.pci if given is None else given
        if pci is None:
            raise InputError("The serving PCI of this drop is not recorded. Name a pci.")
        return pci


class _Once:
    """A cached_property would let two threads make the same diagnosis side by side."""

    def __init__(self) -> None:
        self._lock = Lock()
        self.kept: Diagnosis | None = None

    def get(self, make: Callable[[], Diagnosis]) -> Diagnosis:
        with self._lock:
            self.kept = self.kept or make()
            return self.kept


@dataclass(frozen=True)
class Analysis:
    """Nothing changes it, so threads and clients may share one."""

    scenario: Scenario
    profile: Profile
    solve: Solver | None = None
    """For `diagnose`. None is the rules."""

    _findings: _Once = field(default_factory=_Once, init=False, repr=False, compare=False)
    _diagnosis: _Once = field(default_factory=_Once, init=False, repr=False, compare=False)

    @property
    def findings(self) -> Diagnosis:
        """The chain's own verdicts, which every mode but plain ends with."""
        return self._findings.get(lambda: diagnose_scenario(self.scenario, by_rules, self.profile))

    @property
    def is_diagnosed(self) -> bool:
        return self._solved.kept is not None

    def diagnose(
        self,
        on_check: OnCheck | None = None,
        progress: Callable[[Sequence[Chain]], Iterable[Chain]] = iter,
    ) -> Diagnosis:
        """Only the first call runs the solver, so only that call sees progress."""
        solve = self.solve or by_rules
        return self._solved.get(
            lambda: diagnose_scenario(self.scenario, solve, self.profile, on_check, progress)
        )

    def by_rules(self) -> Analysis:
        """The same, with the findings that are made already, but it never runs a model."""
        analysis = replace(self, solve=None)
        analysis._findings.kept = self.findings
        return analysis

    def subject(self, number: int | None) -> Subject:
        verdicts = self.findings.drops
        if not verdicts:
            if (assessment := self.findings.assessment) != "good":
                raise InputError(f"There is no drop. {ASSESSED[assessment]}")
            raise InputError(
                f"There is no drop: throughput stays above {self.findings.threshold_mbps:g} Mbps."
            )
        if number is None:
            number = 1 + max(range(len(verdicts)), key=lambda i: verdicts[i].drop.seconds)
        if not 1 <= number <= len(verdicts):
            raise InputError(f"There is no drop {number}. They run from 1 to {len(verdicts)}.")
        verdict = verdicts[number - 1]
        chain = build_chain(self._targeted, verdict.drop, self.profile)
        return Subject(number, chain, verdict, alone=len(verdicts) == 1)

    def nearest_drop(self, rows: Rows) -> tuple[int, int]:
        """Its number, and how many samples lie between it and these. There must be a drop."""
        spans = (verdict.drop.rows for verdict in self.findings.drops)
        apart = [int(max(span[0] - rows[-1], rows[0] - span[-1], 0)) for span in spans]
        return 1 + apart.index(min(apart)), min(apart)

    @property
    def _solved(self) -> _Once:
        return self._diagnosis if self.solve else self._findings

    @cached_property
    def _targeted(self) -> Scenario:
        # A copy would have to index the cells again.
        scenario, target = self.scenario, self.findings.threshold_mbps
        same = scenario.threshold_mbps == target
        return scenario if same else replace(scenario, threshold_mbps=target)
