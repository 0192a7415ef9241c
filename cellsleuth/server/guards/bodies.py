"""Bounds the size of each request, and of all those that are being received or served."""

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from cellsleuth.server.capacity import MAX_JSON_MB, MB, Capacity
from cellsleuth.server.guards.refusals import refuse, too_large

_UPLOAD_PATHS = "/scenarios", "/diagnose"


class LimitBodies:
    """A body is held, on disk or in memory, before the workers' queue can refuse it."""

    def __init__(self, app: ASGIApp, capacity: Capacity) -> None:
        self._app, self._upload_bytes = app, capacity.upload_mb * MB
        self._free_bytes = capacity.workers * self._upload_bytes
        self._free_bytes += capacity.waiting * MAX_JSON_MB * MB

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        form = headers.get("content-type", "").startswith("multipart/form-data")
        limit = self._upload_bytes if form and scope["path"] in _UPLOAD_PATHS else MAX_JSON_MB * MB
        size = limit if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        if size > limit:
            return await too_large(limit)(scope, receive, send)
        if size > self._free_bytes:
            message = "The server is busy with other uploads. Try again shortly."
            return await refuse(429, message)(scope, receive, send)
        self._free_bytes -= size
        try:
            await RequestBodyLimitMiddleware(self._app, limit)(scope, receive, send)
        finally:
            self._free_bytes += size
