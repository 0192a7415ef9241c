"""What a diagnosis returns, in every mode."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from cellsleuth.causes.cause import Fix
from cellsleuth.causes.evidence.account import Account
from cellsleuth.causes.evidence.contrast import Factor
from cellsleuth.diagnosis.chain import Belief, Check
from cellsleuth.drive.assessment import Assessment
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.pauses import Pause
from cellsleuth.drive.scenario import Source
from cellsleuth.drive.track import Track
from cellsleuth.kpis.summary import Kpis, kpis_of
from cellsleuth.kpis.targets import KpiSettings

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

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

    @property
    def is_one_off(self) -> bool:
        """Whether, in a campaign, all of several other passes of the place were good."""
        return bool(self.belief and self.belief.recurrence and self.belief.recurrence.is_one_off)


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

    @cached_property
    def kpis(self) -> Kpis:
        return kpis_of([self.track], self.kpi_settings)
