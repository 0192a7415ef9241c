"""A profile is the chain's order and limits, and the counts behind them, in a TOML file."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from cellsleuth.causes.catalogue import BY_NAME, CAUSES, LIMITS, UNDETERMINED
from cellsleuth.causes.cause import Cause
from cellsleuth.causes.limits import Limits
from cellsleuth.diagnosis.mining.own_cause import (
    MAX_OWN_CAUSES,
    Definition,
    OwnCause,
    own_cause,
    read_definition,
)
from cellsleuth.diagnosis.posterior import OUTCOMES, Counts, Posterior
from cellsleuth.diagnosis.profiles.learner import Precedence
from cellsleuth.errors import InputError
from cellsleuth.files import read_text
from cellsleuth.kpis.targets import EXAMPLES, MAX_BIN_M, MIN_BIN_M, KpiSettings, read_target

VERSION = 1
VERSION_WITH_CAUSES = 2
"""Of a profile that defines causes of its own, which the first release cannot read."""
MAX_MB = 1

INTENT_CASES = 1000
"""The operator's word counts as this many cases more than ever spoke against it."""

# Every release has had the causes up to this code.
_FIRST_CAUSES = 19
_KEYS = (
    "version",
    "target_mbps",
    "kpi_targets",
    "kpi_bin_m",
    "order",
    "ignore",
    "fixed",
    "causes",
    "limits",
    "cases",
    "overruled",
    "outcomes",
)


@dataclass(frozen=True)
class Profile:
    order: tuple[Cause, ...]
    limits: Limits
    ignored: tuple[str, ...] = ()
    target_mbps: float | None = None
    cases: Mapping[str, int] = field(default_factory=dict)
    precedence: Precedence = field(default_factory=dict)
    outcomes: Counts = field(default_factory=dict)
    wishes: tuple[tuple[str, str], ...] = ()
    """Pairs that an intent put in order."""
    notes: tuple[str, ...] = ()
    """What was understood of an intent."""
    kpis: KpiSettings = field(default_factory=KpiSettings)

    @cached_property
    def chain(self) -> tuple[Cause, ...]:
        return tuple(cause for cause in self.order if cause.name not in self.ignored)

    @cached_property
    def by_name(self) -> dict[str, Cause]:
        """The built-in causes, and then the profile's own."""
        return BY_NAME | {cause.name: cause for cause in self.own}

    @cached_property
    def own(self) -> tuple[OwnCause, ...]:
        own = (cause for cause in self.order if isinstance(cause, OwnCause))
        return tuple(sorted(own, key=lambda cause: cause.number))

    def with_own(self, definitions: Iterable[Definition]) -> Profile:
        """With more causes of its own, which come first as they are the most specific."""
        numbered = enumerate(definitions, start=len(self.own) + 1)
        added = [own_cause(definition, f"U{number}") for number, definition in numbered]
        return replace(self, order=(*added, *self.order))

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior([cause.name for cause in self.chain], self.cases, self.outcomes)

    def led_by(self, cause: Cause) -> Profile:
        """With a cause first, after only those that an intent put before it.

        The twin knows nothing of the profile's own causes, so those above it stay there.
        """
        if cause not in self._led:
            wished = [c for c in self.order if (c.name, cause.name) in self.wishes]
            own = [c for c in self.order[: self.order.index(cause)] if isinstance(c, OwnCause)]
            order = tuple(dict.fromkeys((*wished, *own, cause, *self.order)))
            self._led[cause] = replace(self, order=order)
        return self._led[cause]

    @cached_property
    def _led(self) -> dict[Cause, Profile]:
        return {}


@cache
def prior_profile() -> Profile:
    """Limits and an order from radio practice, before any case is seen."""
    order = tuple(sorted(CAUSES, key=lambda cause: cause.rank))
    return Profile(order, Limits({name: limit.default for name, limit in LIMITS.items()}))


@cache
def default_profile() -> Profile:
    shipped = files(__package__).joinpath("default.toml").read_text(encoding="utf-8")
    return _over(prior_profile(), tomllib.loads(shipped))


def load_profile(path: Path | None, base: Profile | None = None) -> Profile:
    """What the file leaves out is as in `base`, by default the shipped profile."""
    base = base or default_profile()
    if path is None:
        return base
    try:
        return _over(base, tomllib.loads(read_text(path, MAX_MB)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a usable profile: {error}.") from None


def check_limit(name: str, value: object) -> None:
    lowest = -200 if name.endswith(("_db", "_dbm")) else 0.001
    highest = 1 if name.endswith(("_share", "_failure")) else 0 if "_dbm" in name else 1e6
    if name == "kpi_bin_m":
        lowest, highest = MIN_BIN_M, MAX_BIN_M
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not lowest < value <= highest
    ):
        raise ValueError(f"{name} must be a number above {lowest} and at most {highest:.0f}")


def _ordered(listed: list[Cause], usual: tuple[Cause, ...]) -> tuple[Cause, ...]:
    """Of the causes that are not listed, the profile's own come first and the others last.

    But a list of all the causes that there were when it was written could not name a later one,
    which goes before the first that it usually outranks.
    """
    order = list(dict.fromkeys(listed))
    complete = set(CAUSES[:_FIRST_CAUSES]) <= set(order)
    order = [*(c for c in usual if isinstance(c, OwnCause) and c not in order), *order]
    for position, cause in enumerate(usual):
        if cause not in order:
            outranked = (i for i, other in enumerate(order) if other in usual[position:])
            order.insert(next(outranked, len(order)) if complete else len(order), cause)
    return tuple(order)


def _over(base: Profile, data: dict[str, Any]) -> Profile:
    if data.get("version") not in (VERSION, VERSION_WITH_CAUSES):
        raise ValueError(
            f"it must have the line version = {VERSION}, "
            f"or version = {VERSION_WITH_CAUSES} if it defines causes"
        )
    _named(data, dict, _KEYS, "the file")
    base = base.with_own(_definitions(data))
    causes = base.by_name
    order, ignored = (_named(data.get(key, []), list, causes, key) for key in ("order", "ignore"))
    limits = _named(data.get("limits", {}), dict, base.limits.values, "limits")
    for name, value in (limits | {key: data[key] for key in data.keys() & {"target_mbps"}}).items():
        check_limit(name, value)
    fixed = _named(data.get("fixed", []), list, base.limits.values, "fixed")
    if set(ignored) == set(causes):
        raise ValueError("it ignores every cause")
    profile = replace(
        base,
        order=_ordered([causes[name] for name in order], base.order),
        limits=Limits({**base.limits.values, **limits}, frozenset(fixed)),
        ignored=tuple(ignored),
        target_mbps=data.get("target_mbps"),
        kpis=_kpi_settings(data.get("kpi_targets", []), data.get("kpi_bin_m")),
    )
    return (
        _with_counts(profile, data) if data.keys() & {"cases", "overruled", "outcomes"} else profile
    )


def _definitions(data: dict[str, Any]) -> list[Definition]:
    entries = data.get("causes", {})
    if not isinstance(entries, dict) or len(entries) > MAX_OWN_CAUSES:
        raise ValueError(f"causes must be at most {MAX_OWN_CAUSES} tables such as [causes.my_band]")
    if entries and data["version"] != VERSION_WITH_CAUSES:
        raise ValueError(f"it defines causes, so it needs the line version = {VERSION_WITH_CAUSES}")
    return [read_definition(name, entry) for name, entry in entries.items()]


def _kpi_settings(clauses: object, bin_m: Any) -> KpiSettings:
    if not isinstance(clauses, list):
        raise ValueError(f"kpi_targets must be a list of texts such as {EXAMPLES}")
    targets = []
    for clause in map(str, clauses):
        if (target := read_target(clause)) is None:
            raise ValueError(f'the KPI target "{clause[:200]}" is not like {EXAMPLES}')
        targets.append(target)
    if bin_m is not None:
        check_limit("kpi_bin_m", bin_m)
    return KpiSettings(tuple(targets), bin_m)


def _with_counts(profile: Profile, data: dict[str, Any]) -> Profile:
    labels = [*profile.by_name, UNDETERMINED]

    def tables(key: str) -> dict[str, dict[str, Any]]:
        outer = _named(data.get(key, {}), dict, labels, key)
        return {
            name: _named(inner, dict, profile.by_name, f"{key}.{name}")
            for name, inner in outer.items()
        }

    cases, outcomes = _named(data.get("cases", {}), dict, labels, "cases"), tables("outcomes")
    precedence = {(a, b): n for a, inner in tables("overruled").items() for b, n in inner.items()}
    rows = [row for checks in outcomes.values() for row in checks.values()]
    if not all(isinstance(row, list) and len(row) == len(OUTCOMES) for row in rows):
        raise ValueError(f"each entry under outcomes must be a list of {len(OUTCOMES)} counts")
    counts = [*cases.values(), *precedence.values(), *(count for row in rows for count in row)]
    if not all(type(count) is int and count >= 0 for count in counts):
        raise ValueError("counts must be whole numbers of 0 or more")
    return replace(profile, cases=cases, precedence=precedence, outcomes=outcomes)


def _named(given: Any, kind: type, known: Iterable[str], where: str) -> Any:
    """A list or table whose names are all known."""
    if not isinstance(given, kind):
        raise ValueError(f"{where} must be a {'list' if kind is list else 'table'}")
    names = list(known)
    for name in given:  # type: ignore[attr-defined]
        if name not in names:
            raise ValueError(f"{name} is not one of {', '.join(names)}")
    return given
