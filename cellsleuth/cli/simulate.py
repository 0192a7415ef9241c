"""cellsleuth simulate"""

import json
from argparse import Namespace
from pathlib import Path

from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED, cause_named
from cellsleuth.drive.log import clock
from cellsleuth.errors import InputError
from cellsleuth.files import as_csv, check_writable, write_files
from cellsleuth.simulate.block import HIGHWAY, TOWN
from cellsleuth.simulate.drives import drive, long_drive, simulate
from cellsleuth.simulate.write import CLASSIC, as_question, cell_table, log_table, settings_table


def run(arguments: Namespace) -> None:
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
    for path, text in files.items():
        if not arguments.overwrite and path.exists() and not _holds(path, text):
            raise InputError(
                f"{path} exists, with other content. Choose another --out, or add --overwrite."
            )
    write_files(files)


def _check_options(arguments: Namespace, suffix: str) -> None:
    if arguments.count > 1 and suffix != ".jsonl":
        raise InputError("Several questions need a .jsonl file. Name one with --out.")
    if arguments.minutes and (suffix != ".csv" or arguments.fault):
        raise InputError(
            "A long drive takes --faults N and --out with a .csv file, and no --fault."
        )
    if arguments.faults and not arguments.minutes:
        raise InputError("--faults is for a long drive. Add --minutes, or name one with --fault.")
    if (arguments.highway or arguments.cells) and suffix != ".csv":
        raise InputError("--highway and --cells are for a log. Name a .csv file with --out.")


def _holds(path: Path, text: str) -> bool:
    data = text.encode(errors="replace")
    return path.stat().st_size == len(data) and path.read_bytes() == data


def _log_files(arguments: Namespace) -> dict[Path, str]:
    out, seed = arguments.out, arguments.seed
    region = HIGHWAY if arguments.highway else TOWN
    if arguments.minutes:
        driven = long_drive(seed, arguments.minutes, arguments.faults, arguments.cells, region)
    else:
        driven = drive([_fault(arguments.fault, seed)], seed, arguments.cells, region=region)
    files = {
        out: log_table(driven.scenario, ","),
        out.with_stem(f"{out.stem}-cells"): cell_table(driven.scenario, ","),
        out.with_stem(f"{out.stem}-config"): settings_table(driven.scenario, ","),
    }
    names = [path.name for path in files]
    labels = [(*names, clock(start), clock(end), fault) for fault, start, end in driven.faults]
    header = "log", "cells", "config", "start", "end", "cause"
    return files | {out.with_stem(f"{out.stem}-labels"): as_csv([header, *labels])}


def _fault(given: str | None, seed: int) -> str | None:
    if given is None:
        return CLASSIC[seed % len(CLASSIC)]
    if given.lower() == "none":
        return None
    if (cause := cause_named(given)) == UNDETERMINED:
        raise InputError(f"{given} is not a fault. For a healthy drive, use --fault none.")
    return cause


def _question(seed: int, fault: str | None) -> str:
    return as_question(simulate(seed, fault), full=fault not in (None, *CLASSIC))


def _line(seed: int, fault: str | None) -> str:
    question, answer = _question(seed, fault), fault and BY_NAME[fault].code
    return json.dumps({"id": f"drive-{seed}", "question": question, "answer": answer}) + "\n"
