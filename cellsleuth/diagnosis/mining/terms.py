"""A term sets one quantity against a number, as in "sinr_db < 5". A constraint is one or two."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from math import isinf

import numpy as np

from cellsleuth.diagnosis.mining.quantities import QUANTITIES, Quantity
from cellsleuth.drive.log import Flags, Floats

MAX_TERMS = 2

_WORDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "=": ""}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TERM = re.compile(r"([a-z_]{1,60}) ?([<>]=?|==?) ?([-+]?\d{1,12}(?:\.\d{1,12})?)", re.ASCII)
_CLEAR = 2
"""In near misses."""


@dataclass(frozen=True)
class Term:
    name: str
    relation: str
    limit: float

    def __str__(self) -> str:
        return f"{self.name} {self.relation} {_number(self.limit)}"

    @property
    def quantity(self) -> Quantity:
        return QUANTITIES[self.name]

    @property
    def words(self) -> str:
        return f"{self.quantity.title} is {self._demand}"

    def holds(self, values: Floats | float) -> Flags:
        if self.relation == "=":
            apart = np.abs(np.asarray(values) - self.limit)
            return np.asarray(apart <= self.quantity.tolerance * abs(self.limit))
        return np.asarray(_ORDERINGS[self.relation](values, self.limit)) & np.isfinite(values)

    def shortfall(self, value: float) -> float:
        """In near misses, and negative where it holds."""
        apart = float(_CLEAR)
        if self.relation != "=" and self.quantity.near_miss:
            apart = min(abs(value - self.limit) / self.quantity.near_miss, apart)
        return -apart if self.holds(value) else apart

    def finding(self, value: float) -> str:
        seen = "none" if isinf(value) else self._with_unit(value)
        if self.relation == "=" and value == self.limit:
            return self.words
        return f"{self.quantity.title} is {seen} (the profile says {self._demand})"

    @property
    def _demand(self) -> str:
        about = "about " * (self.relation == "=" and self.quantity.tolerance > 0)
        return f"{about}{_WORDS[self.relation]}{self._with_unit(self.limit)}"

    def _with_unit(self, value: float) -> str:
        return f"{_number(value)} {self.quantity.unit}".strip().replace(" %", "%")


type Constraint = tuple[Term, ...]
"""It holds where all of its terms do."""


def in_words(constraint: Sequence[Term]) -> str:
    return ", and ".join(term.words for term in constraint)


def read_term(text: str) -> Term:
    match = _TERM.fullmatch(" ".join(text.lower().replace("\N{MINUS SIGN}", "-").split()))
    if not match:
        raise ValueError(f'"{text[:80]}" is not a term such as "sinr_db < 5" or "arfcn = 428000"')
    if match[1] not in QUANTITIES:
        nearest = get_close_matches(match[1], QUANTITIES, cutoff=0)
        raise ValueError(f"{match[1]} is not a quantity. The nearest are {', '.join(nearest)}")
    return Term(match[1], match[2].replace("==", "="), float(match[3]))


def _number(value: float) -> str:
    """In full, as an ARFCN has seven digits."""
    return np.format_float_positional(value + 0.0, trim="-")
