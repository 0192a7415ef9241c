"""cellsleuth simulate"""

import json
from argparse import Namespace

from cellsleuth.causes.catalogue import BY_CODE, BY_NAME
from cellsleuth.errors import InputError
from cellsleuth.files import write_text
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.write import as_question, cell_table, log_table


def run(arguments: Namespace) -> None:
    out, seeds = arguments.out, range(arguments.seed, arguments.seed + arguments.count)
    suffix = out.suffix.lower() if out else ""
    if suffix == ".jsonl":
        write_text(out, "".join(_line(seed, _fault(arguments.fault, seed)) for seed in seeds))
        return
    if len(seeds) > 1:
        raise InputError("Several questions need a .jsonl file. Name one with --out.")
    scenario = simulate(arguments.seed, _fault(arguments.fault, arguments.seed))
    if suffix == ".csv":
        write_text(out, log_table(scenario, ","))
        write_text(out.with_stem(f"{out.stem}-cells"), cell_table(scenario, ","))
    elif out:
        write_text(out, as_question(scenario))
    else:
        print(as_question(scenario), end="")


def _fault(given: str | None, seed: int) -> str | None:
    if given is None:
        return list(FAULTS)[seed % len(FAULTS)]
    if given.lower() == "none":
        return None
    cause = BY_CODE.get(given.upper()) or BY_NAME.get(given.lower())
    if cause is None:
        raise InputError(f"{given} is not a fault. Use a code, none, or: {', '.join(FAULTS)}.")
    return cause.name


def _line(seed: int, fault: str | None) -> str:
    question, answer = as_question(simulate(seed, fault)), fault and BY_NAME[fault].code
    return json.dumps({"id": f"drive-{seed}", "question": question, "answer": answer}) + "\n"
