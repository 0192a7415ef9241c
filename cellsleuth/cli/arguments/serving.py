"""The arguments of serve and mcp."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from cellsleuth.cli.arguments.shared import MODES, add_model, natural, positive
from cellsleuth.server.capacity import Capacity

TOKEN_VARIABLE = "CELLSLEUTH_TOKEN"


def add_serve(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--host", default="127.0.0.1", help="any but loopback needs a token (default: 127.0.0.1)")
    add("--port", type=_port, default=8000, help="0 takes a free one (default: 8000)")
    add("--token-file", type=Path, metavar="F", help=f"the token (default: ${TOKEN_VARIABLE})")
    repeated: dict[str, Any] = {"action": "append", "default": [], "type": str.lower}
    add("--allow-host", **repeated, metavar="NAME", help="another name that clients call it by")
    add("--allow-origin", **repeated, metavar="URL", help="another site whose pages may call it")
    add_mcp(command)


def add_mcp(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--root", type=Path, metavar="DIR", help="the folder that MCP may read (default: none)")
    add("--mode", choices=MODES, default="agent", help="default: agent")
    add_model(command)
    for option, default, purpose in (
        ("--max-upload-mb", Capacity.upload_mb, "in an upload, or a file under --root"),
        ("--max-scenarios", Capacity.scenarios, "kept in memory"),
        ("--max-stored-mb", Capacity.stored_mb, "in the scenarios that are kept"),
        ("--max-waiting", Capacity.waiting, "requests in a queue"),
        ("--workers", Capacity.workers, "diagnoses at a time"),
    ):
        purpose += " (default: %(default)s)"
        add(option, type=positive, default=default, metavar="N", help=purpose)


def _port(text: str) -> int:
    if natural(text) > 65535:
        raise ArgumentTypeError(f"{text} is not a port from 0 to 65535")
    return int(text)
