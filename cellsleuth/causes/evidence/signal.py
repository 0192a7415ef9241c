"""How strong the serving signal is, and how much noise and interference come with it."""

from cellsleuth.causes.evidence.contrast import FADE_DB, carrying_leg, levels
from cellsleuth.causes.evidence.efficiency import Leg
from cellsleuth.causes.evidence.power import phone_power
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.lost_time.conditions import noise_floor_dbm
from cellsleuth.drive.scenario import Scenario, remembered

WEAK_RSRP_DBM = Limit(
    "weak_rsrp_dbm", -100, (-80, -125), Phrasing({"dbm": 1}, "weak|rsrp|coverage")
)

# A signal this far under the limit is weak, however weak the good samples were.
_FAR_UNDER_DB = 12
# Where the phone's power is not logged. At about this RSRP, a path loss of 105 dB, it needs all
# of its power to fill a 20 MHz carrier.
_FULL_POWER_RSRP_DBM, _DEEP_FADE_DB = -90, 8


def rsrp_and_limit(scenario: Scenario, drop: Drop, limits: Limits) -> tuple[float, float]:
    """Unless it is stated, the limit is lower where throughput is good at a weak signal, and a
    little higher where the good samples show how deep the fade is."""
    value, good = levels(scenario, drop, "rsrp_dbm")
    limit = limits[WEAK_RSRP_DBM]
    if limits.is_stated(WEAK_RSRP_DBM):
        return value, limit
    if scenario.is_uplink and (uplink := _uplink_limit(scenario, drop, limits)) > limit:
        return value, round(uplink, 1)
    if good - limits[FADE_DB] < limit:
        limit = max(good - limits[FADE_DB], limit - _FAR_UNDER_DB)
    elif good - _FAR_UNDER_DB > limit and not scenario.question:
        limit = min(good - _FAR_UNDER_DB, limit + limits[FADE_DB])
    return value, round(limit, 1)


def _uplink_limit(scenario: Scenario, drop: Drop, limits: Limits) -> float:
    """At full power, every dB of a fade is lost, however strong the downlink still is."""
    good = levels(scenario, drop, "rsrp_dbm")[1]
    if phone_power(scenario, drop)[0] == "full":
        return good - limits[FADE_DB]
    return min(good - _DEEP_FADE_DB, _FULL_POWER_RSRP_DBM)


def is_weak(scenario: Scenario, drop: Drop, limits: Limits) -> bool:
    value, limit = rsrp_and_limit(scenario, drop, limits)
    return value < limit and phone_power(scenario, drop)[0] != "spare"


def is_power_limited(scenario: Scenario, drop: Drop, limits: Limits) -> bool:
    """A scheduler then gives the phone fewer PRBs, so that its MCS may even hold."""
    return scenario.is_uplink and is_weak(scenario, drop, limits)


def interference_outweighs_fade(scenario: Scenario, drop: Drop) -> bool:
    """Whether SINR lost more to a rise in interference than to the fall in RSRP."""
    rsrp, sinr = (levels(scenario, drop, name) for name in ("rsrp_dbm", "sinr_db"))
    fade_db, sinr_fall_db = rsrp[1] - rsrp[0], sinr[1] - sinr[0]
    return sinr_fall_db - fade_db > max(fade_db, 6)


def noise_rise_db(scenario: Scenario, drop: Drop) -> float:
    """How far noise and interference stand above the log's quietest."""
    rsrp, sinr = (levels(scenario, drop, name)[0] for name in ("rsrp_dbm", "sinr_db"))
    leg = carrying_leg(scenario, drop)
    return rsrp - sinr - _quietest_dbm(scenario, leg)


@remembered
def _quietest_dbm(scenario: Scenario, leg: Leg) -> float:
    return noise_floor_dbm(leg.rsrp_dbm, leg.sinr_db)
