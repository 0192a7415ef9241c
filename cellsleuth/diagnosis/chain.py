"""The constraint chain: one check for each cause, in order. The first that holds is the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import inf
from typing import Literal

from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.causes.cause import Cause, Fix, Found
from cellsleuth.causes.evidence.neighbors import same_residue
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.diagnosis.confidence import Signs, chance, signs
from cellsleuth.diagnosis.graph import contradiction
from cellsleuth.diagnosis.options import Choice, match_options, stated_limits
from cellsleuth.diagnosis.posterior import Posterior, Walk
from cellsleuth.diagnosis.profiles.learner import Selection
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.recurrence import Recurrence
from cellsleuth.diagnosis.trial import barred_faults, is_stated, shown_cause, shown_fix, tried
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change
from cellsleuth.radio.plan.findings import TwinFinding, findings

Status = Literal["holds", "ruled_out", "unknown"]

# What could not be checked is a better guess than a clear miss, and a worse one than a near miss.
_UNKNOWN_SHORTFALL = 1
_CLEAR_MISS = 1.5
_CLOSE_CALL = 0.25


@dataclass(frozen=True)
class Check:
    cause: Cause
    result: Result

    @property
    def status(self) -> Status:
        if isinstance(self.result, Unknown):
            return "unknown"
        return "holds" if self.result.crossed else "ruled_out"

    @property
    def finding(self) -> str:
        result = self.result
        return f"needs {result.needs}" if isinstance(result, Unknown) else result.finding

    @property
    def evidence(self) -> dict[str, object]:
        result = self.result
        if isinstance(result, Unknown):
            return {"needs": result.needs}
        return {result.quantity: result.value, "limit": result.limit, **result.details}


@dataclass(frozen=True)
class Belief:
    left: tuple[tuple[str, ...], ...]
    """The candidates after each step."""
    posteriors: Walk = field(compare=False)
    """The probability of each cause after each step. One that is not checked keeps its share."""
    confidence: float | None
    """The chance that the verdict is right. An undetermined drop has none."""
    runner_up: str
    runner_up_probability: float
    recurrence: Recurrence | None = None
    """In a campaign, if the place was driven again. The confidence allows for it."""

    @property
    def close_call(self) -> bool:
        return self.runner_up_probability > _CLOSE_CALL * (self.confidence or inf)

    @property
    def outweighed(self) -> bool:
        """Whether the runner-up is so far ahead that the call is no longer close."""
        return (self.confidence or inf) < _CLOSE_CALL * self.runner_up_probability


@dataclass(frozen=True)
class Chain:
    """A profile applied to one drop, with the options and limits of its question."""

    scenario: Scenario
    drop: Drop
    causes: tuple[Cause, ...]
    limits: Limits
    choices: tuple[Choice, ...]
    posterior: Posterior
    finding: TwinFinding | None = field(default=None, kw_only=True)
    """None where the log has no twin that can judge the drop."""

    def check(self, cause: Cause, **arguments: object) -> Check:
        """`arguments` are the check's own, such as another cell's PCI."""
        context = self.scenario, self.drop, self.limits
        result = cause.lacks(self.scenario) or cause.check(*context, **arguments)
        result = self.traced(cause, result)
        own = arguments.get("pci") in (None, self.drop.pci)
        if self.finding and own and not is_stated(cause, self.limits):
            result = tried(cause, result, self.drop, self.finding)
        return Check(cause, result)

    def traced(self, cause: Cause, result: Result) -> Result:
        """A limit counts as crossed only where the cause's path reaches the throughput.

        One that a question or an intent states is the user's own rule, and crossing it is enough.
        """
        if isinstance(result, Unknown) or not result.crossed:
            return result
        if is_stated(cause, self.limits):
            return result
        if reason := contradiction(cause, Found(self.scenario, self.drop, self.limits, result)):
            finding = f"{result.finding}, but {reason}"
            return replace(result, crossed=False, finding=finding, shortfall=_CLEAR_MISS)
        return result

    def label(self, cause: Cause) -> str | None:
        """The question's label for a cause, if it is on offer. The most specific option wins."""
        return self._labels.get(cause.name)

    @cached_property
    def _labels(self) -> dict[str, str]:
        specific_last = sorted(self.choices, key=lambda choice: len(choice.causes))[::-1]
        return {name: choice.label for choice in specific_last for name in choice.causes}

    def candidates(self) -> tuple[Cause, ...]:
        """The causes on offer whose data is present."""
        return tuple(c for c in self.causes if self.label(c) and not c.lacks(self.scenario))

    def verdict(self, checks: Sequence[Check]) -> Cause | None:
        return next((c.cause for c in checks if c.status == "holds" and self.label(c.cause)), None)

    def as_case(self, checks: Sequence[Check], cause: str) -> Selection[str]:
        return _case(self._offered, _holding(checks), cause)

    @cached_property
    def _offered(self) -> frozenset[str]:
        return frozenset(cause.name for cause in self.causes if cause.name in self._labels)

    def belief(self, checks: Sequence[Check]) -> Belief:
        verdict = self.verdict(checks)
        name = verdict.name if verdict else UNDETERMINED
        left = _left(tuple(check.cause.name for check in checks), self._offered, _holding(checks))
        posteriors = self.posterior.walk(self._offered, [check.result for check in checks])
        final = posteriors[-1]
        rivals = {rival: p for rival, p in final.items() if rival != name}
        runner_up = max(rivals, key=rivals.__getitem__, default=UNDETERMINED)
        confidence, rivals_share = final[name] if verdict else None, rivals.get(runner_up, 0)
        # A question offers a closed set of causes. On a road, the cause may be none that is known.
        if verdict and not self.scenario.question:
            confidence = chance(self.doubts(checks, final))
            rivals_share *= (1 - confidence) / (sum(rivals.values()) or 1)
        return Belief(left, posteriors, confidence, runner_up, rivals_share)

    def doubts(self, checks: Sequence[Check], posterior: Mapping[str, float]) -> Signs:
        """About the verdict, of which there must be one."""
        cause, found = self._deciding(checks)
        unchecked = sum(posterior.get(c.cause.name, 0) for c in checks if c.status == "unknown")
        rivals = 1 - posterior[cause.name] / max(1 - unchecked, 1e-9)
        return signs(cause, found, rivals, unchecked, cause is shown_cause(self.finding))

    def fix(self, checks: Sequence[Check]) -> Fix | None:
        if self.verdict(checks) is None:
            return None
        cause, found = self._deciding(checks)
        if self.finding and cause is shown_cause(self.finding):
            return shown_fix(self.finding, found.where)
        return cause.fix(found)

    def other_changes(self, checks: Sequence[Check]) -> dict[str, Change]:
        """The setting that each other cause which holds would change, if it were the verdict."""
        verdict = self.verdict(checks)
        fixes = {
            check.cause.name: check.cause.fix(Found(self.scenario, self.drop, self.limits, result))
            for check in checks
            if isinstance(result := check.result, Measurement) and result.crossed
            if verdict and check.cause is not verdict
        }
        return {name: fix.change for name, fix in fixes.items() if fix.change}

    def _deciding(self, checks: Sequence[Check]) -> tuple[Cause, Found]:
        cause = self.verdict(checks)
        result = next(check.result for check in checks if check.cause is cause)
        assert cause and isinstance(result, Measurement)
        return cause, Found(self.scenario, self.drop, self.limits, result)

    def contributing(self, checks: Sequence[Check]) -> tuple[str, ...]:
        """The other causes that hold, and PCI collisions that can add to a poor SINR."""
        verdict = self.verdict(checks)
        holding = [check.cause.name for check in checks if check.status == "holds"]
        names = [name for name in holding if not verdict or name != verdict.name]
        if "interference" in holding:
            # Mod 3 sets LTE's reference signals and NR's PSS; mod 4 sets NR's PBCH DMRS.
            on_lte = typical(self.scenario.log.generation[self.drop.rows]) == 4
            for modulus in (3,) if on_lte else (3, 4):
                result = same_residue(self.scenario, self.drop, self.limits, modulus)
                result = self.traced(BY_NAME["pci_mod30_conflict"], result)
                if isinstance(result, Measurement) and result.crossed:
                    names.append(f"pci_mod{modulus}_collision")
        return tuple(names)

    def nearest_label(self, checks: Sequence[Check]) -> str:
        """The option to box when none holds."""
        shortfalls = {
            check.cause.name: check.result.shortfall
            for check in checks
            if not isinstance(check.result, Unknown)
        }

        def shortfall(choice: Choice) -> float:
            own = (shortfalls.get(name, _UNKNOWN_SHORTFALL) for name in choice.causes)
            if choice.causes and not any(c.name in choice.causes for c in self.causes):
                return inf
            return min(own, default=_UNKNOWN_SHORTFALL)

        return min(self.choices, key=shortfall).label


def _holding(checks: Sequence[Check]) -> frozenset[str]:
    return frozenset(check.cause.name for check in checks if check.status == "holds")


def _case(offered: frozenset[str], holding: frozenset[str], cause: str) -> Selection[str]:
    """A check that holds keeps its cause alone, and any other takes its cause away."""

    def keep(name: str, left: frozenset[str]) -> frozenset[str]:
        return frozenset({name}) if name in holding and name in left else left - {name}

    return Selection(offered, frozenset({cause}), keep)


@lru_cache(maxsize=1024)
def _left(
    order: tuple[str, ...], offered: frozenset[str], holding: frozenset[str]
) -> tuple[tuple[str, ...], ...]:
    walked = _case(offered, holding, UNDETERMINED).walk(order)
    return tuple(tuple(filter(kept.__contains__, order)) for kept in walked)


def build_chain(scenario: Scenario, drop: Drop, profile: Profile, twin: bool = True) -> Chain:
    """Learning does without the `twin`, as the order is for the drops that a twin leaves open."""
    choices = match_options(scenario.options)
    limits = stated_limits(choices, profile.limits)
    if not scenario.options:
        choices += tuple(Choice(own.code, own.title, (own.name,)) for own in profile.own)
    finding = findings(scenario, barred_faults(profile)).get(int(drop.rows[0])) if twin else None
    if cause := shown_cause(finding):
        profile = profile.led_by(cause)
    return Chain(scenario, drop, profile.chain, limits, choices, profile.posterior, finding=finding)
