"""The run as one HTML file with no script, in which a wrong case opens to its trace."""

from collections.abc import Sequence
from importlib.resources import files
from io import StringIO

import leather
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from cellsleuth.eval.scores.metrics import Results, Score, truth
from cellsleuth.eval.scores.stats import Rate
from cellsleuth.eval.scores.tables import ScoreTable

MAX_TRACES = 1000
"""For each row. The rest are in cases.jsonl."""

_LONGEST_NAME = 40


def as_html(tables: Sequence[ScoreTable], rows: Sequence[Results], scores: Sequence[Score]) -> str:
    source = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(source).render(
        tables=tables,
        rows=zip(rows, scores, strict=True),
        accuracies={score.row.name: score.accuracy for score in scores},
        plot=_plot,
        truth=truth,
        columns=_columns,
        most=MAX_TRACES,
    )
    # A server can send half of a surrogate pair.
    return page.encode(errors="replace").decode()


def _columns(score: Score) -> list[str]:
    """The true classes first, so that right answers lie on the diagonal."""
    given = {name for counts in score.confusion.values() for name in counts}
    return [*score.confusion, *sorted(given - set(score.confusion))]


def _plot(title: str, rates: dict[str, Rate | None]) -> Markup:
    """A dot for each rate, on a line that spans its interval."""
    shown = [(name, rate) for name, rate in rates.items() if rate][::-1]
    if not shown:
        return Markup()
    names = [f"{name}, {round(rate.right, 1):g}/{rate.questions}" for name, rate in shown]
    names = [name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}" for name in names]
    spans = [
        point
        for y, (_, rate) in enumerate(shown)
        for point in ((100 * rate.low, y), (100 * rate.high, y), (None, None))
    ]
    chart = leather.Chart(title)
    chart.add_x_scale(0, 100)
    chart.add_y_scale(-0.5, len(shown) - 0.5)
    chart.add_x_axis(ticks=list(range(0, 101, 20)), tick_formatter=lambda x, *_: f"{x}%")
    chart.add_y_axis(ticks=list(range(len(shown))), tick_formatter=lambda y, *_: names[y])
    chart.add_line(spans, name="95% interval", stroke_color="#8fb4dc", width=5)
    dots = [(100 * rate.share, y) for y, (_, rate) in enumerate(shown)]
    chart.add_dots(dots, name="right", fill_color="#14467a", radius=5)
    chart.to_svg(svg := StringIO(), width=820, height=160 + 26 * len(shown))
    # Leather builds the drawing as an XML tree, so the names in it are escaped.
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])
