"""The first run, in real processes, with a tiny model on a hub of our own."""

import json
import os
import signal
import subprocess
import sys
import time
from hashlib import sha1
from threading import Event
from types import SimpleNamespace

import pytest

from tests.support.evaluation import http_server, limited, started
from tests.support.models import tiny_model

COMMIT, WEIGHTS = "a" * 40, "model-00002-of-00003.safetensors"
PATIENCE_S = 60
PREPARE = """
import sys
from cellsleuth import ModelError
from cellsleuth.agent.engine.architecture import read_architecture
from cellsleuth.agent.checkpoint import Checkpoint, base_folder
from cellsleuth.agent.engine.graph_cache import cached_graph
try:
    model = Checkpoint(base_folder("lab/tiny", None))
    graph = cached_graph(model, read_architecture(model.settings("config.json")))
    print(graph.stat().st_mtime_ns, *sorted(path.name for path in model.base.iterdir()))
except ModelError as error:
    sys.exit(str(error))
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    tiny_model(folder := tmp_path_factory.mktemp("tiny"), "llama")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def hub(files, tmp_path):
    """While `stalls` is set, it sends half of the weights and waits."""
    hub = SimpleNamespace(requests=[], stalls=False, stalled=Event(), home=tmp_path / "hub")
    ended = Event()

    def respond(handler, _):
        hub.requests.append((handler.command, handler.path, handler.headers["User-Agent"]))
        if "/tree/" in handler.path:
            listed = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
            return 200, {}, json.dumps(listed).encode()
        data = files[name := handler.path.rpartition("/")[2]]
        if hub.stalls and (handler.command, name) == ("GET", WEIGHTS):
            handler.send_response(200)
            handler.send_header("Content-Length", len(data))
            handler.end_headers()
            handler.wfile.write(data[: len(data) // 2])
            hub.stalled.set()
            ended.wait(2 * PATIENCE_S)
        return 200, {"X-Repo-Commit": COMMIT, "ETag": f'"{sha1(data).hexdigest()}"'}, data

    def start(launch=started):
        ours = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        ours |= {"HF_ENDPOINT": url, "HF_HOME": hub.home, "CELLSLEUTH_CACHE": tmp_path / "graphs"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return launch([sys.executable, "-c", PREPARE], env=ours, **pipes)

    with http_server(respond) as url:
        hub.start = start
        yield hub
        ended.set()


def prepared(process):
    output, error = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 0, error
    return output.split()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "killed"])
def test_a_download_stops_at_once_and_the_next_run_leaves_none_of_it(hub, files, stop):
    hub.stalls = True
    process = hub.start()
    assert hub.stalled.wait(PATIENCE_S)
    process.send_signal(stop)
    process.communicate(timeout=PATIENCE_S)
    hub.stalls = False
    assert prepared(hub.start())[1:] == sorted(files)
    assert list(hub.home.rglob("*.incomplete")) == []


def test_a_killed_build_is_replaced(hub, tmp_path):
    process = hub.start()
    while process.poll() is None and not list(tmp_path.glob("graphs/**/model.data")):
        time.sleep(0.001)
    process.kill()
    process.communicate()
    prepared(hub.start())
    assert len(list(tmp_path.glob("graphs/**/model.data"))) == 1


def test_two_first_runs_share_one_download_and_one_graph_and_a_third_asks_nothing(hub):
    first, second = map(prepared, [hub.start(), hub.start()])
    assert sum(verb == "GET" and path.endswith(WEIGHTS) for verb, path, _ in hub.requests) == 1
    assert not any("torch" in agent for *_, agent in hub.requests)
    hub.requests.clear()
    assert first == second == prepared(hub.start())
    assert hub.requests == []


def test_a_cache_that_is_full_or_cannot_be_written_is_named(hub, tmp_path):
    def failure(launch=started):
        return hub.start(launch).communicate(timeout=PATIENCE_S)[1].splitlines()[-1]

    assert "File too large. Set HF_HUB_CACHE" in failure(limited(3_000_000))
    (tmp_path / "graphs").touch()
    assert "Set CELLSLEUTH_CACHE" in failure()
    (tmp_path / "graphs").unlink()
    assert "File too large. Set CELLSLEUTH_CACHE" in failure(limited(1_000_000))
    assert [*tmp_path.rglob("model.data"), *tmp_path.rglob("*.incomplete")] == []
    hub.home = tmp_path / "a file"
    hub.home.touch()
    assert "Set HF_HUB_CACHE" in failure()
