"""The benchmarks' inputs, simulated from one seed and written when they are first asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import cellsleuth
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.drive.scenario import Scenario
from cellsleuth.simulate.drives import long_drive, simulate
from cellsleuth.simulate.write import CLASSIC, as_question, cell_table, log_table

EXPORT_COLUMNS = 278
EXPORT_HZ = 10


@dataclass(frozen=True)
class Export:
    """A log as XCAL exports it: ten rows a second, wide, and mostly blank."""

    name: str
    log: Path
    cells: Path

    def load(self) -> Scenario:
        return cellsleuth.load(self.log, cells=self.cells)

    def diagnose(self) -> Diagnosis:
        return cellsleuth.diagnose(self.load(), mode="rules")

    @property
    def arguments(self) -> list[str]:
        return [str(self.log), "--cells", str(self.cells), "--mode", "rules"]


@dataclass(frozen=True)
class Inputs:
    seed: int
    folder: Path

    def questions(self, count: int) -> list[str]:
        """With the faults C1 to C8 in turn."""
        seeds = range(self.seed, self.seed + count)
        return [as_question(simulate(seed, CLASSIC[seed % len(CLASSIC)])) for seed in seeds]

    @cached_property
    def small(self) -> Export:
        return self._export(rows=3000, faults=5, cells=100)

    @cached_property
    def large(self) -> Export:
        return self._export(rows=100_000, faults=100, cells=20_000)

    @cached_property
    def million(self) -> Export:
        return self._export(rows=1_000_000, faults=1000, cells=20_000)

    def _export(self, rows: int, faults: int, cells: int) -> Export:
        scenario = long_drive(self.seed, round(rows / EXPORT_HZ / 60), faults, cells).scenario
        log, table = self.folder / f"log-{rows}.csv", self.folder / f"cells-{rows}.csv"
        table.write_text(cell_table(scenario, ","), encoding="utf-8")
        header, *lines = re.sub(r",-(?=[,\n])", ",", log_table(scenario, ",")).splitlines()
        names, rng = header.split(","), np.random.default_rng(self.seed)
        # The time comes first. The other measurements lie anywhere among the unknown columns.
        places = {0, *(1 + rng.choice(EXPORT_COLUMNS - 1, len(names) - 1, replace=False)).tolist()}

        def layout(other: Callable[[int], str]) -> str:
            return ",".join("{}" if i in places else other(i) for i in range(EXPORT_COLUMNS)) + "\n"

        def sparse(_: int) -> str:
            return f"{rng.normal(50, 30):.2f}" if rng.random() < 0.2 else ""

        measured, blanks = layout(lambda _: ""), [""] * len(names)
        fillers = [layout(sparse).format(*blanks) for _ in range(EXPORT_HZ - 1)]
        with log.open("w", encoding="utf-8") as file:
            file.write(layout("Other {}".format).format(*names))
            for line in lines:
                file.write(measured.format(*line.split(",")))
                file.writelines(f"{line[:19]}.{i}{rest}" for i, rest in enumerate(fillers, 1))
        return Export(f"{rows:,} rows", log, table)
