"""cellsleuth eval"""

import hashlib
from argparse import Namespace
from functools import partial

from tqdm import tqdm

from cellsleuth.causes.intent import with_intent
from cellsleuth.causes.profile import as_toml, load_profile
from cellsleuth.cli import printable
from cellsleuth.errors import InputError
from cellsleuth.eval.dataset import read_dataset
from cellsleuth.eval.metrics import summary
from cellsleuth.eval.run import Prediction, check_folder, predict, write_predictions, write_run
from cellsleuth.graphs.modes import diagnose_scenario, solver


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
        diagnose = partial(diagnose_scenario, solve=solve, profile=profile)
        answers: list[Prediction] = []
        try:
            for item in tqdm(items, mode, unit="question", disable=None):
                answers.append(predict(item, mode, diagnose, profile.target_mbps))
        finally:
            if 0 < len(answers) < len(items):
                write_predictions(arguments.out / "unfinished.csv", answers)
        if all(answer.error for answer in answers):
            raise InputError(f"No question could be scored. {answers[0].id}: {answers[0].error}")
        predictions += answers
        write_run(arguments.out, settings, predictions)
        print(summary(answers))
