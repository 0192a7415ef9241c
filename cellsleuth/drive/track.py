"""What is kept of a log once it is diagnosed, for its KPIs and to set it beside other drives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellsleuth.drive.drops import lost_rows
from cellsleuth.drive.log import Flags, Log, any_known, make_log
from cellsleuth.drive.lost_time.pauses import excused
from cellsleuth.drive.scenario import Direction, Event, Scenario
from cellsleuth.drive.trajectory import Trajectory, follow

_KEPT = (
    *("time_s", "longitude", "latitude", "speed_kmh", "generation", "pci", "cell_id", "arfcn"),
    *("throughput_mbps", "rsrp_dbm", "rsrq_db", "sinr_db", "cqi", "mcs", "rank", "bler_percent"),
    *("prb", "carriers", "pci_generation", "tx_power_dbm", "headroom_db"),
)


@dataclass(frozen=True, eq=False)
class Track:
    log: Log
    """Without neighbours and component carriers, which are most of a log by size."""
    events: tuple[Event, ...] | None
    direction: Direction
    threshold_mbps: float
    testing: Flags
    """The samples on which a test loaded the link."""
    lost: Flags
    """The samples of all drops."""
    filled: Flags
    """The samples of an outage for which the log has no throughput, and that count as 0 Mbps."""

    @cached_property
    def trajectory(self) -> Trajectory:
        return follow(self.log)


def track_of(scenario: Scenario) -> Track:
    log = scenario.log
    lost = np.zeros(log.time_s.size, dtype=bool)
    lost[lost_rows(scenario)] = True
    testing = ~np.isnan(log.throughput_mbps)
    if not scenario.question:
        testing &= ~excused(scenario).flags
    filled = np.zeros_like(lost)
    if rates := scenario.unmended:
        filled = ~np.isin(log.time_s, rates.time_s[~np.isnan(rates.throughput_mbps)])
    columns = {name: getattr(log, name) for name in _KEPT}
    kept = make_log(**{name: values for name, values in columns.items() if any_known(values)})
    return Track(
        kept,
        scenario.events,
        scenario.source.direction,
        scenario.threshold_mbps,
        testing,
        lost,
        filled,
    )
