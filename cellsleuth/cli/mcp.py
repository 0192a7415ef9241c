"""cellsleuth mcp"""

import asyncio
import signal
from argparse import Namespace
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server

from cellsleuth.cli.service import open_service
from cellsleuth.server.mcp import create_mcp


def run(arguments: Namespace) -> None:
    # The model is opened by the first diagnosis: a client would not wait for its download.
    server = create_mcp(*open_service(arguments))
    # The SDK reads standard input on a thread, for which a KeyboardInterrupt would wait for ever.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(server))


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
