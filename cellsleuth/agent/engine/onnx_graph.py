"""Writes a decoder as an ONNX graph with 8-bit weights.

In: `tokens`, `scored` (which of them need logits), `last` (the index of the final token),
`length`, and each layer's keys and values.
Out: `logits`, and the keys and values with the new tokens added.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from cellsleuth.agent.engine.architecture import Architecture
from cellsleuth.agent.engine.weights import Weights

_BLOCK = 64
_PAGE = 4096
_INT8_COMPUTE = 4
_CONTRIB = "com.microsoft"


def write_graph(shape: Architecture, weights: Weights, path: Path) -> None:
    """Tensors go to a second file as they are converted, so a large model is never in memory."""
    with path.with_suffix(".data").open("wb") as data:
        graph = _Graph(shape, weights, data)
        graph.decoder()
    integers: dict[str, list[int | str]] = {"tokens": [1, "new"], "scored": ["rows"]}
    integers |= {"last": [1], "length": []}
    cache: list[int | str] = [1, shape.kv_heads, "capacity", shape.head_size]
    names = [f"{kind}{layer}" for layer in range(shape.layers) for kind in ("keys", "values")]
    declare = helper.make_tensor_value_info
    inputs = [declare(name, TensorProto.INT32, size) for name, size in integers.items()]
    inputs += [declare(name, TensorProto.FLOAT, cache) for name in names]
    outputs = [declare("logits", TensorProto.FLOAT, [1, "rows", shape.vocabulary])]
    outputs += [declare(f"new_{name}", TensorProto.FLOAT, None) for name in names]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "decoder", inputs, outputs, graph.tensors),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=10,
    )
    path.write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self, shape: Architecture, weights: Weights, data: BinaryIO) -> None:
        self.shape, self.weights, self.data = shape, weights, data
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []

    def decoder(self) -> None:
        table = self.constant(self.weights["model.embed_tokens.weight"].astype(np.float16))
        state = self.op("Cast", self.op("Gather", table, "tokens"), to=TensorProto.FLOAT)
        angles = np.outer(np.arange(self.shape.context), self.shape.rope_frequencies)
        rotary = [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
        for layer in range(self.shape.layers):
            state = self.op("Add", state, self.attention(state, layer, rotary))
            state = self.op("Add", state, self.feed_forward(state, layer))
        final = self.op("Gather", state, "scored", axis=1)
        head = "lm_head" if "lm_head.weight" in self.weights else "model.embed_tokens"
        logits = self.linear(self.norm(final, "model.norm"), head)
        self.nodes.append(helper.make_node("Identity", [logits], ["logits"]))

    def attention(self, state: str, layer: int, rotary: list[str]) -> str:
        name = f"model.layers.{layer}"
        normed = self.norm(state, f"{name}.input_layernorm")
        packed = self.linear(normed, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        cache = f"keys{layer}", f"values{layer}"
        node = helper.make_node(
            "GroupQueryAttention",
            [packed, "", "", *cache, "last", "length", *rotary],
            [f"attended{layer}", *(f"new_{past}" for past in cache)],
            domain=_CONTRIB,
            num_heads=self.shape.heads,
            kv_num_heads=self.shape.kv_heads,
            do_rotary=1,
        )
        self.nodes.append(node)
        return self.linear(node.output[0], f"{name}.self_attn.o_proj")

    def feed_forward(self, state: str, layer: int) -> str:
        name = f"model.layers.{layer}"
        normed = self.norm(state, f"{name}.post_attention_layernorm")
        gate = self.linear(normed, f"{name}.mlp.gate_proj")
        silu = self.op("QuickGelu", gate, domain=_CONTRIB, alpha=1.0)
        gated = self.op("Mul", silu, self.linear(normed, f"{name}.mlp.up_proj"))
        return self.linear(gated, f"{name}.mlp.down_proj")

    def norm(self, state: str, name: str) -> str:
        scale = self.constant(self.weights[f"{name}.weight"])
        return self.op(
            "SimplifiedLayerNormalization", state, scale, epsilon=self.shape.norm_epsilon
        )

    def linear(self, state: str, *names: str) -> str:
        """Several layers that share their input become one, with their outputs side by side."""
        weight = np.concatenate([self.weights[f"{name}.weight"] for name in names])
        outputs, inputs = weight.shape
        blocks = np.pad(weight, ((0, 0), (0, -inputs % _BLOCK))).reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        product = self.op(
            "MatMulNBits",
            state,
            self.constant(levels),
            self.constant(scales),
            domain=_CONTRIB,
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=_INT8_COMPUTE,
        )
        if f"{names[0]}.bias" not in self.weights:
            return product
        bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])
        return self.op("Add", product, self.constant(bias))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"tensor{len(self.tensors)}"
        if array.nbytes < _PAGE:
            self.tensors.append(numpy_helper.from_array(array, name))
            return name
        self.data.write(bytes(-self.data.tell() % _PAGE))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        location = Path(self.data.name).name
        place = {"location": location, "offset": self.data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.data.write(array.tobytes())
        self.tensors.append(tensor)
        return name
