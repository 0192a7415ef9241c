"""Writing traces, and training on them beside trl's own trainer."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from datasets import Dataset
from peft import LoraConfig
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from benchmarks.inputs import Inputs
from benchmarks.timing import COMMAND, Row, compare, process
from cellsleuth.agent.models import BASE, named_checkpoint
from cellsleuth.finetune.cases.sources import simulated_drops
from cellsleuth.finetune.teaching.chain_teacher import taught
from cellsleuth.finetune.training.examples import as_examples
from cellsleuth.finetune.training.recipe import Recipe
from cellsleuth.finetune.training.train import train

# One batch of trl's default size.
TRACES = 8


def traces(inputs: Inputs) -> Iterator[Row]:
    def write(command: str, count: int, *options: str) -> None:
        out = Path(mkdtemp(dir=inputs.folder), "out.jsonl")
        cases = "--count", count, "--seed", inputs.seed
        process(*COMMAND, command, *cases, "--out", out, *options)()

    for count in (16, 300):
        yield compare(
            f"`traces --questions`, {count} cases",
            partial(write, "traces", count, "--questions"),
            "`simulate`, which writes only the questions",
            partial(write, "simulate", count),
        )


def training(inputs: Inputs) -> Iterator[Row]:
    """Both load the base model and train the same LoRA on the same tokens."""
    cases = simulated_drops(inputs.seed, TRACES).values()
    written = [trace for case in cases for trace in taught(case(), "tools")]
    origin, recipe = named_checkpoint(BASE), Recipe(device="cpu")
    examples = as_examples(written, origin, response_only=True)

    def theirs() -> None:
        settings = SFTConfig(mkdtemp(dir=inputs.folder), use_cpu=True, num_train_epochs=1)
        lora = LoraConfig(r=recipe.rank, target_modules="all-linear", task_type="CAUSAL_LM")
        data = Dataset.from_list(examples)
        with redirect_stdout(sys.stderr):
            SFTTrainer(str(origin.base), settings, train_dataset=data, peft_config=lora).train()

    yield compare(
        "Training on the CPU, 1,000 tokens",
        lambda: train(written, Path(mkdtemp(dir=inputs.folder)), recipe),
        "trl's `SFTTrainer` with `use_cpu=True`",
        theirs,
        at_most=1 / 2.5,
        per=round(sum(len(example["input_ids"]) for example in examples) / 1000),
    )
