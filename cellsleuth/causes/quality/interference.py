"""C16, interference: the signal is strong enough, but something drowns it."""

from math import isnan

import numpy as np

from cellsleuth.causes.cause import Cause, Fix, Found, Link, Picture
from cellsleuth.causes.evidence.account import account
from cellsleuth.causes.evidence.contrast import FADE_DB, levels
from cellsleuth.causes.evidence.link import FELL, MOST, POOR_INDEX, LinkQuality, link_quality
from cellsleuth.causes.evidence.neighbors import MOD30_GAP_DB
from cellsleuth.causes.evidence.signal import is_weak, noise_rise_db
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import link_share, no_data, unchanged_link
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import known
from cellsleuth.drive.lost_time.conditions import AMPLE_SINR_DB, NOISE_DOUBLED_DB
from cellsleuth.drive.scenario import Scenario

LOW_SINR_DB = Limit("low_sinr_db", 0, (20, -10), Phrasing({"db": 1}, "sinr"))

# A fully loaded cell that is alone gives -10.8 dB. Under this, others add more than half as much.
_CROWDED_RSRQ_DB = -13
# Link adaptation aims at 10%.
_FAILING_BLER_PERCENT = 30


def sinr_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median SINR during the drop or, in a log without it, the mean MCS or CQI. Under the limit,
    and lower than the RSRP explains, it means interference."""
    rsrp, _ = levels(scenario, drop, "rsrp_dbm")
    sinr, good = levels(scenario, drop, "sinr_db")
    link = link_quality(scenario, drop)
    if isnan(rsrp) or (isnan(sinr) and isnan(link.during)):
        return Unknown("the serving RSRP, with SINR, MCS or CQI, during the drop")
    measured = None if isnan(sinr) else _low_sinr(sinr, good, rsrp, limits)
    # Reference signals can be clean while the data channel is not, which only MCS and BLER show.
    by_index = None if isnan(link.during) else _low_index(link, rsrp)
    signs = [sign for sign in (measured, _high_bler(scenario, drop, rsrp), by_index) if sign]
    return next((sign for sign in signs if sign.crossed), signs[0])


def _high_bler(scenario: Scenario, drop: Drop, rsrp: float) -> Measurement | None:
    during, good = levels(scenario, drop, "bler_percent")
    limit = max(_FAILING_BLER_PERCENT, 2 * good)
    if not during > limit:
        return None
    finding = f"BLER is {during:g}% at {rsrp:g} dBm (limit {limit:g})"
    shortfall, details = (limit - during) / 10, {"rsrp_dbm": rsrp}
    return Measurement("bler_percent", during, limit, True, finding, shortfall, details)


def _low_sinr(value: float, good: float, rsrp: float, limits: Limits) -> Measurement:
    limit = limits[LOW_SINR_DB]
    if not limits.is_stated(LOW_SINR_DB):
        limit = round(float(np.fmax(limit, min(good - limits[FADE_DB], AMPLE_SINR_DB))), 1)
    against = "" if isnan(good) else f", against {good:g} on good samples"
    finding = f"SINR is {value:g} dB at {rsrp:g} dBm{against} (limit {limit:g})"
    details = {"rsrp_dbm": rsrp}
    return Measurement(
        "sinr_db", value, limit, value < limit, finding, (value - limit) / 2, details
    )


def _low_index(link: LinkQuality, rsrp: float) -> Measurement:
    """Low in itself, or so far under the good samples' that the link carries most of the loss."""
    against = "" if isnan(link.good) else f", against {link.good:.3g} on good samples"
    finding = f"{link.measure.upper()} is {link.during:.3g} at {rsrp:g} dBm{against}"
    if link.is_poor or not link.share >= MOST:
        quantity, value, limit = link.measure, round(link.during, 1), float(POOR_INDEX)
        finding, shortfall = f"{finding} (limit {limit:g})", (value - limit) / 2
    else:
        quantity, value, limit = "link_share", round(link.kept, 2), FELL
        finding += (
            f", and MCS, rank and BLER give {value:.0%} of their good rate (limit {limit:.0%})"
        )
        shortfall = (value - limit) / 0.2
    return Measurement(
        quantity, value, limit, value < limit, finding, shortfall, {"rsrp_dbm": rsrp}
    )


def only_noise(found: Found) -> str | None:
    """A weak signal gives a low SINR by itself. Interference then has to show above the noise."""
    scenario, drop = found.scenario, found.drop
    if not is_weak(scenario, drop, found.limits):
        return None
    raised = noise_rise_db(scenario, drop) >= NOISE_DOUBLED_DB
    crowded = levels(scenario, drop, "rsrq_db")[0] < _CROWDED_RSRQ_DB
    return None if raised or crowded else "the weak signal explains that"


def rank_alone(found: Found) -> str | None:
    """Fewer layers at the same SINR and MCS point to the antennas, or to a line of sight."""
    link = link_quality(found.scenario, found.drop)
    sinr, good = levels(found.scenario, found.drop, "sinr_db")
    steady = link.during >= link.good - 1 and not sinr <= good - found.limits[FADE_DB]
    by_rank = account(found.scenario, found.drop).share("rank") > MOST
    return "only the rank fell, at the same SINR and MCS" if steady and by_rank else None


def small_loss(found: Found) -> str | None:
    link = link_quality(found.scenario, found.drop)
    if link.is_the_limit or isnan(link.kept):
        return None
    return f"{link.measure.upper()} is still {link.during:.3g}, which explains little of the loss"


def find_interferer(found: Found) -> Fix:
    if found.scenario.is_uplink:
        return Fix(
            f"Check the uplink noise that {found.serving} measured at this hour: other cells' "
            "phones, passive intermodulation or an outside source raise it."
        )
    log, rows = found.scenario.log, found.drop.rows
    strong = log.neighbor_rsrp_dbm[rows] > log.rsrp_dbm[rows, None] - found.limits[MOD30_GAP_DB]
    pcis, counts = np.unique(known(log.neighbor_pci[rows][strong]), return_counts=True)
    named = [f"{pci:g}" for pci in pcis[np.argsort(-counts)] if pci != found.drop.pci][:3]
    if named:
        return Fix(
            f"Inspect the tilt, azimuth and load of PCI {', '.join(named)}, which "
            f"{'rivals' if len(named) == 1 else 'rival'} {found.serving} {found.where}."
        )
    return Fix(
        f"Scan the channel of {found.serving} {found.where} for other cells or an outside source."
    )


CAUSE = Cause(
    code="C16",
    name="interference",
    title="interference",
    rank=180,
    check=sinr_check,
    needs=("rsrp_dbm",),
    limits=(LOW_SINR_DB,),
    path=(
        Link("low SINR", only_noise, rank_alone),
        Link("lower MCS and rank", no_data, unchanged_link, small_loss, carries=link_share),
    ),
    fix=find_interferer,
    option="External interference.",
    phrases=r"^(\W*(external|outside|unknown|strong|severe|co-?channel|radio) )*interference\W*$"
    r"|external interference|^low sinr\W*$",
    picture=Picture("level", "sinr_db"),
)
