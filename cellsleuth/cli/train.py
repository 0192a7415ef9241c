"""cellsleuth train"""

import os
from argparse import Namespace

from cellsleuth.errors import ModelError
from cellsleuth.finetune.traces import read_traces
from cellsleuth.finetune.training.recipe import read_recipe


def run(arguments: Namespace) -> None:
    recipe = read_recipe(arguments.config, vars(arguments))
    traces = [trace for path in arguments.traces for trace in read_traces(path)]
    # Over several GPUs the trainer would split the positions to score, as if they were a batch.
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    try:
        from cellsleuth.finetune.training.train import train
    except ModuleNotFoundError as error:
        raise ModelError(
            f'Training needs {error.name}. In the clone, run: pip install ".[train]"'
        ) from error
    losses = train(traces, arguments.out, recipe)
    steps = list(losses.training.values())
    checked = [f", {loss:.4f} on validation" for loss in losses.validation.values()][-1:]
    print(
        f"{arguments.out}: {len(steps)} steps, loss from {steps[0]:.3f} to {steps[-1]:.4f}",
        *checked,
        sep="",
    )
