"""The options that `serve` and `mcp` share, and the service that is built from them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cellsleuth.cli.options import (
    MODES,
    add_model,
    chosen_profile,
    positive,
)
from cellsleuth.server.capacity import Capacity

if TYPE_CHECKING:
    from cellsleuth.server.inputs.root import Root
    from cellsleuth.server.service import Service


def add_service(command: ArgumentParser) -> None:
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


def open_service(arguments: Namespace) -> tuple[Service, Root]:
    from cellsleuth.server.inputs.root import Root
    from cellsleuth.server.service import Service

    profile = chosen_profile(arguments)
    capacity = Capacity(
        upload_mb=arguments.max_upload_mb,
        scenarios=arguments.max_scenarios,
        stored_mb=arguments.max_stored_mb,
        workers=arguments.workers,
        waiting=arguments.max_waiting,
    )
    service = Service(profile, capacity, arguments.mode, arguments.model, arguments.base_url)
    return service, Root(arguments.root, capacity.upload_mb)
