"""LoRA training on traces. In: a base model or an adapter to continue. Out: a PEFT adapter."""

import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from peft.utils import get_peft_model_state_dict
from safetensors.torch import save

from cellsleuth.agent.checkpoint import CARD, CARD_VERSION, Checkpoint, base_folder, open_checkpoint
from cellsleuth.agent.engine.weights import ADAPTER_WEIGHTS
from cellsleuth.agent.models import BASE, SHIPPED, named_checkpoint
from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.errors import InputError
from cellsleuth.eval.answers.rows import fingerprint
from cellsleuth.files import check_writable, write_files
from cellsleuth.finetune.traces import Trace
from cellsleuth.finetune.training.examples import as_examples
from cellsleuth.finetune.training.losses import Losses, losses_svg
from cellsleuth.finetune.training.recipe import Recipe
from cellsleuth.finetune.training.trainer import fit, trainable
from cellsleuth.runs.resume import claim

BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BASE_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def train(traces: list[Trace], out: Path, recipe: Recipe) -> Losses:
    """A run that was stopped resumes from its last checkpoint."""
    work = out / "unfinished"
    if (out / ADAPTER_WEIGHTS).exists() or (any(out.glob("*")) and not work.exists()):
        raise InputError(f"{out} is not empty. Choose another --out.")
    check_writable(out / CARD)
    origin, base = _origin(recipe.model)
    taught, held_out = split(traces[: recipe.max_traces], recipe)
    examples, checks = (as_examples(t, origin, recipe.response_only) for t in (taught, held_out))
    digest = hashlib.sha256(repr(examples).encode()).hexdigest()
    settings = recipe.model_dump(exclude={"device"}) | {"model": fingerprint(origin)}
    with claim(work, {"traces": digest, **settings}):
        model = trainable(origin, recipe)
        losses = fit(model, origin, examples, checks, recipe, work)
        record = {
            "traces": Counter(trace.kind for trace in taught),
            "sources": sorted({trace.provenance.source for trace in taught}),
            "tokens": sum(len(example["input_ids"]) for example in examples),
            **recipe.model_dump(include={"learning_rate", "epochs", "batch_size", "seed"}),
            "validation_loss": losses.validation[max(losses.validation)] if held_out else None,
        }
        files = {"loss.svg": losses_svg(losses), CARD: _card(origin, taught, record)}
        write_files(
            {out / name: data for name, data in (files | _adapter(model, origin, base)).items()}
        )
    shutil.rmtree(work, ignore_errors=True)
    return losses


def split(traces: list[Trace], recipe: Recipe) -> tuple[list[Trace], list[Trace]]:
    """For training and for validation. The traces of one case stay together."""
    cases = list(dict.fromkeys(trace.case for trace in traces))
    held = set(Random(recipe.seed).sample(cases, int(recipe.validation * len(cases))))
    return [t for t in traces if t.case not in held], [t for t in traces if t.case in held]


def _origin(model: str | None) -> tuple[Checkpoint, dict[str, str | None]]:
    """Where training starts, and how an adapter names its base."""
    if model == SHIPPED:
        return named_checkpoint(model), {}
    model = None if model == BASE else model
    if model and (Path(model).exists() or model.count("/") != 1 or Path(model).parent.exists()):
        local = {"base_model_name_or_path": str(Path(model).resolve()), "revision": None}
        return open_checkpoint(Path(model)), local
    remedy = "Check the name and the connection, and that the model has safetensors weights."
    folder = base_folder(model or BASE_MODEL, None if model else BASE_REVISION, remedy)
    # The hub's cache names a model's folder by its commit.
    return Checkpoint(folder), {
        "base_model_name_or_path": model or BASE_MODEL,
        "revision": folder.name,
    }


def _card(origin: Checkpoint, traces: list[Trace], record: dict[str, Any]) -> str:
    taught = {trace.cause for trace in traces} | (origin.trained_causes or set())
    card = {
        "version": CARD_VERSION,
        "causes": [name for name in BY_NAME if name in taught],
        "rounds": [*origin.settings(CARD).get("rounds", []), record],
    }
    return json.dumps(card, indent=2) + "\n"


def _adapter(model: Any, origin: Checkpoint, base: dict[str, str | None]) -> dict[str, str | bytes]:
    lora = model.peft_config["default"]
    config = origin.settings("adapter_config.json") or {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        **base,
        "r": lora.r,
        "lora_alpha": lora.lora_alpha,
        "lora_dropout": lora.lora_dropout,
        "target_modules": sorted({name.rpartition(".")[2] for name in lora.target_modules}),
    }
    halves = {name: t.half().cpu() for name, t in get_peft_model_state_dict(model).items()}
    if not all(half.isfinite().all() for half in halves.values()):
        raise InputError("Training diverged. Lower --learning-rate, and choose another --out.")
    return {
        "adapter_config.json": json.dumps(config, indent=2) + "\n",
        "chat_template.jinja": origin.chat_template,
        ADAPTER_WEIGHTS: save(halves, metadata={"format": "pt"}),
    }
