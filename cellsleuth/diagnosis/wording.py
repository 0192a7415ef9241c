"""A drop and its verdict in a few words, for every interface."""

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.units import rate


def extent(drop: Drop) -> str:
    on = f" on {drop.cell}" if drop.cell else ""
    return f"{drop.start:%H:%M:%S}, {round(drop.seconds, 1):g} s at {rate(drop.mean_mbps)} Mbps{on}"


def labelled_cause(verdict: Verdict) -> str:
    cause = BY_NAME.get(verdict.cause)
    return f"{cause.title} ({verdict.label})" if cause else verdict.cause
