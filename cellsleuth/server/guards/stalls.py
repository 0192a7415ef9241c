"""Ends a request whose body stalls or trickles, and so frees the room that was kept for it."""

import asyncio
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cellsleuth.server.capacity import MIN_UPLOAD_KB_PER_S
from cellsleuth.server.guards.refusals import refuse


@dataclass(frozen=True)
class EndStalled:
    """A body may fall `stall_s` behind the slowest rate. A fast start earns no longer stall."""

    app: ASGIApp
    stall_s: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _has_body(Headers(scope=scope)):
            return await self.app(scope, receive, send)
        timeout, replying = asyncio.timeout(self.stall_s), False

        async def timed_receive() -> Message:
            message = await receive()
            if (deadline := timeout.when()) is not None and not timeout.expired():
                earned_s = len(message.get("body", b"")) / (MIN_UPLOAD_KB_PER_S * 1000)
                latest = asyncio.get_running_loop().time() + self.stall_s
                more = message.get("more_body", False)
                timeout.reschedule(min(deadline + earned_s, latest) if more else None)
            return message

        async def noted_send(message: Message) -> None:
            nonlocal replying
            replying = True
            await send(message)

        try:
            async with timeout:
                await self.app(scope, timed_receive, noted_send)
        except TimeoutError:
            if not timeout.expired():
                raise
            if not replying:
                message = (
                    f"The upload stalled for {self.stall_s} s, or stayed under "
                    f"{MIN_UPLOAD_KB_PER_S} kB/s. Send it again over a steadier connection."
                )
                await refuse(408, message)(scope, receive, send)


def _has_body(headers: Headers) -> bool:
    return "transfer-encoding" in headers or int(headers.get("content-length", 0)) > 0
