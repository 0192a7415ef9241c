"""Says which column is missing, and offers a header only if naming it gives the right result."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from string.templatelib import Template

import numpy as np

from cellsleuth.errors import Argument, InputError
from cellsleuth.readers.headers.columns import DATA, UNITS, split_header
from cellsleuth.readers.tables.times import seconds

type Unknown = Mapping[str, Sequence[str]]
"""The headers that are not recognised, each with its first few values."""


def naming(field: str, header: str) -> Argument:
    return Argument("columns", {field: header})


def naming_with_unit(field: str, header: str) -> Template:
    return t"{naming(field, f'{header} [UNIT]')}{_units(field)}"


def _units(field: str) -> str:
    units = UNITS[field if field in UNITS else "throughput_mbps"]
    return f", where UNIT is one of {', '.join(filter(None, units))}"


def closest(name: str, unknown: Unknown) -> str | None:
    """The header that may be a misspelling of this name."""
    headers = {split_header(header)[0]: header for header in unknown}
    return next((headers[words] for words in get_close_matches(name, headers, 1, 0.7)), None)


def missing_columns(table: str, missing: Mapping[str, str], unknown: Unknown) -> InputError:
    """`missing` has an example header for each field."""
    found = {field: _candidates(field, unknown) for field in missing}
    lacks = f"The {table} has no " + " and no ".join(
        f'"{name}" column' for name in missing.values()
    )
    if any(len(headers) != 1 for headers in found.values()):
        listed = ", ".join(f'"{name}"' for headers in found.values() for name in headers[:3])
        close = f" Closest: {listed}." if listed else ""
        return InputError(t"{lacks}.{close} Export it, or name it with {Argument('columns')}.")
    listed = ", ".join(f'"{header}"' for [header] in found.values())
    named = {field.removesuffix("_mbps"): header for field, [header] in found.items()}
    units = ""
    if "throughput" in named and not split_header(named["throughput"])[1]:
        named["throughput"] += " [UNIT]"
        units = _units("throughput")
    return InputError(
        t"{lacks}. Closest: {listed}. Name it with {Argument('columns', named)}{units}."
    )


def _candidates(field: str, unknown: Unknown) -> list[str]:
    if field == "time":
        return [header for header, values in unknown.items() if _are_times(values)]
    if not (signs := DATA["resembles"].get(field)):
        return list(filter(None, [closest(field, unknown)]))

    def resembles(header: str) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
        words = " ".join(split_header(spaced))
        has_all = all(re.search(pattern, words) for pattern in signs["all"])
        return has_all and not re.search(signs["none"], words)

    return list(filter(resembles, unknown))


def _are_times(values: Sequence[str]) -> bool:
    """Whether they move on by seconds, as the samples of a drive do."""
    steps = np.diff(seconds([value for value in values if value], order="dmy"))
    return bool(steps.size and (steps >= 0).all() and 0 < steps.mean() <= 60)
