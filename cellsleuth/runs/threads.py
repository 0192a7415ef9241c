"""Runs a function over many inputs on threads, which share one model."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing import TimeoutError as NotYet
from multiprocessing.pool import ThreadPool


def on_threads[T, R](work: Callable[[T], R], inputs: Sequence[T], threads: int) -> Generator[R]:
    """Yields results as they finish."""
    if threads == 1:
        yield from map(work, inputs)
        return
    # Unlike an executor, this pool does not make Ctrl-C wait for the requests in flight.
    with ThreadPool(threads) as pool:
        results = pool.imap_unordered(work, inputs)
        with suppress(StopIteration):
            while True:
                # Windows delivers Ctrl-C only between waits.
                with suppress(NotYet):
                    yield results.next(timeout=0.5)
