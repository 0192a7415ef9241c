"""Runs blocking work on a bounded pool, so that the event loop always answers."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import BoundedSemaphore

from cellsleuth.server.capacity import BusyError


class Workers:
    def __init__(self, threads: int, waiting: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "cellsleuth")
        self._slots, self._waiting = BoundedSemaphore(threads + waiting), waiting

    def run[T](self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Refuses at once if the queue is full. Cancelling drops work that has not begun."""
        if not self._slots.acquire(blocking=False):
            raise BusyError(
                f"The server is busy: the limit of {self._waiting} waiting requests is reached. "
                "Try again shortly."
            )
        future = self._pool.submit(work)
        future.add_done_callback(lambda _: self._slots.release())
        return asyncio.wrap_future(future)


class Job[Step, T]:
    """Work that reports its progress, and stops at its next step if it is cancelled."""

    def __init__(self, workers: Workers, work: Callable[[Callable[[Step], None]], T]) -> None:
        self._loop = asyncio.get_running_loop()
        self._steps: asyncio.Queue[Step | None] = asyncio.Queue()
        self.result = workers.run(lambda: work(self._report))
        self.result.add_done_callback(lambda _: self._steps.put_nowait(None))

    async def steps(self) -> AsyncGenerator[Step]:
        try:
            while (step := await self._steps.get()) is not None:
                yield step
        finally:
            self.result.cancel()

    def _report(self, step: Step) -> None:
        self._loop.call_soon_threadsafe(self._steps.put_nowait, step)
        # The work may get here before the constructor has returned.
        if hasattr(self, "result") and self.result.cancelled():
            raise CancelledError
