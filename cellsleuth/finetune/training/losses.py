"""The losses of a training run, and their plot."""

from dataclasses import dataclass
from io import StringIO
from math import log10

import leather

_FLOOR = 1e-6


@dataclass(frozen=True)
class Losses:
    """By step."""

    training: dict[int, float]
    validation: dict[int, float]


def losses_svg(losses: Losses) -> str:
    def points(by_step: dict[int, float]) -> list[tuple[int, float]]:
        return [(step, log10(max(loss, _FLOOR))) for step, loss in by_step.items()]

    chart = leather.Chart("Loss for each token")
    chart.add_x_axis(name="Step")
    chart.add_y_axis(name="log10 of the loss")
    chart.add_line([(0, points(losses.training)[0][1]), *points(losses.training)], name="Training")
    if losses.validation:
        chart.add_dots(points(losses.validation), name="Validation")
    chart.to_svg(text := StringIO(), width=700, height=400)
    return text.getvalue()
