"""A KPI target in an engineer's words, as in "RSRP over -100 dBm 95% of the time"."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import nan
from typing import Any, Literal

from cellsleuth.drive.log import Floats
from cellsleuth.kpis.measures import COUNTS, MEASURES, TECHNOLOGIES, TEST_THROUGHPUT
from cellsleuth.kpis.pool import Pool
from cellsleuth.readers.headers.columns import UNITS, spell_out_bytes
from cellsleuth.readers.tables.values import QUANTITY, stated_number

EXAMPLES = (
    '"mean throughput at least 100 Mbps", "RSRP over -100 dBm 95% of the time" '
    'or "handover success at least 98%"'
)
MIN_BIN_M, MAX_BIN_M = 1, 10_000
_LONGEST_CLAUSE = 200

_RELATIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "at least": (r">=|≥|at least|no less than|minimum|min", operator.ge),
    "at most": (r"<=|≤|at most|no more than|up to|maximum|max", operator.le),
    "over": (r">|over|above|more than|greater than|higher than|exceeds?", operator.gt),
    "under": (r"<|under|below|less than|lower than|fewer than", operator.lt),
}
_MEASURE_WORDS = {
    TEST_THROUGHPUT: r"throughput|data rate",
    "rsrp_dbm": r"(?:ss-)?rsrp",
    "rsrq_db": r"(?:ss-)?rsrq",
    "sinr_db": r"(?:ss-)?si?nr",
    "cqi": "cqi",
    "mcs": "mcs",
    "rank": "rank",
    "bler_percent": "bler",
    "prb": "p?rbs?",
}
_COUNT_WORDS = {
    "link_failures": r"(?:radio )?link failures?|rlfs?",
    "access_failures": r"(?:random access|access|rach) failures?",
}
_TECHNOLOGY_WORDS = {TECHNOLOGIES[5]: "5g|nr", TECHNOLOGIES[4]: "4g|lte"}
_DIRECTION_WORDS = {"downlink": "downlink|download|dl", "uplink": "uplink|upload|ul"}
# Words that a target may hold, and that change nothing.
_FILLER = r"\b(?:the|of|for|in|on|at|a|is|be|must|should|shall|target|kpi|serving|with)\b|:"
_NUMBER = rf"(?P<sign>- ?)?(?P<number>{QUANTITY})"
_RELATION = "|".join(words for words, _ in _RELATIONS.values())
_TIME = r"(?:time|samples|route|drive|distance|bins)"
_SHARE = rf"(?:(?P<relation>{_RELATION}) ?)?{_NUMBER} ?(?:%|percent)"
_PERCENTILE = r"\bp(\d\d?)\b|\b(\d\d?)(?:st|nd|rd|th) percentile\b"


@dataclass(frozen=True)
class Bound:
    relation: str
    value: float

    @property
    def is_floor(self) -> bool:
        return self.relation in ("at least", "over")

    def holds(self, values: float | Floats) -> Any:
        return _RELATIONS[self.relation][1](values, self.value)

    def __str__(self) -> str:
        return f"{self.relation} {self.value:g}"


@dataclass(frozen=True)
class KpiTarget:
    clause: str
    """As the user wrote it."""
    kind: Literal["mean", "percentile", "share", "technology", "handover_success", "count"]
    subject: str
    """A key of MEASURES or COUNTS, or a technology."""
    bound: Bound
    percent: float = nan
    level: Bound | None = None
    direction: str = ""
    """It applies only to logs of this direction, if it names one."""

    @property
    def unit(self) -> str:
        if self.kind in ("mean", "percentile"):
            return MEASURES[self.subject].unit
        return "" if self.kind == "count" else "%"

    @property
    def title(self) -> str:
        """What is measured."""
        measure = MEASURES.get(self.subject)
        match self.kind:
            case "mean" if measure:
                return f"{measure.title}, mean"
            case "percentile" if measure:
                return f"{measure.title}, P{self.percent:g}"
            case "share" if measure:
                return f"{measure.title}, share {with_unit(str(self.level), measure.unit)}"
            case "technology":
                return f"Share on {self.subject}"
        return COUNTS.get(self.subject, "Handover success")

    def measured(self, pool: Pool) -> float:
        """NaN if the logs do not record it."""
        match self.kind:
            case "mean":
                return pool.measure(self.subject).mean
            case "percentile":
                return pool.measure(self.subject).percentile(self.percent)
            case "share" if self.level:
                samples = pool.against_level(self.subject)
                return 100 * samples.share(self.level.holds(samples.values))
            case "technology":
                return 100 * pool.technologies.get(self.subject, 0) if pool.technologies else nan
            case "handover_success":
                return 100 * pool.handover_success_share
        count = pool.counts[self.subject]
        return nan if count is None else count

    def __str__(self) -> str:
        title = ", ".join(filter(None, (self.title, self.direction)))
        return f"{title}: {with_unit(str(self.bound), self.unit)}"


@dataclass(frozen=True)
class KpiSettings:
    targets: tuple[KpiTarget, ...] = ()
    bin_m: float | None = None
    """The length of a distance bin. Without one, KPIs are weighed by time."""


def with_unit(text: str, unit: str) -> str:
    return f"{text}%" if unit == "%" else f"{text} {unit}".rstrip()


def read_target(clause: str) -> KpiTarget | None:
    """None unless every word of the clause is understood."""
    if len(clause) > _LONGEST_CLAUSE:
        return None
    readers = _statistic, _share_at_level, _technology, _handover_success, _count
    for read in readers:
        words = _Words(clause)
        direction = words.one_of(_DIRECTION_WORDS)
        if (target := read(words)) and words.are_used_up:
            return replace(target, direction=direction or "")
    return None


def read_bin_m(clause: str) -> float | None:
    """As in "bins of 50 m"."""
    words = _Words(clause)
    length = words.take(rf"{QUANTITY} ?(k?)(?:m|metres?|meters?)\b")
    named = words.take(r"\b(?:distance )?bin(?:s|ning|ned)?\b")
    words.take(r"\b(?:use|kpis|by|every)\b")
    if not (length and named and words.are_used_up):
        return None
    return stated_number(length[1]) * (1000 if length[2] else 1)


class _Words:
    """A clause, from which each part is removed as it is understood."""

    def __init__(self, clause: str) -> None:
        self.clause = clause
        self._left = " ".join(
            spell_out_bytes(clause).casefold().replace("\N{MINUS SIGN}", "-").split()
        )

    @property
    def are_used_up(self) -> bool:
        return not re.sub(_FILLER, "", self._left).strip()

    def take(self, pattern: str) -> re.Match[str] | None:
        match = re.search(pattern, self._left)
        self._left = re.sub(pattern, " ", self._left, count=1)
        return match

    def one_of(self, words: dict[str, str]) -> str | None:
        return next((name for name in words if self.take(rf"\b(?:{words[name]})\b")), None)

    def bound(self, measure: str = "") -> Bound | None:
        """A throughput must have its unit. Any other measure has only one."""
        unit = MEASURES[measure].unit.casefold() if measure else ""
        units = UNITS["throughput_mbps"] if measure == TEST_THROUGHPUT else {unit: 1, "": 1}
        spelt = "|".join(map(re.escape, units))
        match = self.take(rf"(?P<relation>{_RELATION}) ?{_NUMBER} ?(?P<unit>{spelt})(?![\w/%.])")
        if match is None:
            return None
        bound = _bound(match, units[match["unit"]])
        # RSRP is always negative, so "over 100 dBm" would fail every drive for a slip.
        return None if measure == "rsrp_dbm" and bound.value >= 0 else bound

    def share(self, followed_by: str = "") -> Bound | None:
        match = self.take(f"{_SHARE}{followed_by}")
        bound = match and _bound(match)
        return bound if bound and 0 <= bound.value <= 100 else None


def _bound(match: re.Match[str], scale: float = 1) -> Bound:
    words = match["relation"] or "at least"
    relation = next(name for name, (said, _) in _RELATIONS.items() if re.fullmatch(said, words))
    return Bound(
        relation, round(stated_number(match["number"]) * (-scale if match["sign"] else scale), 6)
    )


def _statistic(words: _Words) -> KpiTarget | None:
    measure, percentile = words.one_of(_MEASURE_WORDS), words.take(_PERCENTILE)
    statistic = None if percentile else words.take(r"\b(?:mean|average|avg|median)\b")
    if not (measure and (bound := words.bound(measure))):
        return None
    if statistic and statistic[0] != "median":
        return KpiTarget(words.clause, "mean", measure, bound)
    percent = float(percentile[1] or percentile[2]) if percentile else 50
    is_named = percentile or statistic
    return KpiTarget(words.clause, "percentile", measure, bound, percent) if is_named else None


def _share_at_level(words: _Words) -> KpiTarget | None:
    measure = words.one_of(_MEASURE_WORDS)
    # BLER's level is a percentage too.
    share = words.share(" of" if measure == "bler_percent" else "")
    level = words.bound(measure) if measure else None
    words.take(rf"\b{_TIME}\b")
    if not (measure and share and level):
        return None
    # "Under -110 dBm 5% of the time" hardly asks for at least that much.
    if share.is_floor and level.is_floor == (measure == "bler_percent"):
        return None
    return KpiTarget(words.clause, "share", measure, share, level=level)


def _technology(words: _Words) -> KpiTarget | None:
    technology, share = words.one_of(_TECHNOLOGY_WORDS), words.share()
    words.take(rf"\b(?:{_TIME}|share|availability)\b")
    return (
        KpiTarget(words.clause, "technology", technology, share) if technology and share else None
    )


def _handover_success(words: _Words) -> KpiTarget | None:
    named, share = (
        words.take(r"\b(?:(?:handover|ho) success(?: rat(?:e|io))?|hosr)\b"),
        words.share(),
    )
    return KpiTarget(words.clause, "handover_success", "", share) if named and share else None


def _count(words: _Words) -> KpiTarget | None:
    count = words.one_of(_COUNT_WORDS)
    bound = words.bound() or (Bound("at most", 0) if words.take(r"\b(?:no|zero|0)\b") else None)
    return KpiTarget(words.clause, "count", count, bound) if count and bound else None
