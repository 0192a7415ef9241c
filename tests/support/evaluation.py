"""What the eval tests share: datasets, a model server that a test scripts, and readers of a run."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.support.questions import during, question

FAST = question(speed=during(20, 70))
STARVED = question(prb=during(200, 90))
EVAL = sys.executable, "-m", "cellsleuth", "eval"


def started(command, **options):
    """A process that can be sent Ctrl-C. A shell's background job would pass on an ignored one."""
    if os.name == "nt":
        pytest.skip("sends SIGINT")
    restore = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, preexec_fn=restore, **options)


def limited(size):
    """Starts a process whose files cannot grow past a size, as on a full disk."""
    resource = pytest.importorskip("resource")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    return partial(subprocess.Popen, preexec_fn=limit)


def write_dataset(folder, answers, name="d.jsonl", per_segment=1):
    """Each question is FAST, and starts with its number. Each road segment has its own day."""

    def question(number):
        day = date(2026, 3, 14) + timedelta(number // per_segment)
        return f"Number {number}.\n{FAST.replace('2026-03-14', str(day))}"

    rows = [
        {"id": f"q{number}", "question": question(number), "answer": answer}
        for number, answer in enumerate(answers)
    ]
    (folder / name).write_text("\n".join(map(json.dumps, rows)))
    return folder / name


def number(request):
    return int(re.match(r"Number (\d+)", request["messages"][0]["content"])[1])


def predictions(folder):
    with (folder / "predictions.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def cases(folder):
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@contextmanager
def http_server(respond):
    """`respond` takes the handler and the body, and returns a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self, sent)
            with suppress(ConnectionError):
                self.send_response(status)
                for header in {"Content-Length": len(body), **headers}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@dataclass
class Refusal:
    status: int
    message: str
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": 1})


@contextmanager
def model_server(reply):
    """Yields the options that name it, and its requests.

    `reply` returns a status, a Refusal, text, or a whole message with an optional finish_reason.
    """
    requests = []

    def respond(handler, body):
        requests.append(request := json.loads(body))
        said, headers = reply(request), {"Content-Type": "application/json"}
        if isinstance(said, int):
            said = Refusal(said, f"refused {handler.headers['Authorization']}")
        if isinstance(said, Refusal):
            error = {"error": {"message": said.message}}
            return said.status, headers | said.headers, json.dumps(error).encode()
        message = {"role": "assistant"} | ({"content": said} if isinstance(said, str) else said)
        completion = {
            "choices": [{"finish_reason": message.pop("finish_reason", None), "message": message}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
        }
        return 200, headers, json.dumps(completion).encode()

    with http_server(respond) as url:
        yield ("--base-url", url), requests
