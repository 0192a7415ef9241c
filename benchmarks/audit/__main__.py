"""Usage: python -m benchmarks.audit [--seed N] [--networks N] [--cases FOLDER...] [--speed]

--cases takes sound networks that others simulated: folders of cells.csv, config.csv and log.csv.
"""

import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cellsleuth
from benchmarks.audit.faults import FAULTS
from benchmarks.audit.networks import Case, read_case, sound_case, sound_tables
from cellsleuth.audit.findings import Finding

# A network of three sites has no second tier, and these networks' own lists have gaps.
OF_ANY_NETWORK = FAULTS[:4]
FROM_DRIVES = "crossed_feeders", "wrong_azimuth", "wrong_position", "weak_sector"
# A relation that a drive needed is reported as missing, even if the other way exists.
ALSO_RIGHT = {"one_way_relation": "missing_relation"}


def audited(case: Case) -> Sequence[Finding]:
    with TemporaryDirectory() as name:
        case.write(folder := Path(name))
        tables = {role: folder / f"{role}.csv" for role in ("cells", "config")}
        return cellsleuth.audit_network(
            folder / "log.csv", cells=tables["cells"], config=tables["config"]
        ).findings


def score(
    cases: Iterable[Case],
    faults: Sequence[Callable[[Case, np.random.Generator], set[int]]],
    rng: np.random.Generator,
) -> None:
    tally, on_sound = Counter[tuple[str, str]](), Counter[str]()
    count = 0
    for count, case in enumerate(cases, start=1):  # noqa: B007
        on_sound.update(finding.kind for finding in audited(case))
        for fault in faults:
            spoilt, name = case.copy(), fault.__name__
            pcis, findings = fault(spoilt, rng), audited(spoilt)
            right = [f for f in findings if f.kind in (name, ALSO_RIGHT.get(name))]
            found = [f for f in right if pcis <= set(f.pcis)]
            tally[name, "found"] += bool(found)
            wrong = [f for f in findings if f.kind in FROM_DRIVES and f not in found]
            tally[name, "misnamed"] += any(pcis & set(f.pcis) for f in wrong)
            tally[name, "elsewhere"] += any(not pcis & set(f.pcis) for f in wrong)
    print(f"Findings on {count} sound networks: {dict(on_sound) or 'none'}\n")
    print("| Fault | Found | Misnamed | Another cell blamed |\n|---|--:|--:|--:|")
    for name in (fault.__name__ for fault in faults):
        named, *rest = (tally[name, column] for column in ("found", "misnamed", "elsewhere"))
        print(f"| `{name}` | {named} of {count} | {rest[0]} | {rest[1]} |")


def speed(rng: np.random.Generator) -> None:
    """A sound table, and one with random PCIs, which has the most to mend."""
    case = sound_tables(rng, 90, 800)
    for name in ("sound", "random PCIs"):
        with TemporaryDirectory() as where:
            case.write(folder := Path(where))
            start_s = time.process_time()
            audit = cellsleuth.audit_network(
                cells=folder / "cells.csv", config=folder / "config.csv"
            )
            print(f"{name}: {audit.headline} {time.process_time() - start_s:.1f} s of CPU")
        case.cells["PCI"] = case.config["PCI"] = rng.integers(0, 504, len(case.cells))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--networks", type=int, default=40)
    parser.add_argument("--cases", type=Path, nargs="+")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    if arguments.speed:
        speed(rng)
    elif arguments.cases:
        score(map(read_case, arguments.cases), OF_ANY_NETWORK, rng)
    else:
        score((sound_case(rng) for _ in range(arguments.networks)), FAULTS, rng)


if __name__ == "__main__":
    main()
