"""A comparison in words and small tables, which the terminal and the page share."""

from collections import Counter

from cellsleuth.campaign.compare.comparison import STATUSES, Comparison
from cellsleuth.campaign.compare.shared_road import LOST_SHARE, Difference
from cellsleuth.campaign.compare.status import ComparedPlace, Showing
from cellsleuth.kpis import wording
from cellsleuth.kpis.measures import MEASURES, TEST_THROUGHPUT
from cellsleuth.kpis.summary import Kpis
from cellsleuth.kpis.wording import TextRows, figure, percent
from cellsleuth.report.names import title

SIDES = "Before", "After"

_TITLES = {LOST_SHARE: "Road lost in drops", "throughput_mbps": MEASURES[TEST_THROUGHPUT].heading}


def headline(comparison: Comparison) -> str:
    counts = Counter(each.status for each in comparison.places)
    found = [f"{counts[status]} {_spelt(status)}" for status in STATUSES if counts[status]]
    target = f"the {comparison.threshold_mbps:g} Mbps target"
    nothing = "none that could be matched" if comparison.unmatched_s else "none"
    text = f"Trouble spots under {target}: {', '.join(found) or nothing}."
    if not comparison.shared_road and not any(
        each.within_noise is not None for each in comparison.places
    ):
        return text
    return text if comparison.differs else f"{text} No difference exceeds the noise between passes."


def status(each: ComparedPlace) -> str:
    doubtful = each.within_noise and each.status in ("fixed", "new")
    return _spelt(each.status or "minor").capitalize() + ", within noise" * bool(doubtful)


def showing(side: Showing) -> str:
    if not side.passes:
        return "not driven"
    rate = f"{figure(side.mean_mbps)} Mbps"
    if not side.failed_passes:
        return f"good on {side.passes} pass{'es' * (side.passes > 1)}, at {rate}"
    cause = f" {title(side.cause)}." if side.cause else ""
    lost = f"{side.seconds_lost:.1f} s{' a pass' * (side.passes > 1)}"
    return f"failed on {side.recurrence}, losing {lost}, at {rate}.{cause}".removesuffix(".")


def minor(comparison: Comparison) -> str:
    count = len(comparison.minor_places)
    places = f"{count} more place{' has' if count == 1 else 's have'}"
    return f"{places} drops too short, shallow or rare to call." if count else ""


def shared_road(comparison: Comparison) -> tuple[str, TextRows] | None:
    """A heading and a table."""
    if (road := comparison.shared_road) is None:
        return None
    rows = [_difference(name, each) for name, each in road.differences.items()]
    where = f"On the {road.km:g} km that both sets drove" if road.km else "Where both sets tested"
    return where, [["", *SIDES, "Noise", "Verdict"], *rows]


def _difference(name: str, each: Difference) -> list[str]:
    is_share = name == LOST_SHARE
    shown = percent if is_share else figure
    verdict = "better" if (each.after > each.before) != is_share else "worse"
    if each.within_noise:
        verdict = "too little road to tell" if each.noise is None else "within noise"
    return [
        _TITLES.get(name) or MEASURES[name].heading,
        shown(each.before),
        shown(each.after),
        "" if each.noise is None else shown(each.noise),
        verdict,
    ]


def statistics(comparison: Comparison) -> TextRows:
    return wording.statistics(*_kpis(comparison))


def facts(comparison: Comparison) -> TextRows:
    before, after = (wording.facts(kpis, row_each=True) for kpis in _kpis(comparison))
    return [
        ["", *SIDES],
        *([name, before.get(name, ""), after.get(name, "")] for name in before | after),
    ]


def targets(comparison: Comparison) -> TextRows:
    before, after = (wording.targets(kpis)[1:] for kpis in _kpis(comparison))
    rows = [[*old, *new[1:]] for old, new in zip(before, after, strict=True)]
    return [["Target", "Before", "Result", "After", "Result"], *rows]


def kpi_heading(comparison: Comparison) -> str:
    return f"{wording.heading(_kpis(comparison)[0])}, of each whole set"


def _kpis(comparison: Comparison) -> tuple[Kpis, Kpis]:
    before, after = comparison.before.kpis, comparison.after.kpis
    assert before and after
    return before, after


def _spelt(status: str) -> str:
    return status.replace("_", " ")
