"""Whether a log has a twin that can be relied on. Only a log that could have one pays for it."""

from typing import TYPE_CHECKING

from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.radio.twin.fit import MIN_SECONDS, Fit

if TYPE_CHECKING:
    from cellsleuth.radio.twin.model import Twin

_NEEDS = {
    "cells": "a cell table",
    "longitude": "GPS positions",
    "pci": "the serving PCI",
    "rsrp_dbm": "the serving RSRP",
    "sinr_db": "the serving SINR",
    "neighbor_rsrp_dbm": "neighbour measurements",
    "neighbor_pci": "neighbour measurements",
}


def twin_of(scenario: Scenario) -> Twin | None:
    return None if objection(scenario) else _built(scenario)


def fit_of(scenario: Scenario) -> Fit | None:
    """None if no twin can be built."""
    return None if _lack(scenario) else _built(scenario).fit


@remembered
def objection(scenario: Scenario) -> str:
    """In a clause, why nothing is predicted for a log. Empty if its twin can be relied on."""
    return _lack(scenario) or _built(scenario).fit.objection


def _lack(scenario: Scenario) -> str:
    if scenario.question:
        return "a question has too few samples to test a twin on"
    if scenario.is_uplink:
        return "the twin models only the downlink"
    absent = dict.fromkeys(words for name, words in _NEEDS.items() if name not in scenario.recorded)
    if absent:
        return f"the twin needs {' and '.join(absent)}"
    if (seconds := float(scenario.log.duration_s.sum())) < MIN_SECONDS:
        return f"the log lasts {seconds:.0f} s, and it takes {MIN_SECONDS} s to test the twin"
    return ""


@remembered
def _built(scenario: Scenario) -> Twin:
    from cellsleuth.radio.twin.model import Twin

    return Twin(scenario)
