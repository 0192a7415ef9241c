"""Writes a profile as TOML: a new file, or an earlier one with its comments and layout kept."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, Key, Table

from cellsleuth.diagnosis.mining.own_cause import Definition
from cellsleuth.diagnosis.posterior import OUTCOMES
from cellsleuth.diagnosis.profiles.learner import Precedence, log_odds, probability
from cellsleuth.diagnosis.profiles.profile import (
    INTENT_CASES,
    VERSION,
    VERSION_WITH_CAUSES,
    Profile,
)

_NEW_FILE = f"""\
# A cellsleuth profile, written by `cellsleuth learn`. It may be edited.
version = {VERSION}

# Of the causes that hold, the first is the verdict.
order = []
ignore = []

# Limits that neither learning, a question nor a log's good samples may move.
fixed = []

[limits]

# The rest is what was seen. It sets the confidence, and further learning adds to it.
[cases]

# Cases of the first cause in which the second held too. An intent adds {INTENT_CASES}.
[overruled]

# For each true cause, each check's outcomes: {", ".join(OUTCOMES)}.
"""
_CERTAINTY = re.compile(r"^ before [\w-]+ with probability \d\.\d+(\s*#)?")


def as_toml(profile: Profile, earlier: str = _NEW_FILE) -> str:
    """The text of an earlier file, changed only where its values differ from the profile's."""
    document: Any = tomlkit.parse(earlier.replace("\r\n", "\n").rstrip() + "\n")
    document["order"] = _order(profile, document.get("order", tomlkit.array()))
    for key, names in ("ignore", profile.ignored), ("fixed", sorted(profile.limits.stated)):
        listed = document.setdefault(key, [])
        listed.extend([name for name in names if name not in listed])
    if profile.target_mbps:
        _update(document, {"target_mbps": profile.target_mbps})
    if targets := profile.kpis.targets:
        clauses = document.setdefault("kpi_targets", [])
        clauses.extend([target.clause for target in targets if target.clause not in clauses])
    if profile.kpis.bin_m:
        _update(document, {"kpi_bin_m": profile.kpis.bin_m})
    _update(document, {"limits": profile.limits.values, "cases": _sorted(profile.cases)})
    overruled = document.setdefault("overruled", {})
    for (first, second), count in sorted(profile.precedence.items()):
        if isinstance(overruled, Table) and first not in overruled:
            _append(overruled, tomlkit.key([first, second]), count)
        else:
            _update(overruled, {first: {second: count}})
    outcomes = {cause: _sorted(checks) for cause, checks in _sorted(profile.outcomes).items()}
    _update(document, {"outcomes": outcomes})
    for cause in profile.own:
        document["version"] = VERSION_WITH_CAUSES
        causes = document.setdefault("causes", tomlkit.table(is_super_table=True))
        if cause.name not in causes:
            causes[cause.name] = _entry(cause.definition)
    return tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in earlier else "\n")


def _entry(definition: Definition) -> dict[str, object]:
    return {"when": list(map(str, definition.when)), "action": definition.action}


def _order(profile: Profile, earlier: Array) -> Array:
    """One cause a line. The operator's comments above and beside a cause move with it."""
    above: dict[str, list[str]] = defaultdict(list)
    beside: dict[str, str] = {}
    waiting: list[str] = []
    for line in earlier.as_string().splitlines():
        entries, mark, comment = line.partition("#")
        if listed := re.findall(r"[\w-]+", entries):
            above[listed[0]] += waiting
            # What the operator added to our own comment is kept as a comment of theirs.
            added = _CERTAINTY.sub("", comment)
            beside[listed[-1]] = f"#{added}" if added.strip() else ""
            waiting = []
        elif mark:
            waiting.append(f"    #{comment}")
    names = [cause.name for cause in profile.order]
    lines = []
    for name in names:
        comments = filter(None, (_certainty(name, names, profile.precedence), beside.get(name)))
        lines += [*above[name], "  ".join([f'    "{name}",', *comments])]
    return tomlkit.array("\n".join(["[", *lines, *waiting, "]"]))


def _certainty(name: str, order: list[str], precedence: Precedence) -> str:
    """A comment on the later cause that the cases least surely put after this one."""
    later = order[order.index(name) + 1 :]
    met = [other for other in later if (name, other) in precedence or (other, name) in precedence]
    chances = {other: probability(log_odds(name, other, order, precedence)) for other in met}
    weakest = min(chances, key=chances.__getitem__, default=None)
    return f"# before {weakest} with probability {chances[weakest]:.3f}" if weakest else ""


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, float):
            value = int(value) if value.is_integer() else float(value)
        if key not in table:
            _append(table, key, value)
        elif isinstance(value, Mapping):
            _update(table[key], value)
        elif table[key] != value:
            table[key] = value


def _append(table: Any, key: Key | str, value: object) -> None:
    """tomlkit counts the comments above a heading to the table before it. They stay last."""
    body = table.value.body if isinstance(table, Table) else []
    trailing = []
    while body and body[-1][0] is None:
        trailing.append(body.pop())
    table[key] = value
    body.extend(reversed(trailing))


def _sorted[T](table: Mapping[str, T]) -> dict[str, T]:
    return dict(sorted(table.items()))
