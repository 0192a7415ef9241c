"""Ends a request early, when its client has left or the server stops, and so frees its worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cellsleuth.server.guards.refusals import refuse


async def stop_if_abandoned(request: Request) -> AsyncIterator[None]:
    """A dependency, so it starts once the body is read. uvicorn lets an abandoned request run."""
    serving = asyncio.current_task()
    assert serving

    async def watch() -> None:
        # A body that the route has no use for may still pass the size limit.
        with suppress(HTTPException):
            while (await request.receive())["type"] != "http.disconnect":
                pass
            serving.cancel()

    watcher = asyncio.create_task(watch())
    try:
        yield
    finally:
        watcher.cancel()


@dataclass(frozen=True)
class EndQuietly:
    """uvicorn would print a traceback for each request that is cancelled, and reply 500."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replying = False

        async def noted(message: Message) -> None:
            nonlocal replying
            replying = True
            await send(message)

        try:
            await self.app(scope, receive, noted)
        except asyncio.CancelledError:
            if not replying:
                await refuse(503, "The server stopped before it could answer.")(
                    scope, receive, send
                )
