"""cellsleuth train"""

from argparse import Namespace

from cellsleuth.errors import ModelError
from cellsleuth.finetune.traces import read_traces


def run(arguments: Namespace) -> None:
    traces = [trace for path in arguments.traces for trace in read_traces(path)]
    try:
        from cellsleuth.finetune.train import Recipe, train
    except ModuleNotFoundError as error:
        raise ModelError(
            f'Training needs {error.name}. In the clone, run: pip install ".[train]"'
        ) from error
    recipe = Recipe(arguments.learning_rate, arguments.rank, arguments.seed)
    losses = train(traces, arguments.out, arguments.model, recipe)
    print(f"{arguments.out}: {len(losses)} steps, loss from {losses[0]:.3f} to {losses[-1]:.4f}")
