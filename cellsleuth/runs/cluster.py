"""Runs a function over many inputs on the Dask cluster that the user names."""

import copyreg
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

from tqdm import tqdm

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.causes.cause import Cause
from cellsleuth.errors import InputError

CONNECT_S = 10
FIRST_WORKER_S = 120


def _cause(name: str) -> Cause:
    return BY_NAME[name]


# A cause travels as its name, so that each side goes on using its own catalogue and tools.
copyreg.pickle(Cause, lambda cause: (_cause, (cause.name,)))


def on_cluster[T, R](work: Callable[[T], R], inputs: Sequence[T], scheduler: str) -> Generator[R]:
    """Yields results as they finish. Dask gives a dead worker's inputs to the others."""
    if not re.fullmatch(r"(tcp|tls)://\S+:\d{1,5}", scheduler):
        raise InputError(f'"{scheduler}" is not a scheduler address such as tcp://127.0.0.1:8786.')
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In the clone, run: pip install ".[dask]"'
        ) from None
    if not inputs:
        return
    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}. Start it, or correct --scheduler."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_S)
        except TimeoutError:
            raise InputError(f"The scheduler at {scheduler} has no workers. Start one.") from None
        # No future is kept, or Dask would redo the finished work of a worker that dies.
        ended = as_completed(client.map(work, inputs, key="case", pure=False), loop=client.loop)
        try:
            for future in ended:
                yield future.result()
        except (KilledWorker, FutureCancelledError) as error:
            raise InputError(
                f"The cluster at {scheduler} lost its scheduler, or one input killed several "
                f"workers ({type(error).__name__}). See the cluster's logs, and run this again."
            ) from error


def over_logs[T, R](diagnose: Callable[[T], R], logs: Sequence[T], scheduler: str) -> list[R]:
    """The results in the order of the logs, with a progress bar."""
    results = on_cluster(partial(_numbered, diagnose), list(enumerate(logs)), scheduler)
    with closing(results):
        done = dict(iter(tqdm(results, total=len(logs), unit="log", leave=False)))
    return [done[number] for number in range(len(logs))]


def _numbered[T, R](work: Callable[[T], R], numbered: tuple[int, T]) -> tuple[int, R]:
    return numbered[0], work(numbered[1])
