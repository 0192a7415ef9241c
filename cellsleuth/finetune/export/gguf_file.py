"""Writes a checkpoint, with its adapter merged, in llama.cpp's format with 8-bit weights."""

import json
from contextlib import closing
from pathlib import Path

import gguf

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.engine.architecture import Architecture, read_architecture
from cellsleuth.agent.engine.weights import Weights
from cellsleuth.agent.tokens import ChatTokenizer

_BLOCK = 32
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "qwen2": gguf.MODEL_ARCH.QWEN2}
# llama.cpp knows each way of splitting text by a name. These parts of tokenizer.json tell which.
_SPLITTERS = {'"individual_digits": true': "smollm", json.dumps(r"\p{L}+|\p{N}| ?")[1:-1]: "qwen2"}


def can_write_gguf(checkpoint: Checkpoint) -> bool:
    config = checkpoint.settings("config.json")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    plain = rope.get("rope_type", rope.get("type", "default")) == "default"
    return bool(config.get("model_type") in _ARCHITECTURES and plain and _splitter(checkpoint))


def write_gguf(checkpoint: Checkpoint, path: Path) -> None:
    config, weights = checkpoint.settings("config.json"), Weights(checkpoint)
    shape, kind = read_architecture(config), config["model_type"]
    writer = gguf.GGUFWriter(path, kind)
    _add_shape(writer, shape, config["hidden_size"], config["intermediate_size"])
    _add_vocabulary(writer, checkpoint, shape.vocabulary)
    renamed = gguf.get_tensor_name_map(_ARCHITECTURES[kind], shape.layers)
    for name in weights.names:
        tensor = weights[name]
        if kind == "llama" and name.split(".")[-2] in ("q_proj", "k_proj"):
            # For this architecture llama.cpp rotates adjacent pairs, and transformers two halves.
            halves = tensor.reshape(-1, 2, shape.head_size // 2, *tensor.shape[1:])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        if new_name := renamed.get_name(name, try_suffixes=(".weight", ".bias")):
            in_blocks = tensor.ndim > 1 and tensor.shape[1] % _BLOCK == 0
            form = gguf.GGMLQuantizationType["Q8_0" if in_blocks else "F32"]
            writer.add_tensor(new_name, gguf.quantize(tensor, form), raw_dtype=form)
    with closing(writer):
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _add_shape(writer: gguf.GGUFWriter, shape: Architecture, width: int, inner: int) -> None:
    writer.add_block_count(shape.layers)
    writer.add_context_length(shape.context)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_key_length(shape.head_size)
    writer.add_value_length(shape.head_size)
    writer.add_layer_norm_rms_eps(shape.norm_epsilon)
    writer.add_rope_freq_base(round(shape.rope_frequencies[1] ** (-shape.head_size / 2)))


def _add_vocabulary(writer: gguf.GGUFWriter, checkpoint: Checkpoint, size: int) -> None:
    chat, kinds = ChatTokenizer(checkpoint), gguf.TokenType
    tokens = [chat.tokenizer.id_to_token(number) for number in range(size)]
    types = [kinds.UNUSED if token is None else kinds.NORMAL for token in tokens]
    for number, added in chat.tokenizer.get_added_tokens_decoder().items():
        types[number] = kinds.CONTROL if added.special else kinds.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(checkpoint) or "")
    writer.add_token_list([token or f"[PAD{number}]" for number, token in enumerate(tokens)])
    writer.add_token_types(types)
    special = gguf.SpecialVocab(checkpoint.base, load_merges=True)
    special.chat_template = checkpoint.chat_template
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _splitter(checkpoint: Checkpoint) -> str | None:
    stated = json.dumps(checkpoint.settings("tokenizer.json")["pre_tokenizer"])
    return next((name for part, name in _SPLITTERS.items() if part in stated), None)
