"""Keeps each checkpoint's ONNX graph in the user's cache folder."""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.agent.engine.architecture import Architecture
from cellsleuth.errors import ModelError

# Raise this when onnx_graph.py writes a different graph, so that cached ones are not used.
_GRAPH_VERSION = 2
_KEPT_S = 30 * 86_400
_OURS = re.compile(r"[0-9a-f]{24}")


def cached_graph(checkpoint: Checkpoint, shape: Architecture) -> Path:
    root = Path(os.environ.get("CELLSLEUTH_CACHE") or user_cache_path("cellsleuth"))
    graph = root / _fingerprint(checkpoint) / "model.onnx"
    if _is_whole(graph):
        with suppress(OSError):
            os.utime(graph.parent)
        return graph
    from filelock import FileLock

    try:
        root.mkdir(parents=True, exist_ok=True)
        _remove_unused(root)
        graph.parent.mkdir(exist_ok=True)
        with FileLock(graph.with_name(".lock")):
            # Another process may have built it while this one waited.
            if not _is_whole(graph):
                _build(checkpoint, shape, graph)
    except OSError as error:
        raise ModelError(
            f"Cannot prepare the model in {root}: {error.strerror or error}. "
            "Set CELLSLEUTH_CACHE to a writable folder with free space."
        ) from error
    return graph


def _build(checkpoint: Checkpoint, shape: Architecture, graph: Path) -> None:
    """In place, so that it replaces what a killed build left. The size is written last."""
    from cellsleuth.agent.engine.onnx_graph import write_graph
    from cellsleuth.agent.engine.weights import Weights, readable

    def clear() -> None:
        for path in (graph.with_name("size"), *graph.parent.glob("model.*")):
            path.unlink(missing_ok=True)

    clear()
    try:
        with readable(checkpoint):
            write_graph(shape, Weights(checkpoint), graph)
        graph.with_name("size").write_text(_size(graph.parent))
    except BaseException:
        clear()
        raise


def _size(folder: Path) -> str:
    return str(sum(path.stat().st_size for path in folder.glob("model.*")))


def _is_whole(graph: Path) -> bool:
    """A cache cleaner or a power cut can leave part of it."""
    with suppress(OSError):
        return graph.with_name("size").read_text() == _size(graph.parent)
    return False


def _remove_unused(root: Path) -> None:
    for folder in root.iterdir():
        with suppress(OSError):
            if _OURS.fullmatch(folder.name) and folder.stat().st_mtime < time.time() - _KEPT_S:
                shutil.rmtree(folder)


def _fingerprint(checkpoint: Checkpoint) -> str:
    """The base weights are too large to hash at each start, so their size and time stand in."""
    digest = hashlib.sha256(f"{_GRAPH_VERSION}".encode())
    for path in checkpoint.weight_files:
        digest.update(repr((path.resolve(), path.stat().st_size, path.stat().st_mtime_ns)).encode())
    for name in ("config.json", "adapter_config.json", "adapter_model.safetensors"):
        if (path := checkpoint.file(name)).exists():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
