"""A comparison as text for a terminal."""

from cellsleuth.campaign.compare.comparison import Comparison
from cellsleuth.campaign.compare.status import ComparedPlace
from cellsleuth.kpis.wording import aligned
from cellsleuth.report.comparison import tables
from cellsleuth.report.terminal import wrapped


def comparison_text(comparison: Comparison) -> str:
    notes = [wrapped(f"Note: {note}") for note in comparison.notes]
    places = [_place(number, each) for number, each in enumerate(comparison.places, start=1)]
    road = tables.shared_road(comparison)
    parts = [
        "\n".join([wrapped(tables.headline(comparison)), *notes]),
        *places,
        tables.minor(comparison),
        "\n".join([road[0], *aligned(road[1])]) if road else "",
        "\n".join([tables.kpi_heading(comparison), *aligned(tables.statistics(comparison))]),
        "\n".join(aligned(tables.facts(comparison))),
        "\n".join(aligned(tables.targets(comparison))),
    ]
    return "\n\n".join(filter(None, parts))


def _place(number: int, each: ComparedPlace) -> str:
    lines = [
        f"Before: {tables.showing(each.before)}.",
        f"After: {tables.showing(each.after)}.",
        each.reason,
        *([f"Fix: {each.action}"] if each.action else []),
    ]
    heading = f"Spot {number}, {each.name}: {tables.status(each)}"
    return "\n".join([heading, *(wrapped(line, "  ") for line in lines if line)])
