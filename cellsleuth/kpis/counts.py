"""Handovers and failures, counted from a log's signalling."""

import re
from collections import Counter

import numpy as np

from cellsleuth.drive.track import Track

type EventCounts = dict[str, int | None]
"""By the keys of COUNTS. None is a count that the log does not record."""

_SCG = r"scg.?(modification|change|addition)|pscell.?change"
_HANDOVER = r"handover|\bho\b"
_ATTEMPT = r"attempt|request|command|start|trigger"
_ONE_FAILURE_S = 5
"""A link failure, the re-establishment and the dropped bearer that follow it are one failure."""


def count_events(track: Track) -> EventCounts:
    log = track.log
    changes: EventCounts = {
        "cell_changes": log.handovers_s.size if "serving" in log.recorded else None
    }
    if track.events is None:
        return changes
    # One row may list several events.
    names = [name for event in track.events for name in event.name.casefold().split(";")]
    scg = [name for name in names if re.search(_SCG, name)]
    handovers = [name for name in names if re.search(_HANDOVER, name) and name not in scg]
    failures_s = [
        event.time_s
        for event in track.events
        if event.kind == "loss" and not re.search(_SCG, event.name.casefold())
    ]
    return changes | {
        **_procedure("handover", handovers),
        **_procedure("scg", scg),
        "link_failures": int((np.diff(failures_s, prepend=-np.inf) > _ONE_FAILURE_S).sum()),
        "access_failures": sum(event.kind == "access_failure" for event in track.events),
    }


def _procedure(prefix: str, names: list[str]) -> EventCounts:
    """A log may name several steps of one attempt, only its outcome, or only the attempt."""
    steps = Counter(map(_step, names))
    successes, failures = steps.pop("success", 0), steps.pop("failure", 0)
    attempts = max([successes + failures, *steps.values()])
    has_outcomes = successes or attempts == failures
    return {
        f"{prefix}_attempts": attempts,
        f"{prefix}_successes": successes if has_outcomes else None,
    }


def _step(name: str) -> str:
    if "fail" in name:
        return "failure"
    begun = re.search(_ATTEMPT, name)
    return begun[0] if begun and not re.search("suc|complete", name) else "success"
