"""C7, high speed: the channel changes faster than the link can follow."""

from cellsleuth.causes.cause import Cause, Found, Link, Picture, advice
from cellsleuth.causes.evidence.contrast import levels, repeated_range
from cellsleuth.causes.limits import Limit, Limits, Phrasing
from cellsleuth.causes.links import LOWER_MCS
from cellsleuth.causes.measurement import Measurement, Result, Unknown
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import known, typical
from cellsleuth.drive.scenario import Scenario
from cellsleuth.readers.headers.columns import UNITS
from cellsleuth.readers.tables.values import QUANTITY

MAX_SPEED_KMH = Limit(
    "max_speed_kmh",
    40,
    learned=(10, 400),
    phrasing=Phrasing(
        UNITS["speed_kmh"],
        intent="speed|driv|vehicle|car|train|fast|travel",
        option=rf"{QUANTITY} ?({'|'.join(UNITS['speed_kmh'])})",
    ),
)

# Doppler spread grows with speed, so a drive only a little faster than a good one is no worse.
_FASTER = 1.3
_FADED_DB = 8


def speed_check(scenario: Scenario, drop: Drop, limits: Limits) -> Result:
    """Median speed of the vehicle during the drop."""
    speeds = known(scenario.log.speed_kmh[drop.rows])
    if not speeds.size:
        return Unknown("the speed during the drop")
    value, limit, why = round(typical(speeds), 1), limits[MAX_SPEED_KMH], ""
    if not limits.is_stated(MAX_SPEED_KMH):
        good = repeated_range(scenario.good_speeds_kmh)
        if not (good or scenario.question):
            return Unknown("the speed on good samples")
        if good and _FASTER * good[1] > limit:
            limit = round(_FASTER * good[1])
            why = f", as throughput is good at {good[1]:.0f} elsewhere"
    return Measurement(
        "speed_kmh",
        value,
        limit,
        crossed=value > limit,
        finding=f"the vehicle moves at {value:g} km/h (limit {limit:g} km/h{why})",
        shortfall=(limit - value) / (0.1 * limit),
        details={"max_speed_kmh": float(speeds.max())},
    )


def worse_signal(found: Found) -> str | None:
    """Doppler spread lowers the MCS at an unchanged signal."""
    for name, title in ("sinr_db", "SINR"), ("rsrp_dbm", "RSRP"):
        during, good = levels(found.scenario, found.drop, name)
        if during < good - _FADED_DB:
            return f"{title} fell too, by {good - during:.0f} dB"
    return None


CAUSE = Cause(
    code="C7",
    name="high_speed",
    title="high speed",
    rank=80,
    check=speed_check,
    needs=("speed_kmh",),
    limits=(MAX_SPEED_KMH,),
    path=(Link("Doppler spread"), Link("poor channel estimates", worse_signal), LOWER_MCS),
    fix=advice("Repeat the test more slowly {where}, or enable additional DMRS on {serving}."),
    option="The vehicle drives faster than 40 km/h.",
    phrases=r"(vehicle|driving|car|ue|high).speed|speed (exceeds|above|over|is too high)|km/h"
    r"|too fast",
    short_name="speed",
    picture=Picture("level", "speed_kmh"),
)
