"""The features that need no model, through a real server in a process of its own."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.inputs import Export, Inputs
from benchmarks.interfaces import tool_rows
from benchmarks.timing import COMMAND, Row, compare

BASELINE = "The same in Python"


@contextmanager
def serving(*options: str) -> Iterator[httpx.Client]:
    """A client of `cellsleuth serve`, on a free loopback port."""
    command = [*COMMAND, "serve", "--host", "127.0.0.1", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.match(r"Serving on (\S+)", line) for line in server.stderr or ())
            url = next(match[1] for match in found if match)
            with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def http(inputs: Inputs) -> Iterator[Row]:
    with serving("--mode", "rules") as client:

        def upload(route: str, export: Export) -> Any:
            with export.log.open("rb") as log, export.cells.open("rb") as cells:
                reply = client.post(route, files={"file": log, "cells": cells})
            return reply.raise_for_status().json()

        def ask(loaded: str, name: str, arguments: dict[str, Any]) -> None:
            client.post(f"/scenarios/{loaded}/tools/{name}", json=arguments).raise_for_status()

        for export in inputs.small, inputs.large:
            path = f"HTTP, upload and diagnose, {export.name}"
            yield compare(path, partial(upload, "/diagnose", export), BASELINE, export.diagnose)
            loaded = upload("/scenarios", export)["scenario_id"]
            yield from tool_rows("HTTP", export, partial(ask, loaded))


def mcp(inputs: Inputs) -> Iterator[Row]:
    options = "mcp", "--mode", "rules", "--root", str(inputs.folder)
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *options])
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def call(name: str, **arguments: Any) -> Any:
            result = portal.call(client.call_tool, name, arguments)
            if result.is_error:
                raise RuntimeError(result.content)
            return result.structured_content

        def ask(loaded: str, name: str, arguments: dict[str, Any]) -> None:
            call(name, scenario_id=loaded, **arguments)

        def diagnose(export: Export) -> str:
            files = {"file": export.log.name, "cells": export.cells.name}
            loaded: str = call("load_scenario", **files)["scenario_id"]
            ask(loaded, "diagnose", {})
            return loaded

        for export in inputs.small, inputs.large:
            path = f"MCP, load and diagnose, {export.name}"
            yield compare(path, partial(diagnose, export), BASELINE, export.diagnose)
            yield from tool_rows("MCP", export, partial(ask, diagnose(export)))
