"""trl's trainer, set up for short traces on a CPU or on CUDA."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from math import ceil
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    ProgressCallback,
    TrainerState,
    set_seed,
)
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.errors import InputError, ModelError
from cellsleuth.finetune.training.attention import BLOCKED
from cellsleuth.finetune.training.examples import NO_LOSS, Example
from cellsleuth.finetune.training.losses import Losses
from cellsleuth.finetune.training.recipe import Recipe

_SAVE_EVERY = 25
_VALIDATIONS = 4


class OneDeviceConfig(SFTConfig):
    """On several GPUs, DataParallel would split the positions to score as if they were a batch."""

    @property
    def n_gpu(self) -> int:
        return min(1, int(super().n_gpu))


class AnswerTrainer(SFTTrainer):
    """Scores the vocabulary only where there is loss, and computes no statistic but the loss."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        labels = inputs["labels"][:, 1:]
        kept = (labels != NO_LOSS).any(dim=0).nonzero()[:, 0]
        # Padding is on the right, where no token attends to it, so it needs no mask.
        logits = model(inputs["input_ids"], logits_to_keep=kept, use_cache=False).logits
        total = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), labels[:, kept].flatten(), reduction="sum"
        )
        return total / (num_items_in_batch or (labels != NO_LOSS).sum())

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        self.state.log_history.append({**logs, "step": self.state.global_step})
        self.control.should_log = False

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        try:
            super()._save_checkpoint(model, trial)  # type: ignore[no-untyped-call]
        except Exception as error:  # Each library has its own, and tokenizers a bare one.
            raise InputError(
                f"Cannot save a checkpoint in {self.args.output_dir}: {error}. "
                "Free some space. The same command resumes the run."
            ) from error
        finally:
            folder = Path(str(self.args.output_dir), f"checkpoint-{self.state.global_step}")
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """A checkpoint needs none."""

    def _send_telemetry(self) -> None:
        """trl would report each run to the hub."""


def on_cuda(recipe: Recipe) -> bool:
    if recipe.device == "cuda" and not torch.cuda.is_available():
        raise ModelError("This torch finds no CUDA device. Use --device cpu, or a CUDA build.")
    return recipe.device != "cpu" and torch.cuda.is_available()


def in_bfloat16(recipe: Recipe) -> bool:
    """Only where the hardware has it. Emulated, it is many times slower than float32."""
    if on_cuda(recipe):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def trainable(origin: Checkpoint, recipe: Recipe) -> Any:
    set_seed(recipe.seed)
    # Other architectures may limit attention in ways that the blocked kind does not know.
    known = origin.settings("config.json").get("model_type") in ("llama", "qwen2")
    model: Any = AutoModelForCausalLM.from_pretrained(
        origin.base,
        dtype=torch.bfloat16 if in_bfloat16(recipe) else torch.float32,
        attn_implementation=BLOCKED if known and not on_cuda(recipe) else None,
    )
    if origin.adapter:
        return PeftModel.from_pretrained(model, origin.adapter, is_trainable=True)
    lora = LoraConfig(
        r=recipe.rank,
        lora_alpha=recipe.alpha or 2 * recipe.rank,
        lora_dropout=recipe.dropout,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    return get_peft_model(model, lora)


def fit(
    model: Any,
    origin: Checkpoint,
    examples: list[Example],
    held_out: list[Example],
    recipe: Recipe,
    work: Path,
) -> Losses:
    steps = recipe.epochs * ceil(len(examples) / recipe.batch_size)
    settings = OneDeviceConfig(
        output_dir=str(work),
        use_cpu=not on_cuda(recipe),
        bf16=in_bfloat16(recipe),
        # One trace at a time wastes nothing on padding, and long ones fit a small GPU.
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=recipe.batch_size,
        activation_checkpointing=on_cuda(recipe),
        # A few lengths let the CPU reuse its compiled kernels.
        pad_to_multiple_of=16,
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=steps // 30,
        adam_beta2=0.98,
        seed=recipe.seed,
        logging_steps=1,
        eval_strategy="steps" if held_out else "no",
        eval_steps=ceil(steps / _VALIDATIONS),
        prediction_loss_only=True,
        save_steps=_SAVE_EVERY,
        save_total_limit=2,
        report_to="none",
    )
    trainer = AnswerTrainer(
        model,
        settings,
        train_dataset=Dataset.from_list(examples),
        eval_dataset=Dataset.from_list(held_out) if held_out else None,
        processing_class=AutoTokenizer.from_pretrained(origin.base),
    )
    # Autocast makes peft's own round trip through float32 needless.
    with disable_input_dtype_casting(model), redirect_stdout(sys.stderr), _bars_closed(trainer):
        trainer.train(resume_from_checkpoint=_last_whole_checkpoint(work))
        if held_out and not any("eval_loss" in e for e in trainer.state.log_history[-2:]):
            trainer.evaluate()
    history: list[dict[str, Any]] = trainer.state.log_history
    return Losses(*({e["step"]: e[k] for e in history if k in e} for k in ("loss", "eval_loss")))


@contextmanager
def _bars_closed(trainer: AnswerTrainer) -> Iterator[None]:
    """After a failure they would stay open, and be drawn again over its message."""
    try:
        yield
    finally:
        progress = trainer.pop_callback(ProgressCallback)
        for name in ("prediction_bar", "training_bar"):
            if (bar := getattr(progress, name, None)) is not None:
                bar.close()


def _last_whole_checkpoint(work: Path) -> str | None:
    folders = sorted(work.glob("checkpoint-*"), key=lambda f: -int(f.name.split("-")[1]))
    return next(map(str, filter(_is_whole, folders)), None)


def _is_whole(checkpoint: Path) -> bool:
    """The trainer writes its state last, so a checkpoint that has it was not cut short."""
    with suppress(OSError, ValueError):
        TrainerState.load_from_json(str(checkpoint / "trainer_state.json"))
        return True
    return False
