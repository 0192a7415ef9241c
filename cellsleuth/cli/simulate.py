"""cellsleuth simulate"""

import json
from argparse import Namespace

from cellsleuth.causes.catalogue import BY_CODE, BY_NAME
from cellsleuth.drive.log import clock
from cellsleuth.errors import InputError
from cellsleuth.files import write_csv, write_text
from cellsleuth.simulate.block import HIGHWAY, TOWN
from cellsleuth.simulate.drives import drive, long_drive, simulate
from cellsleuth.simulate.write import CLASSIC, as_question, cell_table, log_table, settings_table


def run(arguments: Namespace) -> None:
    out, seeds = arguments.out, range(arguments.seed, arguments.seed + arguments.count)
    suffix = out.suffix.lower() if out else ""
    if len(seeds) > 1 and suffix != ".jsonl":
        raise InputError("Several questions need a .jsonl file. Name one with --out.")
    if arguments.minutes and (suffix != ".csv" or arguments.fault):
        raise InputError(
            "A long drive takes --faults N and --out with a .csv file, and no --fault."
        )
    if suffix == ".jsonl":
        write_text(out, "".join(_line(seed, _fault(arguments.fault, seed)) for seed in seeds))
    elif suffix == ".csv":
        _write_log(arguments)
    elif out:
        write_text(out, _question(seeds[0], _fault(arguments.fault, seeds[0])))
    else:
        print(_question(seeds[0], _fault(arguments.fault, seeds[0])), end="")


def _write_log(arguments: Namespace) -> None:
    out, seed = arguments.out, arguments.seed
    region = HIGHWAY if arguments.highway else TOWN
    if arguments.minutes:
        driven = long_drive(seed, arguments.minutes, arguments.faults, arguments.cells, region)
    else:
        driven = drive([_fault(arguments.fault, seed)], seed, arguments.cells, region=region)
    write_text(out, log_table(driven.scenario, ","))
    write_text(out.with_stem(f"{out.stem}-cells"), cell_table(driven.scenario, ","))
    write_text(out.with_stem(f"{out.stem}-config"), settings_table(driven.scenario, ","))
    files = [out.name, *(f"{out.stem}-{role}{out.suffix}" for role in ("cells", "config"))]
    labels = [(*files, clock(start), clock(end), fault) for fault, start, end in driven.faults]
    header = "log", "cells", "config", "start", "end", "cause"
    write_csv(out.with_stem(f"{out.stem}-labels"), [header, *labels])


def _fault(given: str | None, seed: int) -> str | None:
    if given is None:
        return CLASSIC[seed % len(CLASSIC)]
    if given.lower() == "none":
        return None
    cause = BY_CODE.get(given.upper()) or BY_NAME.get(given.lower())
    if cause is None:
        raise InputError(f"{given} is not a fault. Use a code, none, or: {', '.join(BY_NAME)}.")
    return cause.name


def _question(seed: int, fault: str | None) -> str:
    return as_question(simulate(seed, fault), full=fault not in (None, *CLASSIC))


def _line(seed: int, fault: str | None) -> str:
    question, answer = _question(seed, fault), fault and BY_NAME[fault].code
    return json.dumps({"id": f"drive-{seed}", "question": question, "answer": answer}) + "\n"
