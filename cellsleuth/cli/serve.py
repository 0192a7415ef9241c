"""cellsleuth serve"""

import os
import re
import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from cellsleuth.cli.options import natural, positive
from cellsleuth.cli.service import add_service, open_service
from cellsleuth.errors import InputError
from cellsleuth.server.capacity import MAX_STALL_S

_LEAST_TOKEN = 16
_SHUTDOWN_S = 3
TOKEN_VARIABLE = "CELLSLEUTH_TOKEN"


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--host", default="127.0.0.1", help="any but loopback needs a token (default: 127.0.0.1)")
    add("--port", type=_port, default=8000, help="0 takes a free one (default: 8000)")
    add("--token-file", type=Path, metavar="F", help=f"the token (default: ${TOKEN_VARIABLE})")
    repeated: dict[str, Any] = {"action": "append", "default": [], "type": str.lower}
    add("--allow-host", **repeated, metavar="NAME", help="another name that clients call it by")
    add("--allow-origin", **repeated, metavar="URL", help="another site whose pages may call it")
    add_service(command)
    stall = "seconds for which an upload may stall (default: %(default)s)"
    add("--max-stall-s", type=positive, default=MAX_STALL_S, metavar="N", help=stall)


def _port(text: str) -> int:
    if natural(text) > 65535:
        raise ArgumentTypeError(f"{text} is not a port from 0 to 65535")
    return int(text)


def run(arguments: Namespace) -> None:
    import uvicorn

    from cellsleuth.server.app import create_app
    from cellsleuth.server.guards.access import Access

    token = _token(arguments)
    with _bound(arguments.host, arguments.port, token) as listener:
        service, root = open_service(arguments)
        access = Access(
            token,
            hosts=(arguments.host.lower(), *arguments.allow_host),
            origins=tuple(origin.rstrip("/") for origin in arguments.allow_origin),
        )
        app = create_app(service, root, access, arguments.max_stall_s)
        # A model that cannot be opened stops the command, not the first request.
        service.solver()
        host, port = listener.getsockname()[:2]
        print(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr)
        # There is no access log, as the paths hold scenario ids.
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_S
        )
        uvicorn.Server(config).run([listener])


def _token(arguments: Namespace) -> str | None:
    from cellsleuth.files import read_text

    file = arguments.token_file
    token = (read_text(file, limit_mb=1) if file else os.environ.get(TOKEN_VARIABLE, "")).strip()
    if token and not re.fullmatch(rf"[!-~]{{{_LEAST_TOKEN},}}", token):
        raise InputError(f"A token needs {_LEAST_TOKEN} or more ASCII characters, with no spaces.")
    return token or None


def _bound(host: str, port: int, token: str | None) -> socket.socket:
    if not (token or _is_loopback(host)):
        raise InputError(
            f'--host "{host}" is open to other machines, so it needs a token. '
            f"Set {TOKEN_VARIABLE}, or name a file with --token-file."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen: {error.strerror}. Choose another --host or --port."
        ) from None
    # Accepted sockets inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
