"""Keeps each checkpoint's ONNX graph in the user's cache folder."""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from cellsleuth.agent.architecture import Architecture
from cellsleuth.agent.checkpoint import Checkpoint
from cellsleuth.errors import ModelError

# Raise this when onnx_graph.py writes a different graph, so that cached ones are not used.
_GRAPH_VERSION = 2
_KEPT_S = 30 * 86_400
_OURS = re.compile(r"(draft-)?[0-9a-f]{24}(-\w+)?")


def cached_graph(checkpoint: Checkpoint, shape: Architecture) -> Path:
    root = Path(os.environ.get("CELLSLEUTH_CACHE") or user_cache_path("cellsleuth"))
    graph = root / _fingerprint(checkpoint) / "model.onnx"
    if _is_whole(graph):
        with suppress(OSError):
            os.utime(graph.parent)
        return graph
    from cellsleuth.agent.onnx_graph import write_graph
    from cellsleuth.agent.weights import Weights, readable

    try:
        root.mkdir(parents=True, exist_ok=True)
        _remove_unused(root)
        with TemporaryDirectory(dir=root, prefix=f"draft-{graph.parent.name}-") as scratch:
            draft = Path(scratch, "graph")
            draft.mkdir()
            with readable(checkpoint):
                write_graph(shape, Weights(checkpoint), draft / graph.name)
            (draft / "size").write_text(_size(draft))
            if graph.parent.exists() and not _is_whole(graph):
                shutil.rmtree(graph.parent)
            draft.rename(graph.parent)
    except OSError as error:
        # Another process may have finished the same graph first.
        if not _is_whole(graph):
            raise ModelError(
                f"Cannot prepare the model in {root}: {error}. "
                "Set CELLSLEUTH_CACHE to a folder with free space."
            ) from error
    return graph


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
