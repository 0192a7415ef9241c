"""C13, an early change of frequency: event A2 comes while the carrier is still usable."""

from math import inf, isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.signal import WEAK_RSRP_DBM
from cellsleuth.causes.limits import Limits
from cellsleuth.causes.links import carrier_share
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import known, typical
from cellsleuth.drive.network import differ
from cellsleuth.drive.scenario import Scenario
from cellsleuth.radio.changes import Change

# How long before the drop the phone may have left its frequency.
_LEAD_IN_S = 5
# TS 38.133, table 10.1.6.1-1.
_LEVELS_DBM = -156, -31
# The signal may dip this far between two samples.
_FADING_DB = 6


def inter_frequency_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """The RSRP at which the previous cell sent the phone to the drop's frequency. Over the limit,
    the phone left a carrier that was still usable."""
    log, limit = scenario.log, limits[WEAK_RSRP_DBM]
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
    if not _LEVELS_DBM[0] <= value <= _LEVELS_DBM[1]:
        return Unknown(f"the A2 threshold of PCI {pci:g}, in dBm")
    finding = (
        f"PCI {pci:g} sends the phone from ARFCN {log.arfcn[left[-1]]:.0f} to {arfcn:.0f} "
        f"at {value:g} dBm (limit {limit:g})"
    )
    shortfall = (limit - value) / 2
    # A sudden fade may show only on the first sample after the handover.
    lowest_dbm = min(known(log.rsrp_dbm[left[0] : left[-1] + 2]).tolist(), default=np.nan)
    details = {"pci": int(pci)} | ({} if isnan(lowest_dbm) else {"rsrp_dbm": round(lowest_dbm, 1)})
    return Measurement("leave_dbm", value, limit, value > limit, finding, shortfall, details)


def a2_not_entered(found: Found) -> str | None:
    """Event A2 needs the serving RSRP under its threshold (TS 38.331, 5.5.4.3)."""
    rsrp, threshold = found.measurement.details.get("rsrp_dbm"), found.measurement.value
    if rsrp is None or threshold is None or rsrp < threshold + _FADING_DB:
        return None
    return f"RSRP was {rsrp:g} dBm, so event A2 was never entered"


def leave_later(found: Found) -> Fix:
    level = found.limits[WEAK_RSRP_DBM] - 5
    return Fix(
        f"Lower the inter-frequency A2 threshold of PCI {found.pci} to {level:g} dBm.",
        Change(found.pci, "a2_threshold_dbm", level),
    )


CAUSE = Cause(
    code="C13",
    name="inter_frequency_threshold",
    title="an early change of frequency",
    rank=20,
    check=inter_frequency_check,
    needs=("pci", "arfcn", "settings"),
    path=(
        Link("handover to another frequency", a2_not_entered),
        Link("less bandwidth", carries=carrier_share),
    ),
    fix=leave_later,
    option="The inter-frequency threshold is set badly.",
    phrases=r"inter.?freq|\ba[25]\b|^(?!.*(intra|\bhigh|\blow|\ba3\b)).*hand.?over.threshold",
    picture=Picture("changes", "arfcn"),
)
