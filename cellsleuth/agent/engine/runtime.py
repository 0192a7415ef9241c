"""Runs a checkpoint on ONNX Runtime, and keeps its KV cache from one prompt to the next."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, takewhile
from threading import Lock, local
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.engine.architecture import Architecture, read_architecture
from cellsleuth.agent.engine.graph_cache import cached_graph

_CHUNK = 256
MAX_LANES = 8


class Engine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self.shape = read_architecture(checkpoint.settings("config.json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(
            cached_graph(checkpoint, self.shape), options, providers=["CPUExecutionProvider"]
        )
        self._lanes = cycle([(Lane(session, self.shape), Lock()) for _ in range(MAX_LANES)])
        self._thread = local()

    @contextmanager
    def lane(self) -> Iterator[Lane]:
        """A thread keeps to one lane, where its conversation so far is already computed."""
        if not hasattr(self._thread, "lane"):
            self._thread.lane = next(self._lanes)
        lane, lock = self._thread.lane
        with lock:
            yield lane


class Lane:
    """One KV cache. Lanes share the weights, and run at the same time."""

    def __init__(self, session: Any, shape: Architecture) -> None:
        self._session, self._shape, self._binding = session, shape, session.io_binding()
        self._names = [value.name for value in session.get_inputs()[4:]]
        self._cache = self._blank(0)
        self._seen: list[int] = []

    def logits(self, tokens: Sequence[int], rows: int = 1) -> NDArray[np.float32]:
        """What follows each of the last `rows` tokens. Only what is new here is computed."""
        pairs = zip(self._seen, tokens[:-rows], strict=False)
        shared = sum(takewhile(bool, (old == new for old, new in pairs)))
        del self._seen[shared:]
        self._reserve(len(tokens))
        logits = np.empty((1, rows, self._shape.vocabulary), np.float32)
        for end in reversed(range(len(tokens), shared, -max(_CHUNK, rows))):
            chunk = tokens[len(self._seen) : end]
            wanted = logits if end == len(tokens) else logits[:, :1]
            scored = range(-wanted.shape[1], 0)
            inputs = {"tokens": [chunk], "scored": scored, "last": [end - 1], "length": end}
            arrays = {name: np.array(value, np.int32) for name, value in inputs.items()}
            for name, array in arrays.items():
                self._binding.bind_cpu_input(name, array)
            self._binding.bind_output("logits", *_place(wanted))
            self._session.run_with_iobinding(self._binding)
            self._seen += chunk
        return logits.reshape(rows, -1)

    def _blank(self, capacity: int) -> NDArray[np.float32]:
        size = len(self._names), 1, self._shape.kv_heads, capacity, self._shape.head_size
        return np.zeros(size, np.float32)

    def _reserve(self, tokens: int) -> None:
        if tokens <= self._cache.shape[3]:
            return
        kept = self._cache[:, :, :, : len(self._seen)]
        self._cache = self._blank(min(max(3 * tokens // 2, 768), self._shape.context))
        self._cache[:, :, :, : len(self._seen)] = kept
        # With input and output in one buffer, attention appends in place and copies nothing.
        for name, buffer in zip(self._names, self._cache, strict=True):
            self._binding.bind_input(name, *_place(buffer))
            self._binding.bind_output(f"new_{name}", *_place(buffer))


def _threads() -> int:
    """0 leaves it to ONNX Runtime, which takes every core, even one that this process may not."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed and len(allowed(0)) != os.cpu_count() else 0


def _place(buffer: NDArray[np.float32]) -> tuple[object, ...]:
    return "cpu", 0, np.float32, buffer.shape, buffer.ctypes.data
