"""The ends of connections in a log that has no events, from its C-RNTI."""

from math import nan

import numpy as np

from cellsleuth.drive.log import Floats, Log, any_known, near
from cellsleuth.drive.lost_time.pauses import BACKGROUND_MBPS
from cellsleuth.drive.scenario import Event
from cellsleuth.readers.tables.table import Table
from cellsleuth.readers.tables.values import MISSING

# 0 and FFFF are never a C-RNTI (TS 38.321, table 7.1-1), and Nemo writes -1.
_NO_RNTI = "0", "-1", "65535", "ffff", "0xffff", "0x0", "0x0000"
_ACTIVE_S = 3
"""A network releases a phone for inactivity only after a longer silence than this."""


def rnti_events(table: Table, time_s: Floats, log: Log) -> list[Event] | None:
    """A phone has a C-RNTI only while it is connected. None if the table does not log it."""
    connected = table.parsed("rnti", _is_connected)
    if not any_known(connected):
        return None
    logged = ~np.isnan(connected)
    ends_s = time_s[logged][1:][np.diff(connected[logged]) < 0]
    flowing_s = log.time_s[log.throughput_mbps >= BACKGROUND_MBPS]
    was_active = near(ends_s, flowing_s, 0, max(_ACTIVE_S, log.step_s))
    return [
        Event(at_s, "loss", "C-RNTI lost") if active else Event(at_s, "release", "C-RNTI released")
        for at_s, active in zip(ends_s.tolist(), was_active, strict=True)
    ]


def _is_connected(text: str) -> float:
    value = text.casefold().removesuffix(".0")
    return nan if value in MISSING else float(value not in _NO_RNTI)
