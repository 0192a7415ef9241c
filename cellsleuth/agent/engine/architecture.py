"""The shape of a Llama or Qwen2 decoder, read from its config.json."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellsleuth.errors import ModelError

MAX_CONTEXT = 32_768


@dataclass(frozen=True)
class Architecture:
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    context: int
    norm_epsilon: float
    rope_frequencies: NDArray[np.float64]


def read_architecture(config: dict[str, Any]) -> Architecture:
    kind = config.get("model_type")
    if kind not in ("llama", "qwen2"):
        raise _unsupported(f"the {kind} architecture")
    for setting in ("use_sliding_window", "quantization_config"):
        if config.get(setting):
            raise _unsupported(setting)
    if config.get("hidden_act", "silu") != "silu":
        raise _unsupported(f"the {config['hidden_act']} activation")
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    return Architecture(
        layers=config["num_hidden_layers"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_size=head_size,
        vocabulary=config["vocab_size"],
        context=min(config["max_position_embeddings"], MAX_CONTEXT),
        norm_epsilon=config["rms_norm_eps"],
        rope_frequencies=_rope_frequencies(config, head_size),
    )


def _rope_frequencies(config: dict[str, Any], head_size: int) -> NDArray[np.float64]:
    # transformers 5 writes rope_parameters; earlier releases wrote rope_theta and rope_scaling.
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    theta = rope.get("rope_theta") or config.get("rope_theta", 10_000)
    frequencies = np.power(float(theta), -np.arange(0, head_size, 2) / head_size)
    kind = rope.get("rope_type") or rope.get("type", "default")
    if kind == "llama3":
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
        kept = np.interp(turns, (rope["low_freq_factor"], rope["high_freq_factor"]), (0, 1))
        frequencies *= kept + (1 - kept) / rope["factor"]
    elif kind != "default":
        raise _unsupported(f"{kind} RoPE scaling")
    return np.asarray(frequencies)


def _unsupported(feature: str) -> ModelError:
    return ModelError(
        f"The embedded engine runs plain Llama and Qwen2 models, and not {feature}. "
        "Put this model on a server, and name it with --base-url."
    )
