"""Many clients at once send mixed requests to a running server, and check every reply.

Usage: cellsleuth serve & python benchmarks/load.py http://127.0.0.1:8000 --pid $!

Each client has a simulated question of its own, and all share the example drive. The expected
replies are computed here, with the rules, before the clock starts.
"""

import json
import random
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

import cellsleuth
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.write import CLASSIC, as_question
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import call

LOG, CELLS = (Path(__file__).parents[1] / "examples" / f"drive{n}.csv" for n in ("", "-cells"))
PROFILE = load_profile(None)
SHARED = Analysis(cellsleuth.load(LOG, cells=CELLS), PROFILE)
# In percent. Only the last two run the model.
MIX = {"load": 25, "tool": 16, "what_if": 15, "mcp": 15, "chat": 15, "health": 5, "bad": 5}
MIX |= {"diagnose": 2, "openai": 2}


class Client:
    """Each kind of request is a method, which says whether the reply was this client's own."""

    def __init__(self, number: int, http: httpx.Client, shared: str) -> None:
        self.http, self.shared = http, f"/scenarios/{shared}"
        self.question = as_question(simulate(number, CLASSIC[number % len(CLASSIC)]))
        own = Analysis(cellsleuth.load(self.question), PROFILE)
        self.verdict, self.shown = own.findings.drops[0], call(own, "show_drop", {}).text
        self.drop = 1 + number % len(SHARED.findings.drops)
        self.change = {"setting": "downtilt", "by": (number + 1) / 10, "drop": self.drop}
        self.changed = call(SHARED, "what_if", self.change).text
        self.focused = call(SHARED, "prb_stats", {"drop": self.drop}).text
        self.scenario_id, self.chat_id, self.status = "", None, 0

    def post(self, path: str, **sent: Any) -> httpx.Response:
        reply = self.http.post(path, **sent)
        self.status = reply.status_code
        return reply

    def load(self) -> bool:
        loaded = self.post("/scenarios", files={"file": ("q.txt", self.question)}).json()
        self.scenario_id = loaded["scenario_id"]
        return bool(loaded["drop_count"] == 1)

    def tool(self) -> bool:
        answer = self.post(f"/scenarios/{self.scenario_id}/tools/show_drop").json()
        return bool(answer["text"] == self.shown)

    def what_if(self) -> bool:
        answer = self.post(f"{self.shared}/tools/what_if", json=self.change).json()
        return bool(answer["text"] == self.changed)

    def mcp(self) -> bool:
        asked = {"name": "show_drop", "arguments": {"scenario_id": self.scenario_id}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        accept = {"Accept": "application/json, text/event-stream"}
        data = self.post("/mcp", json=message, headers=accept).text.partition("data: ")[2]
        return bool(json.loads(data)["result"]["structuredContent"]["text"] == self.shown)

    def chat(self) -> bool:
        """Only the first turn names the drop."""
        question = "/prb_stats" if self.chat_id else f"/prb_stats drop={self.drop}"
        asked = {"question": question, "chat_id": self.chat_id}
        turn = self.post(f"{self.shared}/chat", json=asked).json()
        self.chat_id = turn["chat_id"]
        return bool(turn["reply"] == self.focused)

    def health(self) -> bool:
        self.status = self.http.get("/health").status_code
        return self.status == 200

    def bad(self) -> bool:
        return self.post("/scenarios", data={"text": "not a question"}).status_code == 422

    def diagnose(self) -> bool:
        document = self.post(f"/scenarios/{self.scenario_id}/diagnose").json()
        return bool(document["drops"][0]["explanation"] == self.verdict.explanation)

    def openai(self) -> bool:
        asked = {"model": "cellsleuth", "messages": [{"role": "user", "content": self.question}]}
        choice = self.post("/v1/chat/completions", json=asked).json()["choices"][0]
        return bool(choice["message"]["content"].endswith(self.verdict.explanation))


def measure(url: str, clients: int, requests: int, pid: int | None) -> dict[str, object]:
    statuses: list[int] = []
    seconds: dict[str, list[float]] = defaultdict(list)
    wrong: list[str] = []
    memory_mb: list[int] = []

    def run(number: int) -> None:
        count = len(range(number, requests, clients))
        kinds = random.Random(number).choices(list(MIX), list(MIX.values()), k=count - 1)
        for kind in ("load", *kinds):
            start = time.perf_counter()
            try:
                right = getattr(everyone[number], kind)()
            except KeyError, ValueError:
                right = False
            seconds[kind].append(time.perf_counter() - start)
            statuses.append(everyone[number].status)
            wrong.extend([] if right else [f"client {number}, {kind}: {everyone[number].status}"])
            memory_mb.append(server.memory_info().rss // 10**6 if server else 0)

    server = psutil.Process(pid) if pid else None
    limits = httpx.Limits(max_connections=clients, max_keepalive_connections=clients)
    with httpx.Client(base_url=url, timeout=600, limits=limits, trust_env=False) as http:
        files = {"file": (LOG.name, LOG.read_bytes()), "cells": (CELLS.name, CELLS.read_bytes())}
        shared = http.post("/scenarios", files=files).json()["scenario_id"]
        everyone = [Client(number, http, shared) for number in range(clients)]
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(run, range(clients)))
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "statuses": Counter(statuses),
        "wrong": wrong,
        "count_median_max_ms": {
            kind: [len(times), round(1000 * np.median(times)), round(1000 * max(times))]
            for kind, times in seconds.items()
        },
        "peak_mb_by_tenth": [int(max(part)) for part in np.array_split(memory_mb, 10)],
    }


if __name__ == "__main__":
    parser = ArgumentParser(description="Sends mixed requests to a server that has no token.")
    parser.add_argument("url")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--pid", type=int, help="the server's process, to follow its memory")
    print(json.dumps(measure(**vars(parser.parse_args()))))
