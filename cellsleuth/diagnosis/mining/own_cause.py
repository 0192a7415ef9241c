"""A cause that a profile defines: a name, a constraint and an action, made into a `Cause`."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from math import isinf, isnan

from cellsleuth.causes.catalogue import BY_CODE, BY_NAME, CAUSES, UNDETERMINED, cause_named
from cellsleuth.causes.cause import Cause, Fix, Found, Link
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.diagnosis.mining.quantities import surroundings
from cellsleuth.diagnosis.mining.terms import MAX_TERMS, Constraint, in_words, read_term
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError

MAX_OWN_CAUSES = 50
MAX_ACTION = 500

_NAME = re.compile(r"(?=.*[^\W\d_])[^\W_][\w-]{0,39}")
_CODE = re.compile(r"[cu]_?\d+")
_NAME_RULE = "up to 40 letters, digits, hyphens and underscores"
_LIKENESS = 0.8


@dataclass(frozen=True)
class Definition:
    name: str
    when: Constraint
    action: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnCause(Cause):
    definition: Definition

    def __reduce__(self) -> tuple[Callable[..., OwnCause], tuple[Definition, str]]:
        """It reaches a worker as the data that it was made from."""
        return own_cause, (self.definition, self.code)


@cache
def own_cause(definition: Definition, code: str) -> OwnCause:
    title, words = definition.name.replace("_", " "), in_words(definition.when)

    def check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
        return _measured(definition.when, scenario, drop)

    def fix(found: Found) -> Fix:
        unstated = f"Inspect {found.serving} {found.where}. The profile gives no action for it."
        return Fix(definition.action or unstated)

    check.__name__ = f"{code}_{re.sub('[^a-z0-9]+', '_', definition.name)}".lower()
    check.__doc__ = f"Whether {words}."
    return OwnCause(
        code=code,
        name=definition.name,
        title=title,
        rank=0,
        check=check,
        path=(Link(words),),
        fix=fix,
        option=title,
        phrases=re.escape(title),
        definition=definition,
    )


def _measured(when: Constraint, scenario: Scenario, drop: Drop) -> Result:
    """One term that fails rules the cause out, even if the other cannot be measured."""
    values = {term: term.quantity.of(surroundings(scenario, drop)) for term in when}
    known = [term for term in when if not isnan(values[term])]
    failed = [term for term in known if not term.holds(values[term])]
    if not failed and len(known) < len(when):
        lacking = next(term for term in when if term not in known)
        return Unknown(lacking.quantity.title.removesuffix(","))
    deciding = max(failed or known, key=lambda term: term.shortfall(values[term]))
    value = values[deciding]
    return Measurement(
        deciding.name,
        None if isinf(value) else value,
        deciding.limit,
        crossed=not failed,
        finding=", and ".join(term.finding(values[term]) for term in failed or known),
        shortfall=deciding.shortfall(value),
        details={term.name: values[term] for term in known if not isinf(values[term])},
    )


def read_definition(name: str, entry: object) -> Definition:
    """From a profile's table [causes.NAME]."""
    if name in (*BY_NAME, UNDETERMINED) or _CODE.fullmatch(name):
        raise ValueError(f"causes.{name} has a built-in cause's name or a code. Choose another")
    if not _NAME.fullmatch(name) or name != name.casefold():
        raise ValueError(f'the cause "{name[:80]}" needs a lower-case name of {_NAME_RULE}')
    if not isinstance(entry, dict) or not entry.keys() <= {"when", "action"}:
        raise ValueError(f"causes.{name} must be a table with the keys when and action")
    when, action = entry.get("when"), entry.get("action", "")
    terms = [when] if isinstance(when, str) else when
    if not isinstance(terms, list) or not 1 <= len(terms) <= MAX_TERMS:
        raise ValueError(f'causes.{name} needs one or two terms, as in when = ["sinr_db < 5"]')
    if not isinstance(action, str) or len(action) > MAX_ACTION:
        raise ValueError(f"the action of {name} must be a text of up to {MAX_ACTION} characters")
    return Definition(name, tuple(read_term(str(term)) for term in terms), " ".join(action.split()))


def labelled_as(label: str, own: Collection[str] = ()) -> str:
    """The cause that a label means: a built-in one, one of a profile's `own`, or a new one."""
    name = "_".join(label.casefold().split())
    if name in own:
        return name
    if name in (*BY_NAME, UNDETERMINED) or name.upper() in BY_CODE or _CODE.fullmatch(name):
        return cause_named(name)
    if not _NAME.fullmatch(name):
        raise InputError(f'The label "{label[:80]}" is unknown. A new name has {_NAME_RULE}.')
    if meant := _mistyped(name.replace("-", "_")):
        raise InputError(
            f'The label "{label}" is unknown, and probably a typo for {meant}. '
            "Correct it, or give a new cause a name that differs more."
        )
    return name


def _mistyped(name: str) -> str | None:
    spellings = {UNDETERMINED: UNDETERMINED} | {
        "_".join(words.casefold().removeprefix("a ").split()): cause.name
        for cause in CAUSES
        for words in (cause.name, cause.title, cause.short_name)
    }
    # With a whole word more, as in pim_interference, a name is meant to be another.
    likes = get_close_matches(name, spellings, cutoff=_LIKENESS)
    meant = (like for like in likes if not set(like.split("_")) < set(name.split("_")))
    return spellings.get(next(meant, "?"))
