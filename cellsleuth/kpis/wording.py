"""KPIs as small tables of text, for a terminal, a page or a tool's answer."""

from collections.abc import Mapping, Sequence

from cellsleuth.kpis.measures import COUNTS, MEASURES, TEST_THROUGHPUT
from cellsleuth.kpis.summary import Kpis, TargetResult
from cellsleuth.kpis.targets import with_unit

type TextRows = Sequence[Sequence[str]]
"""The first row is the header."""

_STATISTICS = "Mean", "P5", "P50", "P95"


def heading(kpis: Kpis) -> str:
    weight = f"distance in bins of {kpis.bin_m:g} m" if kpis.bin_m else "time"
    return f"{'Uplink ' * (kpis.direction == 'uplink')}KPIs, weighed by {weight}"


def statistics(kpis: Kpis, after: Kpis | None = None) -> TextRows:
    """With `after`, each figure has the later one beside it."""
    sides = [kpis, after] if after else [kpis]
    rates = "throughput_mbps", TEST_THROUGHPUT
    is_repeated = all(len(set(map(side.measures.get, rates))) == 1 for side in sides)

    def figures(name: str) -> list[str]:
        found = [side.measures.get(name) for side in sides]
        return [
            figure(getattr(each, s.lower())) if each else "" for s in _STATISTICS for each in found
        ]

    rows = [
        [measure.heading, *figures(name)]
        for name, measure in MEASURES.items()
        if any(figures(name)) and not (is_repeated and name == rates[0])
    ]
    return [["", *(title for s in _STATISTICS for title in (s, "after")[: len(sides)])], *rows]


def facts(kpis: Kpis, row_each: bool = False) -> dict[str, str]:
    """The shares and counts that the logs record, by their titles. Like shares go on one row."""
    at_target, counts = kpis.share_at_target, kpis.counts
    groups = {"Technology": kpis.technology_share, "Band": kpis.band_share} | {
        f"{MEASURES[name].title} at least": {
            f"{level:g} {MEASURES[name].unit}": share for level, share in shares.items()
        }
        for name, shares in kpis.share_at_least.items()
    }
    rows = {f"{title} {k}": percent(v) for title in groups for k, v in groups[title].items()}
    said = {
        "Time": f"{kpis.seconds:.0f} s, {kpis.test_seconds:.0f} s in tests",
        "Distance": "" if kpis.distance_km is None else f"{kpis.distance_km:.2f} km",
        "Lost in drops": f"{round(kpis.seconds_lost, 1):.10g} s",
        "At the target": "" if at_target is None else percent(at_target),
        **(rows if row_each else {title: _shares(shares) for title, shares in groups.items()}),
        "Handovers": _attempts(kpis, "handover"),
        "5G leg changes": _attempts(kpis, "scg") if counts["scg_attempts"] else "",
        **{
            COUNTS[name]: "" if counts[name] is None else str(counts[name])
            for name in ("cell_changes", "link_failures", "access_failures")
        },
    }
    return {title: text for title, text in said.items() if text}


def targets(kpis: Kpis) -> TextRows:
    rows = [[str(each.target), measured(each), outcome(each)] for each in kpis.targets]
    return [["Target", "Measured", "Result"], *rows]


def measured(result: TargetResult) -> str:
    """With the digits that it takes to see why a near miss failed."""
    if result.value is None:
        return ""
    short = figure(result.value) if result.target.unit else f"{round(result.value, 2):g}"
    is_true = result.target.bound.holds(float(short)) == (result.result == "pass")
    return with_unit(short if is_true else f"{result.value:.10g}", result.target.unit)


def outcome(result: TargetResult) -> str:
    return result.result.replace("_", " ")


def as_lines(kpis: Kpis) -> list[str]:
    lines = [heading(kpis), *aligned(statistics(kpis))]
    lines += [f"  {title}: {text}" for title, text in facts(kpis).items()]
    return [*lines, *aligned(targets(kpis))]


def aligned(table: TextRows) -> list[str]:
    """Indented lines, or none for a header alone."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(
            ["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]
        ).rstrip()
        for row in table
    ]
    return lines if len(table) > 1 else []


def figure(value: float) -> str:
    return f"{round(value, 1 if abs(value) >= 1 else 2) + 0.0:.{1 if abs(value) >= 1 else 2}f}"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def _shares(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{name} ({percent(share)})" for name, share in shares.items())


def _attempts(kpis: Kpis, procedure: str) -> str:
    attempts, successes = (kpis.counts[f"{procedure}_{n}"] for n in ("attempts", "successes"))
    if attempts is None:
        return ""
    return f"{attempts} attempted" + ("" if successes is None else f", {successes} succeeded")
