"""Writes a trained adapter in the forms that servers load."""

import json
import shutil
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import save

from cellsleuth.agent.checkpoint import CARD, Checkpoint
from cellsleuth.agent.engine.weights import ADAPTER_WEIGHTS, Weights, readable
from cellsleuth.errors import InputError
from cellsleuth.files import check_writable, writing
from cellsleuth.finetune.export.gguf_file import can_write_gguf, write_gguf
from cellsleuth.runs.resume import claim

_OF_ADAPTER = "adapter_config.json", ADAPTER_WEIGHTS, CARD
_OF_MODEL = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors.index.json",
    CARD,
)
_GENERATION = "generation_config.json"
_README = """\
---
base_model: {base}
pipeline_tag: text-generation
tags: [cellsleuth, 5g, root-cause-analysis]
---

# A cellsleuth model

A LoRA fine-tune of {base}, whose licence applies. It finds the root cause of a throughput drop in a
5G drive test under cellsleuth's prompts and tools, and is no general assistant.

Causes that it was trained on: {causes}.

| Round | Traces | From | Tokens |
|---|---|---|---|
{rounds}
"""


def export(checkpoint: Checkpoint, out: Path) -> None:
    """Into `adapter`, `merged` and, for a tokenizer that is known here, `model.gguf`."""
    if checkpoint.adapter is None:
        raise InputError(f"{checkpoint.base} is not an adapter. Name a folder that train wrote.")
    if out.exists(follow_symlinks=False):
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    check_writable(out)
    # Always the same name, so that the next run clears what a killed one left.
    work = out.with_name(f"{out.name}.unfinished")
    draft = work / "export"
    with claim(work, {}), writing(out):
        shutil.rmtree(draft, ignore_errors=True)
        try:
            _write(checkpoint, draft)
            draft.rename(out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(checkpoint: Checkpoint, draft: Path) -> None:
    texts = {"chat_template.jinja": checkpoint.chat_template, "README.md": _readme(checkpoint)}
    for folder, names in ((draft / "adapter", _OF_ADAPTER), (draft / "merged", _OF_MODEL)):
        folder.mkdir(parents=True)
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode())
        for source in filter(Path.exists, map(checkpoint.file, names)):
            shutil.copyfile(source, folder / source.name)
    (draft / "merged" / _GENERATION).write_bytes(_greedy_generation(checkpoint))
    with readable(checkpoint):
        _write_merged(checkpoint, draft / "merged")
    if can_write_gguf(checkpoint):
        write_gguf(checkpoint, draft / "model.gguf")


def _greedy_generation(checkpoint: Checkpoint) -> bytes:
    """Servers apply this file. A base model's repetition penalty changes even greedy answers."""
    stated = checkpoint.settings("config.json") | checkpoint.settings(_GENERATION)
    tokens = {f"{name}_token_id" for name in ("bos", "eos", "pad")}
    return json.dumps({name: id_ for name, id_ in stated.items() if name in tokens}).encode()


def _write_merged(checkpoint: Checkpoint, folder: Path) -> None:
    """In float16, so that the embedded engine gets three more bits of a small update."""
    weights = Weights(checkpoint)
    for shard in checkpoint.weight_files:
        names = safe_open(shard, framework="numpy").keys()
        tensors = {name: weights[name].astype("f2") for name in names}
        (folder / shard.name).write_bytes(save(tensors, metadata={"format": "pt"}))


def _readme(checkpoint: Checkpoint) -> str:
    card, base = checkpoint.settings(CARD), checkpoint.settings("adapter_config.json")
    name = base["base_model_name_or_path"]
    rounds = [
        f"| {number} | {', '.join(f'{n} {kind}' for kind, n in done['traces'].items())} "
        f"| {', '.join(done.get('sources', ()))} | {done['tokens']} |"
        for number, done in enumerate(card.get("rounds", ()), start=1)
    ]
    return _README.format(
        base=Path(name).name if Path(name).is_absolute() else name,
        causes=", ".join(card.get("causes", ())) or "not recorded",
        rounds="\n".join(rounds),
    )
