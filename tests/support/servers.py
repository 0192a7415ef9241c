"""Servers on loopback: a canned HTTP one, and a real llama-server."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.request import urlopen

from tests.conftest import require


@contextmanager
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def canned_server(status, body, fails_after=None):
    """Yields its URL, and the list of the requests' paths and headers."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.path, self.headers))
            self.send_response(404 if fails_after and len(requests) > fails_after else status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@contextmanager
def llama_server(model, context=2048):
    program, folder = shutil.which("llama-server"), model.parent
    require(program, "llama-server on PATH")
    with dead_url() as url:
        port = url.rpartition(":")[2]
    command = [program, "--jinja", "--offline", "--host", "127.0.0.1", "--port", port]
    command += ["-m", model.name]
    command += ["--ctx-size", str(context), "--parallel", "1", "--threads", "1", "--predict", "300"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _healthy(url):
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.2)
        yield f"{url}/v1"
    finally:
        server.kill()
        server.wait()


def _healthy(url):
    try:
        with urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False
