"""cellsleuth eval"""

import hashlib
from argparse import Namespace

from tqdm import tqdm

from cellsleuth.causes.intent import with_intent
from cellsleuth.causes.profile import Profile, as_toml, load_profile
from cellsleuth.cli import printable
from cellsleuth.drive.question import read_question
from cellsleuth.errors import InputError
from cellsleuth.eval.dataset import Item, read_dataset
from cellsleuth.eval.metrics import summary
from cellsleuth.eval.run import Prediction, check_folder, predict, write_run
from cellsleuth.graphs.modes import Solver, diagnose_scenario, solver
from cellsleuth.graphs.result import Diagnosis


def run(arguments: Namespace) -> None:
    items = read_dataset(arguments.dataset, arguments.targets)
    profile = with_intent(load_profile(arguments.profile), arguments.intent)
    modes = list(dict.fromkeys(mode for given in arguments.mode or [["agent"]] for mode in given))
    settings = {
        "dataset_sha256": hashlib.sha256(repr(items).encode()).hexdigest(),
        "modes": modes,
        "model": arguments.model,
        "server": arguments.base_url and arguments.base_url.rpartition("@")[2],
        "intent": arguments.intent,
        "profile_sha256": hashlib.sha256(as_toml(profile).encode()).hexdigest(),
    }
    for note in profile.notes:
        print(printable(note))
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
        return diagnose_scenario(read_question(question, profile.target_mbps), solve, profile)

    return [predict(item, mode, diagnose) for item in tqdm(items, mode, unit="q", disable=None)]
