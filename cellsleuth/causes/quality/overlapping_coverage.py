"""C4, overlapping coverage: a co-channel cell on another site is about as strong."""

from cellsleuth.causes.cause import Cause, Found, Link, Picture
from cellsleuth.causes.evidence.antenna import tilt_down
from cellsleuth.causes.evidence.heard import heard_in
from cellsleuth.causes.evidence.neighbors import LASTING_SHARE, NEIGHBOR_DATA, NO_SIGNAL, closeness
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import LOW_SINR, LOWER_MCS, handover_dip, noise_limited
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import Flags
from cellsleuth.drive.scenario import Scenario

OVERLAP_GAP_DB = Limit("overlap_gap_db", 3, (15, -5), Phrasing({"db": 1}, "overlap"))


def overlap_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB a neighbour on another site stays below the serving cell through the drop.
    A small gap crosses the limit, and means overlapping coverage."""
    heard = heard_in(scenario, drop)
    if not heard.rows.size:
        return NO_SIGNAL
    co_channel, apart, unplaced = heard.relations

    def gap(rivals: Flags) -> Measurement:
        limit, kind = limits[OVERLAP_GAP_DB], "on another site"
        return closeness(heard, rivals & co_channel, "overlap_gap_db", limit, limits, kind)

    certain = gap(apart)
    if not certain.crossed and unplaced.any() and gap(apart | unplaced).crossed:
        return Unknown("the sites of the serving cell and its strongest neighbours")
    return certain


def uplink(found: Found) -> str | None:
    return "that cell's signal does not disturb an upload" if found.scenario.is_uplink else None


CAUSE = Cause(
    code="C4",
    name="overlapping_coverage",
    title="overlapping coverage",
    rank=130,
    check=overlap_check,
    needs=(*NEIGHBOR_DATA, "cells"),
    limits=(OVERLAP_GAP_DB, LASTING_SHARE),
    path=(
        Link("co-channel interference", uplink, noise_limited, handover_dip),
        LOW_SINR,
        LOWER_MCS,
    ),
    fix=tilt_down,
    option="Overlapping coverage from a co-channel cell on another site.",
    phrases=r"overlap\w*.coverage|coverage overlap|non.?co.?located",
    short_name="overlap",
    picture=Picture("rivals"),
)
