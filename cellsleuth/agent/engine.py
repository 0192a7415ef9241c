"""Runs a checkpoint on ONNX Runtime, and keeps its KV cache from one prompt to the next."""

import hashlib
import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError

from cellsleuth.agent.architecture import Architecture, read_architecture
from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.errors import ModelError

# Raise this when onnx_graph.py writes a different graph, so that cached ones are not used.
_GRAPH_VERSION = 1
_CHUNK = 512


class Engine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self.shape = read_architecture(checkpoint.settings("config.json"))
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            _cached_graph(checkpoint, self.shape), options, providers=["CPUExecutionProvider"]
        )
        self._binding = self._session.io_binding()
        self._names = [value.name for value in self._session.get_inputs()[3:]]
        size = len(self._names), 1, self.shape.kv_heads, 0, self.shape.head_size
        self._cache = np.zeros(size, np.float32)
        self._seen: list[int] = []

    def logits(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Scores for the token after these. Only what differs from the last call is computed."""
        pairs = zip(self._seen, tokens[:-1], strict=False)
        shared = sum(takewhile(bool, (old == new for old, new in pairs)))
        del self._seen[shared:]
        self._reserve(len(tokens))
        logits = np.empty((1, self.shape.vocabulary), np.float32)
        self._binding.bind_output("logits", "cpu", 0, np.float32, logits.shape, logits.ctypes.data)
        for start in range(shared, len(tokens), _CHUNK):
            chunk = tokens[start : start + _CHUNK]
            length = start + len(chunk)
            inputs = {"tokens": [chunk], "last": [length - 1], "length": length}
            arrays = {name: np.array(value, np.int32) for name, value in inputs.items()}
            for name, array in arrays.items():
                self._binding.bind_cpu_input(name, array)
            self._session.run_with_iobinding(self._binding)
            self._seen += chunk
        return logits.ravel()

    def _reserve(self, tokens: int) -> None:
        capacity = self._cache.shape[3]
        if tokens <= capacity:
            return
        more = min(max(2 * tokens, 1024), self.shape.context) - capacity
        self._cache = np.pad(self._cache, ((0, 0), (0, 0), (0, 0), (0, more), (0, 0)))
        # With input and output in one buffer, attention appends in place and copies nothing.
        for name, buffer in zip(self._names, self._cache, strict=True):
            place = "cpu", 0, np.float32, buffer.shape, buffer.ctypes.data
            self._binding.bind_input(name, *place)
            self._binding.bind_output(f"new_{name}", *place)


def _cached_graph(checkpoint: Checkpoint, shape: Architecture) -> Path:
    root = Path(os.environ.get("CELLSLEUTH_CACHE") or user_cache_path("cellsleuth"))
    graph = root / _fingerprint(checkpoint) / "model.onnx"
    if graph.exists():
        return graph
    from cellsleuth.agent.onnx_graph import write_graph
    from cellsleuth.agent.weights import Weights

    try:
        root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=root, prefix="draft-") as scratch:
            draft = Path(scratch, "graph")
            draft.mkdir()
            write_graph(shape, Weights(checkpoint), draft / graph.name)
            draft.rename(graph.parent)
    except (KeyError, SafetensorError) as error:
        folder = checkpoint.adapter or checkpoint.base
        raise ModelError(f"The weights of {folder} are damaged or incomplete: {error}") from error
    except OSError as error:
        # Another process may have finished the same graph first.
        if not graph.exists():
            raise ModelError(
                f"Cannot prepare the model in {root}: {error}. "
                "Set CELLSLEUTH_CACHE to a folder with free space."
            ) from error
    return graph


def _fingerprint(checkpoint: Checkpoint) -> str:
    """The base weights are too large to hash at each start, so their size and time stand in."""
    digest = hashlib.sha256(f"{_GRAPH_VERSION}".encode())
    for path in checkpoint.weight_files:
        digest.update(repr((path.resolve(), path.stat().st_size, path.stat().st_mtime_ns)).encode())
    for name in ("config.json", "adapter_config.json", "adapter_model.safetensors"):
        if (path := checkpoint.file(name)).exists():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
