"""Reads a checkpoint's tensors one at a time as float32, with any LoRA adapter merged in."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import sqrt

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 type)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.errors import ModelError

ADAPTER_WEIGHTS = "adapter_model.safetensors"

_PREFIX = "base_model.model."


@contextmanager
def readable(checkpoint: Checkpoint) -> Iterator[None]:
    try:
        yield
    except (KeyError, SafetensorError) as error:
        folder = checkpoint.adapter or checkpoint.base
        raise ModelError(f"The weights of {folder} are damaged or incomplete: {error}") from error


class Weights:
    def __init__(self, checkpoint: Checkpoint) -> None:
        shards = [safe_open(path, framework="numpy") for path in checkpoint.weight_files]
        self._shards = {name: shard for shard in shards for name in list(shard.keys())}
        self._lora = load_file(checkpoint.adapter / ADAPTER_WEIGHTS) if checkpoint.adapter else {}
        self._settings = checkpoint.settings("adapter_config.json")
        plain = all(
            key.endswith(("_proj.lora_A.weight", "_proj.lora_B.weight"))
            and f"{key.removeprefix(_PREFIX).rpartition('.lora_')[0]}.weight" in self
            for key in self._lora
        )
        if not plain or self._settings.get("alpha_pattern"):
            raise ModelError(
                f"{checkpoint.adapter} is not a plain LoRA adapter on its base model's projection "
                "layers. Merge it with peft, and pass the merged folder."
            )

    @property
    def names(self) -> list[str]:
        return list(self._shards)

    def __contains__(self, name: str) -> bool:
        return name in self._shards

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        tensor: NDArray[np.float32] = self._shards[name].get_tensor(name).astype(np.float32)
        module, _, kind = name.rpartition(".")
        down, up = (self._lora.get(f"{_PREFIX}{module}.lora_{half}.{kind}") for half in "AB")
        if down is not None and up is not None:
            rank = len(down)
            divisor = sqrt(rank) if self._settings.get("use_rslora") else rank
            scale = self._settings["lora_alpha"] / divisor
            tensor += scale * (up.astype(np.float32) @ down.astype(np.float32))
        return tensor
