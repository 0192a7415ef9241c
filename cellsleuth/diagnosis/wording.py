"""A drop and its verdict in a few words, for every interface."""

from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.lost_time.assessment import Assessment
from cellsleuth.drive.units import rate

ASSESSED: dict[Assessment, str] = {
    "good": "No drop found: the drive is healthy.",
    "drops": "",
    "poor_throughout": "The drive is poor throughout: no stretch of it meets the target.",
    "link_not_loaded": "The link was never loaded, or its rate is capped, "
    "so the log does not show what it can carry.",
}
"""What there is to say of a whole drive, besides its drops."""


def extent(drop: Drop) -> str:
    on = f" on {drop.cell}" if drop.cell else ""
    return f"{drop.start:%H:%M:%S}, {round(drop.seconds, 1):g} s at {rate(drop.mean_mbps)} Mbps{on}"


def labelled_cause(verdict: Verdict) -> str:
    if verdict.cause == UNDETERMINED:
        return verdict.cause
    return f"{cause_title(verdict.cause)} ({verdict.label})"


def cause_title(name: str) -> str:
    """A profile's own cause is titled by its name."""
    return BY_NAME[name].title if name in BY_NAME else name.replace("_", " ")
