"""The `tool` decorator, and the result that every tool returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Concatenate

from annotated_types import Interval

from cellsleuth.causes.contrast import link_held
from cellsleuth.causes.limits import Limits
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario

Pci = Annotated[int, Interval(ge=0, le=1007)] | None
"""None is the cell that serves during the drop."""

_DATA_NAMES = {
    "longitude": "GPS positions",
    "latitude": "GPS positions",
    "speed_kmh": "the speed",
    "pci": "the serving PCI",
    "rsrp_dbm": "the serving RSRP",
    "prb": "the scheduled PRBs",
    "neighbor_pci": "neighbour measurements",
    "neighbor_rsrp_dbm": "neighbour measurements",
    "cells": "a cell table",
    "settings": "the cells' configuration",
    "serving": "the serving PCI or cell ID",
    "arfcn": "the serving frequency",
    "sinr_db": "the serving SINR",
    "generation": "the technology",
    "cce_failure": "the CCE failure rate",
}


@dataclass(frozen=True)
class Measurement:
    quantity: str
    """What was measured, with its unit."""
    value: float | None
    """None if there was nothing of the kind, such as no neighbour with the same residue."""
    limit: float
    crossed: bool
    finding: str
    """The same, as a clause for a person."""
    shortfall: float
    """How far the value stays from its limit, where 1 is the edge of a near miss."""
    details: Mapping[str, float] = field(default_factory=dict)

    def unless(self, excused: bool, reason: str) -> Measurement:
        """A limit counts as crossed only where that can have lowered the throughput."""
        if not (self.crossed and excused):
            return self
        return replace(self, crossed=False, finding=f"{self.finding}, but {reason}", shortfall=1.5)


@dataclass(frozen=True)
class Unknown:
    needs: str
    """The data that would settle it."""


Result = Measurement | Unknown
Function = Callable[Concatenate[Scenario, Drop, Limits, ...], Result]


@dataclass(frozen=True)
class Tool:
    """Tools that a model sees as the same are equal, and so share their cached schemas."""

    name: str
    description: str
    function: Function = field(compare=False)
    needs: tuple[str, ...] = field(compare=False)
    radio: bool = field(compare=False)
    """Whether what it measures can act only through the quality of the radio link."""

    def lacks(self, scenario: Scenario) -> Unknown | None:
        """What is absent from the whole scenario, which can be told without measuring."""
        if scenario.recorded.issuperset(self.needs):
            return None
        absent = [_DATA_NAMES.get(n, n) for n in self.needs if n not in scenario.recorded]
        return Unknown(" and ".join(dict.fromkeys(absent)))

    def __call__(
        self, scenario: Scenario, drop: Drop, limits: Limits, **arguments: object
    ) -> Result:
        result = self.lacks(scenario) or self.function(scenario, drop, limits, **arguments)
        if self.radio and isinstance(result, Measurement) and result.crossed:
            return result.unless(link_held(scenario, drop), "MCS, rank and BLER did not suffer")
        return result


def tool(*needs: str, radio: bool = False) -> Callable[[Function], Tool]:
    """Declares a tool that needs these fields of the log, or "cells" or "settings"."""

    def declare(function: Function) -> Tool:
        description = " ".join((function.__doc__ or "").split())
        return Tool(function.__name__, description, function, needs, radio)

    return declare
