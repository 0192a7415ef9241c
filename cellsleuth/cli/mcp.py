"""cellsleuth mcp"""

import signal
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from cellsleuth.cli.service import add_service, open_service

if TYPE_CHECKING:
    from mcp.server import Server


def add_arguments(command: ArgumentParser) -> None:
    add_service(command)


def run(arguments: Namespace) -> None:
    import asyncio

    from cellsleuth.server.mcp import create_mcp

    # The model is opened by the first diagnosis: a client would not wait for its download.
    server = create_mcp(*open_service(arguments))
    # The SDK reads standard input on a thread, for which a KeyboardInterrupt would wait for ever.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(server))


async def _serve(server: Server[Any]) -> None:
    from mcp.server.stdio import stdio_server

    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
