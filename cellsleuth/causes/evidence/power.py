"""Whether the phone had run out of transmit power, which is what ends uplink coverage."""

from math import isnan
from typing import Literal

from cellsleuth.causes.evidence.contrast import levels
from cellsleuth.drive.drops import Drop
from cellsleuth.drive.scenario import Scenario

# A phone has 23 dBm (TS 38.101-1, 6.2.1). It backs off by a few dB for wide allocations and high
# modulation orders, and in EN-DC its two legs share that power.
_FULL_DBM, _SPARE_DBM = 19, 14
_FULL_HEADROOM_DB, _SPARE_HEADROOM_DB = 1, 6


def phone_power(scenario: Scenario, drop: Drop) -> tuple[Literal["full", "spare", ""], str]:
    """In the drop, and the same in a clause. Nothing if it is not logged, or lies in between."""
    headroom_db, power_dbm = (levels(scenario, drop, n)[0] for n in ("headroom_db", "tx_power_dbm"))
    if isnan(headroom_db):
        full, spare = power_dbm >= _FULL_DBM, power_dbm <= _SPARE_DBM
        figure = f"it sends {power_dbm:g} dBm"
    else:
        full, spare = headroom_db <= _FULL_HEADROOM_DB, headroom_db >= _SPARE_HEADROOM_DB
        figure = f"its headroom is {headroom_db:g} dB"
    if full:
        return "full", f"the phone is at full power: {figure}"
    return ("spare", f"the phone has power to spare: {figure}") if spare else ("", "")
