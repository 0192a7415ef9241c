"""The scores as tables of text, for the terminal and the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from cellsleuth.diagnosis.result import DecidedBy
from cellsleuth.eval.scores.metrics import RowComparison, Score
from cellsleuth.eval.scores.stats import Rate

_NONE = "-"


@dataclass(frozen=True)
class ScoreTable:
    title: str
    header: Sequence[str]
    lines: Sequence[Sequence[str]]
    names: int = 1
    """How many columns hold names. The rest are figures."""


def summary_tables(
    scores: Sequence[Score], comparisons: Sequence[RowComparison]
) -> list[ScoreTable]:
    tables = _accuracy(scores), _answers(scores), _effort(scores), _paired(comparisons)
    return [table for table in tables if table.lines]


def as_text(table: ScoreTable) -> str:
    lines = [table.header, *table.lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]

    def padded(cells: Sequence[str]) -> str:
        return "  ".join(
            cell.ljust(width) if index < table.names else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )

    return "\n".join([table.title, *(f"  {padded(line)}" for line in lines)])


def _accuracy(scores: Sequence[Score]) -> ScoreTable:
    sampled = any(score.majority for score in scores)
    lines = [
        [
            s.row.name,
            f"{round(s.accuracy.right, 2):g}/{s.accuracy.questions}",
            _share(s.accuracy),
            f"{s.accuracy.low:.1%} to {s.accuracy.high:.1%}",
            str(s.accuracy.segments),
            *[f"{_share(s.majority)} (k={s.k})" if s.majority else _NONE] * sampled,
            _share(s.reflected),
            _share(s.final),
            str(s.errors),
        ]
        for s in scores
        if s.accuracy
    ]
    header = ["row", "right", "pass@1", "95% interval", "segments", *["maj@k"] * sampled]
    title = "Accuracy of a model's first answer, or of the rules. Errors are not scored."
    return ScoreTable(title, [*header, "reflected", "final", "errors"], lines)


def _answers(scores: Sequence[Score]) -> ScoreTable:
    counts, deciders = (
        ("cases", "errors", "unlabelled", "unboxed", "not_asked"),
        get_args(DecidedBy),
    )
    lines = [
        [s.row.name]
        + [str(getattr(s, name)) for name in counts]
        + [str(s.decided_by.get(name, 0)) for name in deciders]
        for s in scores
    ]
    header = ["row", *(name.replace("_", " ") for name in counts), *(f"by {d}" for d in deciders)]
    return ScoreTable("Cases, and what decided them", header, lines)


def _effort(scores: Sequence[Score]) -> ScoreTable:
    places = {"words": 1, "input_tokens": 0, "output_tokens": 0, "tool_calls": 2}
    places |= {"failed_calls": 2, "seconds": 3}
    lines = [
        [s.row.name]
        + [
            _NONE if s.means[name] is None else f"{s.means[name]:.{n}f}"
            for name, n in places.items()
        ]
        for s in scores
    ]
    return ScoreTable(
        "Means for a case", ["row", *(name.replace("_", " ") for name in places)], lines
    )


def _paired(comparisons: Sequence[RowComparison]) -> ScoreTable:
    lines = [
        [
            c.a,
            c.b,
            *map(str, (c.questions, c.a_better, c.b_better)),
            f"{100 * c.difference:+.1f}",
            f"{c.p_value:.2g}",
        ]
        for c in comparisons
    ]
    header = "A", "B", "questions", "A better", "B better", "A - B, points", "p"
    return ScoreTable("Paired by question (exact test over road segments)", header, lines, names=2)


def _share(rate: Rate | None) -> str:
    return f"{rate.share:.2%}" if rate else _NONE
