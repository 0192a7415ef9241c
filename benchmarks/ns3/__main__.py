"""Builds the cases of some seeds, or scores plans on them. A stopped run resumes."""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks.ns3.cases import Case, build_case, case_name, read_case, write_case
from benchmarks.ns3.methods import Answer, baseline_answer, cellsleuth_answer, true_answer
from benchmarks.ns3.score import Outcome, describe, drive_again, markdown_table
from benchmarks.ns3.simulator import Simulator

METHODS: dict[str, Callable[[Case, Path], Answer]] = {
    "cellsleuth": lambda _, folder: cellsleuth_answer(folder),
    "baseline": lambda case, _: baseline_answer(case.faulty),
    "repair": lambda case, _: true_answer(case),
}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ns3", description=__doc__)
    parser.add_argument("command", choices=("build", "score"), help="score also builds")
    parser.add_argument("first_seed", type=int)
    parser.add_argument(
        "cases", type=int, help="how many; a multiple of 7 spreads the faults evenly"
    )
    parser.add_argument("--out", type=Path, default=Path("runs/ns3"), help="where the cases go")
    parser.add_argument("--cache", type=Path, help="where the drives go (default: OUT/drives)")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    return parser


def main(argv: list[str] | None = None) -> None:
    options = parser().parse_args(argv)
    simulator = Simulator(options.cache or options.out / "drives")
    methods = options.methods if options.command == "score" else []
    outcomes: dict[str, list[Outcome]] = {}

    for seed in range(options.first_seed, options.first_seed + options.cases):
        folder = options.out / case_name(seed)
        if not (folder / "case.json").exists():
            write_case(build_case(seed, simulator), folder, simulator)
        print(folder, flush=True)

        case = read_case(folder)
        for method in methods:
            outcome = drive_again(case, METHODS[method](case, folder), simulator)
            outcomes.setdefault(method, []).append(outcome)
            print(f"  {method}: {describe(outcome)}", flush=True)

    if outcomes:
        print(f"\n{markdown_table(outcomes)}")


if __name__ == "__main__":
    main()
