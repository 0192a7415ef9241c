"""C10, a missing neighbour relation: the phone cannot hand over to a stronger cell."""

from math import inf

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.handovers import serving_settings
from cellsleuth.causes.evidence.neighbors import NEIGHBOR_DATA, STRONGER_DB, leads_db
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import LOW_SINR, LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change


def neighbor_list_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB the strongest cell outside the serving cell's neighbour list is above it."""
    settings = serving_settings(scenario, drop)
    if settings is None or settings.neighbors is None:
        return Unknown(f"the neighbour list of {drop.cell}")
    limit = limits[STRONGER_DB]
    leads = {p: lead for p, lead in leads_db(scenario, drop).items() if p not in settings.neighbors}
    if not leads:
        return Measurement(
            "unlisted_lead_db", None, limit, False, "every strong cell is listed", inf
        )
    pci = max(leads, key=leads.__getitem__)
    value = leads[pci]
    finding = (
        f"PCI {pci} is {abs(value):g} dB {'above' if value > 0 else 'below'} {drop.cell} and not "
        f"in its neighbour list (limit {limit:g} above)"
    )
    shortfall = (limit - value) / 2
    return Measurement(
        "unlisted_lead_db", value, limit, value > limit, finding, shortfall, {"pci": pci}
    )


def add_neighbor(found: Found) -> Fix:
    action = f"Add PCI {found.pci} to the neighbour list of {found.serving}."
    return Fix(action, Change(found.drop.pci or 0, "add_neighbor", found.pci))


CAUSE = Cause(
    code="C10",
    name="missing_neighbor",
    title="a missing neighbour relation",
    rank=10,
    check=neighbor_list_check,
    needs=(*NEIGHBOR_DATA, "settings"),
    limits=(STRONGER_DB,),
    path=(
        Link("phone stuck on the weaker cell"),
        Link("co-channel interference"),
        LOW_SINR,
        LOWER_MCS,
    ),
    fix=add_neighbor,
    option="A missing neighbour relation.",
    phrases=r"missing.neighbo|neighbo.{0,30}(missing|not (configured|defined))",
    picture=Picture("rivals"),
)
