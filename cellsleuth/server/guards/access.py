"""Who may call: checks Host, Origin and the token before anything is read."""

from dataclasses import dataclass, field
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cellsleuth.server.guards.refusals import refuse

OPEN_PATHS = "/", "/health"
"""They hold no data, and a browser cannot send a token for the page itself."""

_LOOPBACK = "localhost", "127.0.0.1", "::1"


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    hosts: tuple[str, ...] = ()
    """Names of this server, beside loopback and the address that a request arrives on."""
    origins: tuple[str, ...] = ()
    """Web pages that may call it, beside its own."""


@dataclass(frozen=True)
class CheckSite:
    """Checks Origin against cross-site requests, and Host against DNS rebinding."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name, _, port = host.rpartition(":")
        name = (name if port.isdecimal() else host).strip("[]")
        if name not in (*_LOOPBACK, scope["server"][0], *self.access.hosts):
            return refuse(421, "The Host is not this server's. Start it with --allow-host NAME.")
        if origin not in (None, f"http://{host}", f"https://{host}", *self.access.origins):
            return refuse(403, "The Origin is another site. Start the server with --allow-origin.")
        return None


@dataclass(frozen=True)
class CheckToken:
    app: ASGIApp
    token: str | None = field(repr=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        message = "Send the server's token, as the header Authorization: Bearer TOKEN."
        await (self.app if self._admits(scope) else refuse(401, message))(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        if not self.token or scope["type"] == "lifespan" or scope["path"] in OPEN_PATHS:
            return True
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        right = compare_digest(given.strip().encode(), self.token.encode())
        return right and scheme.lower() == "bearer"
