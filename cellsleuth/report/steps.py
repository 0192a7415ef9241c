"""P and R at each step of a chain, as a table and as a plot."""

from collections.abc import Sequence
from io import StringIO

import leather

from cellsleuth.diagnosis.profiles.learner import Step
from cellsleuth.files import BLANK_CHECKSUM, is_unedited, with_checksum
from cellsleuth.report import first_release


def steps_table(steps: Sequence[Step]) -> str:
    width = max(len(step.constraint) for step in steps) + 2
    rows = [
        f"{number:4}  {step.constraint:<{width}}{step.precision:.3f}  {step.recall:.3f}"
        for number, step in enumerate(steps, start=1)
    ]
    return "\n".join([f"step  {'after':<{width}}P      R", *rows])


def steps_svg(steps: Sequence[Step]) -> bytes:
    chart = leather.Chart("P and R after each step")
    chart.add_x_scale(0.5, len(steps) + 0.5)
    chart.add_y_scale(0, 1)
    chart.add_x_axis(ticks=list(range(1, len(steps) + 1)), name="step, as numbered in the table")
    precision = [(number, step.precision) for number, step in enumerate(steps, start=1)]
    recall = [(number, step.recall) for number, step in enumerate(steps, start=1)]
    chart.add_line(precision, name="P, solid")
    chart.add_line(recall, name="R, dashed", stroke_dasharray="6 4")
    chart.to_svg(svg := StringIO(), width=700, height=400)
    return with_checksum(f"{svg.getvalue()}\n<!-- {BLANK_CHECKSUM} -->\n")


def is_steps_plot(data: bytes) -> bool:
    return is_unedited(data, first_release.is_steps_plot)
