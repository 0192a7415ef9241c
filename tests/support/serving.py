"""A real `cellsleuth serve`, in its own process, on a free loopback port."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

EXAMPLES = Path(__file__).parents[2] / "examples"
QUESTION = (EXAMPLES / "question.txt").read_text()
DRIVE = {"file": "drive.csv", "cells": "drive-cells.csv", "config": "drive-config.csv"}


@dataclass
class Running:
    url: str
    http: httpx.Client
    """With the server's address and token."""
    process: subprocess.Popen
    log: Path

    def load(self, text=None, **fields):
        """The id of a question's text, or else of the example drive."""
        files = {role: (name, (EXAMPLES / name).read_bytes()) for role, name in DRIVE.items()}
        sent = {"text": (None, text)} if text else files
        reply = self.http.post("/scenarios", files=sent, data=fields)
        assert reply.status_code == 201, reply.text
        return reply.json()["scenario_id"]


@contextmanager
def serving(*options, mode="rules", token="", env=None):
    """Fails at the end if the server printed a traceback."""
    command = [sys.executable, "-m", "cellsleuth", "serve", "--port", "0", "--mode", mode]
    variables = os.environ | {"CELLSLEUTH_TOKEN": token} | (env or {})
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen([*command, *map(str, options)], stderr=output, env=variables)
        try:
            url = _announced(process, log)
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
                http.get("/health").raise_for_status()
                yield Running(url, http, process, log)
        finally:
            process.terminate()
            process.wait(30)
        assert "Traceback" not in log.read_text(), log.read_text()


def refusal(reply):
    return reply.status_code, reply.json()["error"]["message"]


def events(text):
    """Each server-sent event's name and value."""
    return [(name, json.loads(data)) for name, data in re.findall(r"event: (.*)\ndata: (.*)", text)]


def until(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def _announced(process, log):
    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"Serving on (\S+)\n", log.read_text())

    return until(address)[1]
