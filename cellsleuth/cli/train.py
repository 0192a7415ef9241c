"""cellsleuth train"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cellsleuth.cli.options import natural, positive
from cellsleuth.errors import ModelError


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("traces", type=Path, nargs="+", metavar="TRACES", help="files from cellsleuth traces")
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for the adapter")
    add("--config", type=Path, metavar="F", help="the settings below, as a TOML file")
    add("--model", help="a hub name, a model folder, or an adapter to continue")
    add("--rank", type=positive, help="of a new adapter (default: 16)")
    add("--alpha", type=positive, help="of a new adapter (default: twice the rank)")
    add("--dropout", type=float, help="of a new adapter (default: 0)")
    add("--learning-rate", type=float, help="the peak of a cosine schedule (default: 0.001)")
    add("--epochs", type=positive, help="default: 1")
    add("--batch-size", type=positive, help="traces for each step (default: 4)")
    add("--validation", type=float, metavar="SHARE", help="of cases kept out (default: 0.02)")
    add("--seed", type=natural, help="default: 0")
    add("--device", choices=("auto", "cpu", "cuda"), help="default: CUDA if there is one")


def run(arguments: Namespace) -> None:
    from cellsleuth.finetune.traces import read_traces
    from cellsleuth.finetune.training.recipe import read_recipe

    recipe = read_recipe(arguments.config, vars(arguments))
    traces = [trace for path in arguments.traces for trace in read_traces(path)]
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
