"""What each cause's file declares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Concatenate, Literal

from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop, place
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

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
class Found:
    """A drop in which a cause's check has crossed its limit."""

    scenario: Scenario
    drop: Drop
    limits: Limits
    measurement: Measurement

    @property
    def where(self) -> str:
        spot = place(self.scenario.log, self.drop)
        return (
            f"at {spot[0]:.5f}, {spot[1]:.5f}"
            if spot
            else f"where the phone was at {self.drop.start:%H:%M:%S}"
        )

    @property
    def serving(self) -> str:
        return self.drop.cell or "the serving cell"

    @property
    def pci(self) -> int:
        """The cell that the measurement names, or else the serving one."""
        return int(self.measurement.details.get("pci", self.drop.pci or 0))


type Contradiction = Callable[[Found], str | None]
"""Says in a clause what in the data speaks against a link. Without data it says nothing."""


class Link:
    """One step of a causal path: the effect that follows, and what can contradict it.

    A path's last link is a factor of throughput. `carries` gives its share of the loss, or NaN.
    """

    def __init__(
        self,
        effect: str,
        *contradictions: Contradiction,
        carries: Callable[[Found], float] = lambda _: nan,
    ) -> None:
        self.effect, self.contradictions, self.carries = effect, contradictions, carries


@dataclass(frozen=True)
class Fix:
    action: str
    change: Change | None = None
    """The same as a setting, where it is one."""


def advice(text: str) -> Callable[[Found], Fix]:
    """A fix that is no single setting. The text may use {where}, {serving} and {pci}."""
    return lambda found: Fix(text.format(where=found.where, serving=found.serving, pci=found.pci))


@dataclass(frozen=True)
class Picture:
    """What a report draws: the antenna's beam, the RSRP of rival cells, a field of the log against
    the check's limit, or the changes in a field."""

    kind: Literal["beam", "rivals", "level", "changes"]
    series: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Cause:
    """It holds when its check crosses the limit, and no link of its path is contradicted."""

    code: str
    name: str
    title: str
    rank: float
    """Its place in the chain before any case is learned from. The lowest comes first."""
    check: Callable[Concatenate[Scenario, Drop, Limits, ...], Result]
    """A model calls it as a tool, by the function's name, and is shown its docstring."""
    needs: tuple[str, ...] = ()
    """The fields of the log, or "cells" or "settings", without which it cannot be checked."""
    limits: tuple[Limit, ...] = ()
    path: tuple[Link, ...]
    """The effects that lead from it to low throughput."""
    fix: Callable[[Found], Fix]
    option: str
    """How a simulated question offers it."""
    phrases: str
    """A pattern that finds it in the lower-cased text of a question's option."""
    short_name: str = ""
    """Another name for it in an intent."""
    picture: Picture | None = None

    @property
    def number(self) -> int:
        return int(self.code[1:])

    @property
    def tool(self) -> str:
        return self.check.__name__

    @cached_property
    def description(self) -> str:
        return " ".join((self.check.__doc__ or "").split())

    @cached_property
    def learned_limit(self) -> Limit | None:
        return next((limit for limit in self.limits if limit.learned), None)

    def lacks(self, scenario: Scenario) -> Unknown | None:
        """What is absent from the whole scenario, which can be told without measuring."""
        if scenario.recorded.issuperset(self.needs):
            return None
        absent = [_DATA_NAMES.get(n, n) for n in self.needs if n not in scenario.recorded]
        return Unknown(" and ".join(dict.fromkeys(absent)))
