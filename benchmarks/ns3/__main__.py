"""Builds cases, scores plans on them, or drives them again. A stopped run resumes."""

import argparse
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from benchmarks.ns3.cases import Case, build_case, read_cases, write_case
from benchmarks.ns3.faults import Fault
from benchmarks.ns3.methods import Answer, baseline_answer, cellsleuth_answer, true_answer
from benchmarks.ns3.pairs import drive_pairs
from benchmarks.ns3.score import Outcome, describe, drive_again, markdown_table
from benchmarks.ns3.simulator import Simulator

METHODS: dict[str, Callable[[Case, Path], Answer]] = {
    "cellsleuth": lambda case, folder: cellsleuth_answer(folder, case.scene.target_mbps),
    "baseline": lambda case, _: baseline_answer(case.faulty),
    "repair": lambda case, _: true_answer(case),
}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ns3", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    build = commands.add_parser("build", help="build one case for each seed and fault")
    score = commands.add_parser("score", help="apply each method's changes, and drive again")
    pairs = commands.add_parser("pairs", help="write pairs of logs, before and after a repair")
    for command in (build, score, pairs):
        command.add_argument("folder", type=Path, help="holds the cases and every drive")
        command.add_argument(
            "--faults",
            nargs="+",
            type=Fault,
            choices=list(Fault),
            default=list(Fault),
            help="default: all",
        )
    build.add_argument("--seeds", nargs="+", type=int, required=True)
    score.add_argument("--methods", nargs="+", choices=METHODS, default=["cellsleuth", "baseline"])
    return parser


def build(
    folder: Path, seeds: Sequence[int], faults: Sequence[Fault], simulator: Simulator
) -> None:
    built = {(case.seed, case.fault) for case in read_cases(folder)}
    for seed, fault in product(seeds, faults):
        if (seed, fault) not in built:
            case = build_case(seed, fault, simulator)
            write_case(case, folder / case.name, simulator)
            print(folder / case.name, flush=True)


def score(
    folder: Path, cases: Sequence[Case], methods: Sequence[str], simulator: Simulator
) -> None:
    outcomes: dict[str, list[Outcome]] = {method: [] for method in methods}
    for case, method in product(cases, methods):
        answer = METHODS[method](case, folder / case.name)
        outcome = drive_again(case, answer, simulator, folder / case.name / method)
        outcomes[method].append(outcome)
        print(f"{case.name}, {method}: {describe(outcome)}", flush=True)
    print(f"\n{markdown_table(outcomes)}")


def main(argv: list[str] | None = None) -> None:
    options = parser().parse_args(argv)
    folder = options.folder
    simulator = Simulator(folder / "drives")
    cases = [case for case in read_cases(folder) if case.fault in options.faults]
    if options.command == "build":
        build(folder, options.seeds, options.faults, simulator)
    elif not cases:
        parser().error(f"{folder} holds no such cases. Run build first.")
    elif options.command == "score":
        score(folder, cases, options.methods, simulator)
    else:
        for case in cases:
            for pair in drive_pairs(case, folder / case.name, simulator):
                print(pair.model_dump_json(), flush=True)


if __name__ == "__main__":
    main()
