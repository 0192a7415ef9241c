"""A profile is the chain's order and limits, in a TOML file."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from cellsleuth.causes.catalogue import BY_NAME, Cause
from cellsleuth.errors import InputError
from cellsleuth.files import read_text
from cellsleuth.tools.limits import Limits

VERSION = 1


@dataclass(frozen=True)
class Profile:
    order: tuple[Cause, ...]
    limits: Limits


@cache
def default_profile() -> Profile:
    data = tomllib.loads(files(__package__).joinpath("default.toml").read_text(encoding="utf-8"))
    return Profile(tuple(BY_NAME[name] for name in data["order"]), Limits(**data["limits"]))


def load_profile(path: Path | None) -> Profile:
    """What the file leaves out keeps its default, and causes that it does not list come last."""
    if path is None:
        return default_profile()
    try:
        return _over_default(tomllib.loads(read_text(path, limit_mb=1)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a usable profile: {error}.") from None


def _over_default(data: dict[str, Any]) -> Profile:
    default = default_profile()
    if data.get("version") != VERSION:
        raise ValueError(f"it must have the line version = {VERSION}")
    order, limits = data.get("order", []), data.get("limits", {})
    if not isinstance(order, list) or not isinstance(limits, dict):
        raise ValueError("order must be a list, and limits a table")
    for given, known in (
        (data, ["version", "order", "limits"]),
        (order, list(BY_NAME)),
        (limits, list(default.limits.values)),
    ):
        for name in given:
            if name not in known:
                raise ValueError(f"{name} is not one of {', '.join(known)}")
    for name, value in limits.items():
        lowest = -200 if name.endswith(("_db", "_dbm")) else 0
        highest = 1 if name.endswith(("_share", "_failure")) else 1e6
        if type(value) not in (int, float) or not lowest < value <= highest:
            raise ValueError(f"{name} must be a number above {lowest} and at most {highest:.0f}")
    ranked = dict.fromkeys([*(BY_NAME[name] for name in order), *default.order])
    return Profile(tuple(ranked), replace(default.limits, **limits))
