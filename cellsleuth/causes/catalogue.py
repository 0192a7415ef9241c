"""Every cause: the `CAUSE` of each file in the folders here."""

from importlib import import_module
from pkgutil import walk_packages

from cellsleuth import causes
from cellsleuth.causes.cause import Cause
from cellsleuth.errors import InputError

UNDETERMINED = "undetermined"


def _declared() -> tuple[Cause, ...]:
    modules = (import_module(m.name) for m in walk_packages(causes.__path__, f"{causes.__name__}."))
    found = [module.CAUSE for module in modules if hasattr(module, "CAUSE")]
    return tuple(sorted(found, key=lambda cause: cause.number))


CAUSES = _declared()
LIMITS = {limit.name: limit for cause in CAUSES for limit in cause.limits}
BY_NAME = {cause.name: cause for cause in CAUSES}
BY_CODE = {cause.code: cause for cause in CAUSES}


def cause_named(label: str) -> str:
    name = label.casefold().replace(" ", "_")
    if name in (*BY_NAME, UNDETERMINED):
        return name
    if label.upper() in BY_CODE:
        return BY_CODE[label.upper()].name
    raise InputError(
        f'The label "{label[:80]}" is unknown. Use a code, or one of {", ".join(BY_NAME)}.'
    )
