"""cellsleuth eval"""

import hashlib
from argparse import Namespace

from tqdm import tqdm

from cellsleuth.causes.profile import Profile, load_profile
from cellsleuth.drive.question import read_question
from cellsleuth.errors import InputError
from cellsleuth.eval.dataset import Item, read_dataset
from cellsleuth.eval.metrics import summary
from cellsleuth.eval.run import Prediction, check_folder, predict, write_run
from cellsleuth.graphs.modes import Solver, diagnose_scenario, solver
from cellsleuth.graphs.result import Diagnosis


def run(arguments: Namespace) -> None:
    items = read_dataset(arguments.dataset, arguments.targets)
    profile = load_profile(arguments.profile)
    modes = list(dict.fromkeys(mode for given in arguments.mode or [["agent"]] for mode in given))
    settings = {
        "dataset_sha256": hashlib.sha256(repr(items).encode()).hexdigest(),
        "modes": modes,
        "model": arguments.model,
        "server": arguments.base_url and arguments.base_url.rpartition("@")[2],
        "order": [cause.name for cause in profile.order],
        "limits": profile.limits.values,
    }
    check_folder(arguments.out, settings)
    solvers = {mode: solver(mode, arguments.model, arguments.base_url) for mode in modes}
    predictions: list[Prediction] = []
    for mode, solve in solvers.items():
        answers = _answers(items, mode, solve, profile)
        if all(answer.error for answer in answers):
            raise InputError(f"No question could be answered. {answers[0].id}: {answers[0].error}")
        predictions += answers
        write_run(arguments.out, settings, predictions)
        print(summary(answers))


def _answers(items: list[Item], mode: str, solve: Solver, profile: Profile) -> list[Prediction]:
    def diagnose(question: str) -> Diagnosis:
        return diagnose_scenario(read_question(question), solve, profile)

    return [predict(item, mode, diagnose) for item in tqdm(items, mode, unit="q", disable=None)]
