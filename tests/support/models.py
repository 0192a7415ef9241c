"""Tiny models with random weights and the real tokenizer."""

import shutil

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint


def tiny_model(folder, kind, **settings):
    """Saves the model in shards of bfloat16, and returns it in float32."""
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind,
        vocab_size=49_216,
        hidden_size=64,
        intermediate_size=112,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=2048,
        initializer_range=0.1,
        **settings,
    )
    model = AutoModelForCausalLM.from_config(config)
    with torch.no_grad():
        for weight in model.parameters():
            # Biases start at 0 and norms at 1, which would hide their being left out.
            weight += 0.2 * torch.randn_like(weight) * (weight.ndim == 1)
    model.bfloat16().save_pretrained(folder, max_shard_size="4MB")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(open_checkpoint(SHIPPED_ADAPTER).file(name), folder / name)
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
