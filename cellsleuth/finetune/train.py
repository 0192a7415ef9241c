"""LoRA training on traces. In: a base model or an adapter to continue. Out: a PEFT adapter."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.utils import get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import save_file
from tokenizers import Tokenizer
from tqdm import tqdm
from transformers import AutoModelForCausalLM, get_cosine_schedule_with_warmup

from cellsleuth.agent.checkpoint import CARD, CARD_VERSION, Checkpoint, base_folder, open_checkpoint
from cellsleuth.agent.template import TOOL_TEMPLATE
from cellsleuth.agent.weights import ADAPTER_WEIGHTS
from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.errors import InputError
from cellsleuth.files import write_text
from cellsleuth.finetune.examples import Example, as_example
from cellsleuth.finetune.traces import Trace

BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BASE_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"

_RESUME = "resume.pt"
_SAVE_EVERY = 25
_TRACES_PER_STEP = 4


@dataclass(frozen=True)
class Recipe:
    learning_rate: float
    rank: int
    seed: int


def train(traces: list[Trace], out: Path, start: Path | None, recipe: Recipe) -> list[float]:
    """One pass over the traces. A run that was stopped resumes. Returns each step's loss."""
    if (out / ADAPTER_WEIGHTS).exists():
        raise InputError(f"{out} already holds an adapter. Choose another folder.")
    origin = open_checkpoint(start) if start else Checkpoint(base_folder(BASE_MODEL, BASE_REVISION))
    if origin.chat_template != TOOL_TEMPLATE:
        raise InputError(f"{start} has a tool template of its own, which training does not use.")
    tokenizer = Tokenizer.from_file(str(origin.file("tokenizer.json")))
    examples = [as_example(trace, tokenizer) for trace in traces]
    Random(recipe.seed).shuffle(examples)
    torch.manual_seed(recipe.seed)
    model = _trainable(origin, recipe.rank)
    out.mkdir(parents=True, exist_ok=True)
    run = hashlib.sha256(repr((examples, start, recipe)).encode()).hexdigest()
    losses = _fit(model, examples, recipe.learning_rate, out / _RESUME, run)
    _write_card(out, origin, traces, sum(len(example.tokens) for example in examples), recipe)
    _write_adapter(out, model, origin, start)
    (out / _RESUME).unlink(missing_ok=True)
    return losses


def _trainable(origin: Checkpoint, rank: int) -> Any:
    # On a CPU, eager attention in bfloat16 is the fastest for traces this short.
    model: Any = AutoModelForCausalLM.from_pretrained(
        origin.base, dtype=torch.bfloat16, attn_implementation="eager"
    )
    if origin.adapter:
        model = PeftModel.from_pretrained(model, origin.adapter, is_trainable=True)
    else:
        lora = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        model = get_peft_model(model, lora)
    return model.train()


def _fit(model: Any, examples: list[Example], rate: float, resume: Path, run: str) -> list[float]:
    starts = range(0, len(examples), _TRACES_PER_STEP)
    batches = [examples[start : start + _TRACES_PER_STEP] for start in starts]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = get_cosine_schedule_with_warmup(optimizer, len(batches) // 30, len(batches))
    losses: list[float] = []
    if resume.exists():
        saved = torch.load(resume)
        if saved["run"] != run:
            raise InputError(f"{resume.parent} holds an unfinished run with other settings.")
        set_peft_model_state_dict(model, saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        losses = saved["losses"]
    done = len(losses)
    progress = tqdm(batches[done:], initial=done, total=len(batches), unit="step", mininterval=5)
    for batch in progress:
        targets = sum(len(example.targets) for example in batch)
        losses.append(sum(_backward(model, example, targets) for example in batch))
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=sum(losses[-20:]) / len(losses[-20:]), refresh=False)
        if len(losses) % _SAVE_EVERY == 0:
            state = {
                "run": run,
                "weights": get_peft_model_state_dict(model),
                "optimizer": optimizer.state_dict(),
                "schedule": schedule.state_dict(),
                "losses": losses,
            }
            torch.save(state, draft := resume.with_suffix(".draft"))
            draft.replace(resume)
    return losses


def _backward(model: Any, example: Example, batch_targets: int) -> float:
    # Padding to a few lengths lets the CPU reuse its compiled kernels. Nothing attends to it.
    tokens = torch.tensor(example.tokens + [0] * (-len(example.tokens) % 16))
    targets = torch.tensor(example.targets)
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(tokens[None], logits_to_keep=targets - 1, use_cache=False).logits[0]
    total = torch.nn.functional.cross_entropy(logits.float(), tokens[targets], reduction="sum")
    (total / batch_targets).backward()
    return total.item() / batch_targets


def _write_card(
    out: Path, origin: Checkpoint, traces: list[Trace], tokens: int, recipe: Recipe
) -> None:
    taught = {trace.cause for trace in traces} | (origin.trained_causes or set())
    this_round = {"traces": Counter(trace.kind for trace in traces), "tokens": tokens}
    card = {
        "version": CARD_VERSION,
        "causes": [name for name in BY_NAME if name in taught],
        "rounds": [*origin.settings(CARD).get("rounds", []), this_round | asdict(recipe)],
    }
    write_text(out / CARD, json.dumps(card, indent=2) + "\n")


def _write_adapter(out: Path, model: Any, origin: Checkpoint, start: Path | None) -> None:
    lora = model.peft_config["default"]
    config = origin.settings("adapter_config.json") or {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": str(start.resolve()) if start else BASE_MODEL,
        "revision": None if start else BASE_REVISION,
        "r": lora.r,
        "lora_alpha": lora.lora_alpha,
        "target_modules": sorted({name.rpartition(".")[2] for name in lora.target_modules}),
    }
    write_text(out / "adapter_config.json", json.dumps(config, indent=2) + "\n")
    write_text(out / "chat_template.jinja", TOOL_TEMPLATE)
    halves = {name: tensor.half() for name, tensor in get_peft_model_state_dict(model).items()}
    save_file(halves, draft := out / "weights.draft", metadata={"format": "pt"})
    draft.replace(out / ADAPTER_WEIGHTS)
