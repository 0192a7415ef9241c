"""cellsleuth simulate"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from cellsleuth.cli.options import (
    natural,
    positive,
)
from cellsleuth.errors import InputError


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--out",
        type=Path,
        metavar="F",
        help=".txt for a question (default: print it), .csv for a log with its tables, "
        ".jsonl for labelled questions",
    )
    add("--fault", help="a cause's code or name, or none (default: C1 to C8 in turn, by seed)")
    add("--seed", type=natural, default=0, help="default: 0")
    add("--count", type=positive, default=1, help="questions in a .jsonl file (default: 1)")
    add("--minutes", type=positive, help="write a long .csv drive")
    add("--highway", action="store_true", help="a .csv drive at 40 MHz, far and fast")
    add("--dirty", action="store_true", help="a .csv drive with a real road's noise and gaps")
    add("--faults", type=natural, default=0, help="in a long drive (default: 0)")
    add("--cells", type=natural, default=0, help="fill the .csv cell table up to this many")
    add("--overwrite", action="store_true", help="replace files that hold something else")


def run(arguments: Namespace) -> None:
    from cellsleuth.files import check_writable, write_files

    out, seeds = arguments.out, range(arguments.seed, arguments.seed + arguments.count)
    suffix = out.suffix.lower() if out else ""
    _check_options(arguments, suffix)
    if out:
        check_writable(out)
    if suffix == ".csv":
        files = _log_files(arguments)
    else:
        as_text = _line if suffix == ".jsonl" else _question
        files = {out: "".join(as_text(seed, _fault(arguments.fault, seed)) for seed in seeds)}
    if not out:
        print(files[out], end="")
        return
    write_files(files, overwrite=arguments.overwrite)


def _check_options(arguments: Namespace, suffix: str) -> None:
    if arguments.count > 1 and suffix != ".jsonl":
        raise InputError("Several questions need a .jsonl file. Name one with --out.")
    if arguments.minutes and (suffix != ".csv" or arguments.fault):
        raise InputError(
            "A long drive takes --faults N and --out with a .csv file, and no --fault."
        )
    if arguments.faults and not arguments.minutes:
        raise InputError("--faults is for a long drive. Add --minutes, or name one with --fault.")
    if (arguments.highway or arguments.cells or arguments.dirty) and suffix != ".csv":
        raise InputError(
            "--dirty, --highway and --cells are for a log. Name a .csv file with --out."
        )


def _log_files(arguments: Namespace) -> dict[Path, str]:
    from cellsleuth.drive.log import clock
    from cellsleuth.files import as_csv
    from cellsleuth.simulate.block import HIGHWAY, TOWN
    from cellsleuth.simulate.drives import drive, long_drive
    from cellsleuth.simulate.write import drive_tables

    out, seed, cells, dirty = arguments.out, arguments.seed, arguments.cells, arguments.dirty
    region = HIGHWAY if arguments.highway else TOWN
    if arguments.minutes:
        driven = long_drive(seed, arguments.minutes, arguments.faults, cells, region, dirty)
    else:
        driven = drive([_fault(arguments.fault, seed)], seed, cells, region=region, dirty=dirty)
    tables = drive_tables(driven)
    paths = {role: out if role == "log" else out.with_stem(f"{out.stem}-{role}") for role in tables}
    names = [path.name for path in paths.values()]
    labels = [[*tables, "start", "end", "cause", "also"]]
    for block in driven.faults:
        cause, *also = block.causes
        when = str(clock(block.start_s)), str(clock(block.end_s))
        labels.append([*names, *when, cause, " ".join(also)])
    if not dirty:
        labels = [row[:-1] for row in labels]
    files = {paths[role]: text for role, text in tables.items()}
    return files | {out.with_stem(f"{out.stem}-labels"): as_csv(labels)}


def _fault(given: str | None, seed: int) -> str | None:
    from cellsleuth.causes.catalogue import UNDETERMINED, cause_named
    from cellsleuth.simulate.write import CLASSIC

    if given is None:
        return CLASSIC[seed % len(CLASSIC)]
    if given.lower() == "none":
        return None
    if (cause := cause_named(given)) == UNDETERMINED:
        raise InputError(f"{given} is not a fault. For a healthy drive, use --fault none.")
    return cause


def _question(seed: int, fault: str | None) -> str:
    from cellsleuth.simulate.drives import simulate
    from cellsleuth.simulate.write import CLASSIC, as_question

    return as_question(simulate(seed, fault), full=fault not in (None, *CLASSIC))


def _line(seed: int, fault: str | None) -> str:
    from cellsleuth.causes.catalogue import BY_NAME

    question, answer = _question(seed, fault), fault and BY_NAME[fault].code
    return json.dumps({"id": f"drive-{seed}", "question": question, "answer": answer}) + "\n"
