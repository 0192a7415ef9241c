"""C14, PDCCH congestion: the control channel has no room for the phone's grants."""

from math import isnan

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.handovers import serving_settings
from cellsleuth.causes.limits import Limit, Limits
from cellsleuth.causes.links import phones_share
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

MAX_CCE_FAILURE = Limit("max_cce_failure", 0.3, learned=(0.02, 0.95))


def cce_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The share of PDCCH allocations that fail during the drop."""
    value, limit = round(typical(scenario.log.cce_failure[drop.rows]), 2), limits[MAX_CCE_FAILURE]
    if isnan(value):
        return Unknown("the CCE failure rate during the drop")
    finding = f"{value:.0%} of CCE allocations fail (limit {limit:.0%})"
    return Measurement("cce_failure", value, limit, value > limit, finding, (limit - value) / 0.05)


def more_pdcch(found: Found) -> Fix:
    settings = serving_settings(found.scenario, found.drop)
    if settings is None or isnan(settings.pdcch_symbols) or settings.pdcch_symbols >= 3:
        return Fix(f"Enlarge the CORESET of {found.serving}, or move users off it, {found.where}.")
    symbols = settings.pdcch_symbols + 1
    return Fix(
        f"Give the PDCCH of {found.serving} {symbols:g} symbols in place of {symbols - 1:g}.",
        Change(settings.pci, "pdcch_symbols", symbols),
    )


CAUSE = Cause(
    code="C14",
    name="pdcch_congestion",
    title="PDCCH congestion",
    rank=90,
    check=cce_check,
    needs=("cce_failure",),
    limits=(MAX_CCE_FAILURE,),
    path=(Link("fewer grants", carries=phones_share),),
    fix=more_pdcch,
    option="The PDCCH is congested.",
    phrases=r"pdcch|\bcce\b|control channel",
    picture=Picture("level", "cce_failure"),
)
