"""The handover settings of the cells in a drop, against what the phone went through."""

from math import inf, isnan

import numpy as np

from cellsleuth.causes.declare import Measurement, Result, Unknown, tool
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.mobility import handovers_in
from cellsleuth.causes.neighbors import NEIGHBOR_DATA, leads_db
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import typical
from cellsleuth.drive.network import Settings, differ
from cellsleuth.drive.scenario import Scenario

_LEAD_IN_S = 5


@tool(*NEIGHBOR_DATA, "settings")
def neighbor_list_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """How many dB the strongest cell outside the serving cell's neighbour list is above it."""
    settings = serving_settings(scenario, drop)
    if settings is None or settings.neighbors is None:
        return Unknown(f"the neighbour list of {drop.cell}")
    limit = limits.stronger_db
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


@tool(*NEIGHBOR_DATA, "settings")
def late_handover_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The serving cell's A3 offset plus hysteresis. Over the limit, with a stronger neighbour
    waiting, the handover comes too late."""
    settings = serving_settings(scenario, drop)
    if settings is None or isnan(settings.a3_margin_db):
        return Unknown(f"the A3 offset of {drop.cell}")
    value, limit = settings.a3_margin_db, limits.max_a3_margin_db
    leads = leads_db(scenario, drop)
    listed = {
        p: v for p, v in leads.items() if settings.neighbors is None or p in settings.neighbors
    }
    lead = max(listed.values(), default=-inf)
    finding = f"{drop.cell} hands over at an A3 margin of {value:g} dB (limit {limit:g})"
    if waiting := lead > limits.stronger_db:
        finding += f", while PCI {max(listed, key=listed.__getitem__)} is {lead:g} dB stronger"
    measured = Measurement(
        "late_margin_db", value, limit, value > limit, finding, limit - value + 1
    )
    return measured.unless(not waiting, "no neighbour is stronger")


@tool("pci", "settings")
def early_handover_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The serving cell's A3 offset plus hysteresis. Under the limit, with repeated handovers,
    the phone changes cell too readily."""
    settings = serving_settings(scenario, drop)
    if settings is None or isnan(settings.a3_margin_db):
        return Unknown(f"the A3 offset of {drop.cell}")
    value, limit = settings.a3_margin_db, limits.min_a3_margin_db
    count = handovers_in(scenario, drop)
    finding = (
        f"{drop.cell} hands over at an A3 margin of {value:g} dB (at least {limit:g} is usual)"
    )
    measured = Measurement(
        "early_margin_db",
        value,
        limit,
        value < limit,
        finding,
        value - limit + 1,
        {"handovers": count},
    )
    return measured.unless(count < 2, "the phone does not go back and forth")


@tool("pci", "arfcn", "settings")
def inter_frequency_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The RSRP at which the previous cell sent the phone to the drop's frequency. Over the limit,
    the phone left a carrier that was still usable."""
    log, limit = scenario.log, limits.weak_rsrp_dbm
    arfcn, start_s = typical(log.arfcn[drop.served_rows]), log.time_s[drop.rows[0]]
    if isnan(arfcn):
        return Unknown("the serving frequency during the drop")
    before = log.between(start_s - max(_LEAD_IN_S, log.step_s), log.time_s[drop.served_rows[0]])
    left = [row for row in before.tolist() if differ(log.arfcn[row], arfcn)]
    if not left:
        return Measurement("leave_dbm", None, limit, False, "the frequency does not change", inf)
    pci = log.pci[left[-1]]
    settings = scenario.settings_of(pci, left[-1])
    # The phone leaves once it is under both thresholds.
    value = (
        float(np.fmin(settings.a2_threshold_dbm, settings.a5_serving_dbm)) if settings else np.nan
    )
    if isnan(value):
        return Unknown(f"the A2 threshold of PCI {pci:g}")
    finding = (
        f"PCI {pci:g} sends the phone from ARFCN {log.arfcn[left[-1]]:.0f} to {arfcn:.0f} "
        f"at {value:g} dBm (limit {limit:g})"
    )
    shortfall = (limit - value) / 2
    return Measurement(
        "leave_dbm", value, limit, value > limit, finding, shortfall, {"pci": int(pci)}
    )


def serving_settings(scenario: Scenario, drop: Drop) -> Settings | None:
    return None if drop.pci is None else scenario.settings_of(drop.pci, drop.served_rows[0])
