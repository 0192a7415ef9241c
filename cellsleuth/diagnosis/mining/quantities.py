"""What can be measured of a drop: on its own samples, on those just before, and in the whole log.

These are the three kinds of phenomenon in section III-E of "Knowledge-powered Explainable
Artificial Intelligence (XAI) for Network Automation Towards 6G". docs/profiles.md lists the names.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, nan

import numpy as np

from cellsleuth.causes.evidence.contrast import nearby_good
from cellsleuth.diagnosis.mining.period import Rhythm, Timetable
from cellsleuth.drive.drops import Drop, find_drops
from cellsleuth.drive.log import Floats, known, typical
from cellsleuth.drive.scenario import Scenario, remembered

BEFORE_S = 5
LOOK_BACK_S = 15
FLAT_PERCENT = 10

_ONSET_S = 2
_FLAT_SAMPLES = 3
_LEAST_CAP_MBPS = 0.1

# For each field of the log: its title, its unit, and how far off a near miss is.
_LEVELS = {
    "rsrp_dbm": ("RSRP", "dBm", 3),
    "sinr_db": ("SINR", "dB", 3),
    "rsrq_db": ("RSRQ", "dB", 1),
    "cqi": ("CQI", "", 1),
    "mcs": ("MCS", "", 2),
    "rank": ("the rank", "", 0.5),
    "bler_percent": ("BLER", "%", 3),
    "prb": ("the number of PRBs", "", 10),
    "grants": ("the number of grants", "", 100),
    "carriers": ("the number of carriers", "", 0.5),
    "bandwidth_mhz": ("the bandwidth", "MHz", 5),
    "cce_failure": ("the CCE failure rate", "", 0.1),
    "speed_kmh": ("the speed", "km/h", 5),
}
_SCALED = "prb", "grants"
"""They depend on the carrier's width, so a change in them is a ratio."""
_IDENTITIES = {"arfcn": "the ARFCN", "generation": "the generation"}
_SWITCHED = {
    "serving": ("cell", "serving cell"),
    "anchor_pci": ("anchor", "LTE anchor"),
    "arfcn": ("arfcn", "ARFCN"),
    "generation": ("generation", "technology"),
    "carriers": ("carriers", "the number of carriers"),
    "bandwidth_mhz": ("bandwidth", "bandwidth"),
    "rank": ("rank", "rank"),
}
_EVENTS = {
    "loss": "a link failure",
    "release": "an RRC release",
    "access_failure": "a random access failure",
}


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A drop in its log."""

    scenario: Scenario
    drop: Drop
    timetable: Timetable

    @cached_property
    def start_s(self) -> float:
        return float(self.scenario.log.time_s[self.drop.rows[0]])

    @cached_property
    def before(self) -> slice:
        log = self.scenario.log
        first = log.time_s.searchsorted(self.start_s - BEFORE_S - log.step_s - 1e-3)
        return slice(first, self.drop.rows[0])

    @cached_property
    def onset(self) -> slice:
        end = self.scenario.log.time_s.searchsorted(self.start_s + _ONSET_S - 1e-3)
        return slice(self.drop.rows[0], min(end, self.drop.rows[-1] + 1))

    @cached_property
    def series(self) -> Rhythm:
        return self.timetable.series_through(self.start_s)

    def values(self, field: str) -> Floats:
        values: Floats = getattr(self.scenario.log, field)
        return values


@remembered
def surroundings(scenario: Scenario, drop: Drop) -> Surroundings:
    return Surroundings(scenario, drop, _timetable(scenario))


@remembered
def _timetable(scenario: Scenario) -> Timetable:
    return Timetable.of(scenario.log, find_drops(scenario))


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    title: str
    unit: str
    measure: Callable[[Surroundings], float]
    """NaN where the log cannot tell. Infinite where there is no such thing, such as no period."""
    field: str
    """Without this in the log, it cannot be measured."""
    near_miss: float = 0
    """Zero for a value that has no higher or lower, such as an ARFCN."""
    tolerance: float = 0
    """The share by which a value may differ and still be equal."""
    sureness: float = 0
    """From 0 to 1, how much it says that drops share one value. Such a term is mined if not 0."""

    def of(self, around: Surroundings) -> float:
        if self.field not in around.scenario.recorded:
            return nan
        return round(self.measure(around), 2) + 0.0


def _level(field: str, around: Surroundings) -> float:
    return typical(around.values(field)[around.drop.rows])


def _against(field: str, value: float, usual: float) -> float:
    if field in _SCALED:
        return value / usual if usual > 0 else nan
    return value - usual


def _change(field: str, around: Surroundings) -> float:
    good = around.values(field)[nearby_good(around.scenario, around.drop)]
    return _against(field, _level(field, around), typical(good))


def _step(field: str, around: Surroundings) -> float:
    values = around.values(field)
    return _against(field, typical(values[around.onset]), typical(values[around.before]))


def _swing(field: str, sign: int, around: Surroundings) -> float:
    """The most that it rose, or fell, from one sample to a later one."""
    values = sign * known(around.values(field)[around.before])
    return float((values - np.minimum.accumulate(values)).max()) if values.size > 1 else nan


def _commonest(values: Floats) -> float:
    counts = Counter(known(values).tolist())
    return float(counts.most_common(1)[0][0]) if counts else nan


def _identity(field: str, around: Surroundings) -> float:
    return _commonest(around.values(field)[around.drop.rows])


def _identity_before(field: str, around: Surroundings) -> float:
    return _commonest(around.values(field)[around.before])


@remembered
def _marks_s(scenario: Scenario, what: str) -> Floats:
    if what == "handover":
        return scenario.mobility_s
    if what in _EVENTS:
        return np.array([event.time_s for event in scenario.events or () if event.kind == what])
    return scenario.log.changes_s(getattr(scenario.log, what))


def _since(what: str, around: Surroundings) -> float:
    scenario = around.scenario
    if what in _EVENTS and scenario.events is None:
        return nan
    marks_s = _marks_s(scenario, what)
    # What happens within the first low sample comes at the drop's start.
    last = marks_s.searchsorted(around.start_s + scenario.log.step_s - 1e-3) - 1
    since_s = max(around.start_s - marks_s.item(last), 0) if last >= 0 else inf
    return since_s if since_s <= LOOK_BACK_S else inf


def _spread_percent(around: Surroundings) -> float:
    """The rate's range, without the few samples in which it falls and recovers."""
    rates = np.sort(around.values("throughput_mbps")[around.drop.rows])
    if rates.size < _FLAT_SAMPLES or (usual := typical(rates)) < _LEAST_CAP_MBPS:
        return inf
    edge = (rates.size + 4) // 10
    return 100 * float(rates[-1 - edge] - rates[edge]) / usual


def _cap_mbps(around: Surroundings) -> float:
    return _level("throughput_mbps", around) if _spread_percent(around) <= FLAT_PERCENT else inf


def _of_one_sample() -> Iterator[Quantity]:
    for field, title in _IDENTITIES.items():
        yield Quantity(field, title, "", partial(_identity, field), field, sureness=0.9)
    # A PCI means another cell in the next town, so it is for terms written by hand.
    yield Quantity("pci", "the serving PCI", "", partial(_identity, "pci"), "pci")
    for field, (title, unit, near) in _LEVELS.items():
        yield Quantity(field, title, unit, partial(_level, field), field, near)
    for field in _LEVELS:
        yield _relative(field, "change", _change, "from the good samples", "the good samples")


def _relative(
    field: str, name: str, measure: Callable[[str, Surroundings], float], when: str, usual: str
) -> Quantity:
    title, unit, near = _LEVELS[field]
    own = partial(measure, field)
    if field in _SCALED:
        words = f"{title}, as a multiple of that on {usual},"
        return Quantity(f"{field}_{name}", words, "", own, field, 0.1)
    words = f"the {name} in {title} {when}"
    return Quantity(f"{field}_{name}", words, unit.replace("dBm", "dB"), own, field, near)


def _of_neighboring_samples() -> Iterator[Quantity]:
    since = {kind: (kind, title, "time_s") for kind, title in _EVENTS.items()}
    since |= {
        field: (f"{name}_change", f"a change of {title}", field)
        for field, (name, title) in _SWITCHED.items()
    }
    # Of terms that do equally well the first is mined, so the broadest comes last.
    since["handover"] = "handover", "a handover", "time_s"
    for what, (name, title, field) in since.items():
        words = f"the time from {title} to the drop"
        yield Quantity(f"since_{name}_s", words, "s", partial(_since, what), field, 1)
    for field, title in _IDENTITIES.items():
        earlier = partial(_identity_before, field)
        yield Quantity(f"{field}_before", f"{title} just before", "", earlier, field, sureness=0.4)
    for field, (title, unit, near) in _LEVELS.items():
        yield _relative(field, "step", _step, "as the drop begins", "the samples just before")
        for way, sign in ("rise", 1), ("fall", -1):
            words = f"the {way} in {title} in the {BEFORE_S} s before"
            swing, scale = partial(_swing, field, sign), unit.replace("dBm", "dB")
            yield Quantity(f"{field}_{way}_before", words, scale, swing, field, near)


def _of_the_whole_log() -> Iterator[Quantity]:
    rate = "throughput_mbps"
    yield Quantity(
        "period_s",
        "the period at which the drop recurs",
        "s",
        lambda around: around.series.period_s,
        rate,
        tolerance=0.05,
        sureness=0.9,
    )
    repeats = "the number of other drops at a regular spacing"
    yield Quantity("repeats", repeats, "", lambda around: around.series.repeats, rate, 1)
    cap = "the level at which the rate stays flat"
    yield Quantity("cap_mbps", cap, "Mbps", _cap_mbps, rate, tolerance=0.03, sureness=0.4)
    yield Quantity("spread_percent", "the spread of the rate", "%", _spread_percent, rate, 2)


QUANTITIES = {
    quantity.name: quantity
    for quantity in (*_of_one_sample(), *_of_neighboring_samples(), *_of_the_whole_log())
}
