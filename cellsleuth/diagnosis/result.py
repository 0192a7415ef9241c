"""What a diagnosis returns, in every mode."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from cellsleuth.causes.cause import Fix
from cellsleuth.causes.evidence.account import Account
from cellsleuth.causes.evidence.contrast import Factor
from cellsleuth.diagnosis.chain import Belief, Check
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.lost_time.assessment import Assessment
from cellsleuth.drive.lost_time.pauses import Pause
from cellsleuth.drive.scenario import Source
from cellsleuth.drive.track import Track
from cellsleuth.kpis.summary import Kpis, kpis_of
from cellsleuth.kpis.targets import KpiSettings
from cellsleuth.radio.changes import Change
from cellsleuth.radio.plan.peers import PlanStep
from cellsleuth.radio.prediction import Prediction
from cellsleuth.radio.twin.fit import Fit

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

    from cellsleuth.radio.plan.search import Route

DecidedBy = Literal["model", "reflection", "rules"]
OnCheck = Callable[[Check], None]
Checks = Mapping[str, Check]
"""By the cause's name."""


@dataclass(frozen=True)
class Verdict:
    drop: Drop
    cause: str
    """A cause's name in the catalogue, or "undetermined"."""
    label: str | None
    """The question's own label for the answer, or the cause's code if it offers no options."""
    decided_by: DecidedBy
    checks: tuple[Check, ...]
    explanation: str
    factors: tuple[Factor, ...] = ()
    """Grants, PRBs, MCS, rank, BLER and carriers, against the good level."""
    contributing: tuple[str, ...] = ()
    fix: Fix | None = None
    place: tuple[float, float] | None = None
    """Latitude and longitude."""
    site: str = ""
    belief: Belief | None = None
    """The candidates after each check, and the confidence. None in plain mode."""
    loss: Account | None = None
    """The lost Mbps, by factor. None in plain mode."""
    first_cause: str | None = None
    """The model's first answer. None if no model ran, or its first answer had no usable box."""
    first_label: str | None = None
    notes: tuple[str, ...] = ()
    messages: tuple[BaseMessage, ...] = ()
    other_changes: Mapping[str, Change] = field(default_factory=dict)
    """By contributing cause: what to try if the fix cannot be made, or does not help."""

    @property
    def is_one_off(self) -> bool:
        """Whether, in a campaign, all of several other passes of the place were good."""
        return bool(self.belief and self.belief.recurrence and self.belief.recurrence.is_one_off)


@dataclass(frozen=True)
class Action:
    """The changes that undo one fault, and that are made together."""

    cause: str
    text: str
    steps: tuple[PlanStep, ...]
    seconds_won: float | None = None
    """None where the twin has no say."""
    area_change: float | None = None
    """In the share of the area around the mast that has the target."""


@dataclass(frozen=True)
class Plan:
    """The seconds are those under the target, in all the logs that have a twin."""

    seconds_before: float = 0
    seconds_after: float | None = None
    """None if no log has one."""
    actions: tuple[Action, ...] = ()

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(step.change for action in self.actions for step in action.steps)


@dataclass(frozen=True)
class Diagnosis:
    threshold_mbps: float
    notes: tuple[str, ...]
    drops: tuple[Verdict, ...]
    pauses: tuple[Pause, ...]
    source: Source
    is_question: bool
    assessment: Assessment
    track: Track = field(repr=False, compare=False)
    kpi_settings: KpiSettings
    seconds_under_target: float = 0
    """Those of the drops, and of lone samples that make no drop."""
    fit: Fit | None = None
    """How well the twin reproduces the log. None if no twin can be built."""
    not_predicted: str = ""
    """Why the log has no twin to rely on, as a clause."""
    plan: Plan = Plan()
    what_if: Prediction | None = None
    route: Route | None = field(default=None, repr=False, compare=False)
    """What a plan for several logs needs of this one."""

    @cached_property
    def kpis(self) -> Kpis:
        return kpis_of([self.track], self.kpi_settings)
