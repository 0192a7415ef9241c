"""The measurements and counts that have KPIs, with their names for a person."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    unit: str = ""
    levels: tuple[float, ...] = ()
    """The usual levels, for which the share at or over each is given."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


TEST_THROUGHPUT = "test_throughput_mbps"
"""Without pauses, idle time and ramps, which say nothing of the network. An outage counts as 0."""

MEASURES = {
    "throughput_mbps": Measure("Throughput as logged", "Mbps"),
    TEST_THROUGHPUT: Measure("Throughput in tests", "Mbps", (1, 10, 100)),
    "rsrp_dbm": Measure("RSRP", "dBm", (-110, -100, -90, -80)),
    "rsrq_db": Measure("RSRQ", "dB", (-15, -10)),
    "sinr_db": Measure("SINR", "dB", (0, 10, 20)),
    "cqi": Measure("CQI"),
    "mcs": Measure("MCS"),
    "rank": Measure("Rank"),
    "bler_percent": Measure("BLER", "%"),
    "prb": Measure("PRBs"),
    "carriers": Measure("Carriers"),
    "tx_power_dbm": Measure("Transmit power", "dBm"),
    "headroom_db": Measure("Power headroom", "dB"),
    "speed_kmh": Measure("Speed", "km/h"),
}

COUNTS = {
    "cell_changes": "Changes of serving cell",
    "handover_attempts": "Handover attempts",
    "handover_successes": "Handover successes",
    "scg_attempts": "5G leg additions and changes attempted",
    "scg_successes": "5G leg additions and changes completed",
    "link_failures": "Link failures",
    "access_failures": "Random access failures",
}

TECHNOLOGIES = {5: "5G", 4: "4G", 3: "3G", 2: "2G", 0: "no service"}
