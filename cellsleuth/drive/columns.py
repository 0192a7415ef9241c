"""Maps a table's header to fields and units, by the data in columns.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from cellsleuth.errors import InputError

_DATA = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
_NAMES = {field: re.compile(pattern) for field, pattern in _DATA["names"].items()}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LONGEST_HEADER = 200

UNITS: dict[str, dict[str, float]] = _DATA["units"]
RANGES: dict[str, list[float]] = _DATA["ranges"]


@dataclass(frozen=True)
class Column:
    header: str
    field: str
    rank: int
    """Which neighbour the column describes, or 0."""
    unit: str

    def scale(self) -> float:
        """The factor to the field's own unit."""
        factors = UNITS.get(self.field)
        if factors is None:
            return 1
        if self.unit not in factors:
            known = ", ".join(filter(None, factors))
            raise InputError(
                f'The column "{self.header}" has no known unit. '
                f"Put one of these in brackets after its name: {known}."
            )
        return factors[self.unit]


def recognise(header: str) -> Column | None:
    return _recognise(header) if len(header) <= _LONGEST_HEADER else None


@lru_cache(maxsize=4096)
def _recognise(header: str) -> Column | None:
    lowered = header.casefold()
    name = " ".join(re.findall(r"[^\W_]+", _BRACKETS.sub(" ", lowered)))
    for field, pattern in _NAMES.items():
        if match := pattern.fullmatch(name):
            units = _BRACKETS.findall(lowered)
            rank = int(match[1]) if match.lastindex else 0
            return Column(header, field, rank, units[-1].strip() if units else "")
    return None
