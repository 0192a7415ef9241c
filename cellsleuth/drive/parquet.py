"""Decodes Parquet in a process of its own, as a damaged file can make polars abort.

That process runs this file. It sends the columns' names, takes a choice of them, and sends those.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import polars as pl

Read = Callable[[Sequence[int], int], pl.DataFrame]
"""These columns as text, named by their index, up to this many rows."""


class UndecodedError(Exception):
    def __str__(self) -> str:
        return "it cannot be decoded as Parquet in the memory at hand"


@contextmanager
def open_parquet(path: Path) -> Iterator[tuple[list[str], Read]]:
    # Here, a file that may not be read is refused for that reason.
    path.open("rb").close()
    # -P keeps this folder's modules from hiding the standard library's.
    command = [sys.executable, "-P", __file__, str(path.absolute())]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as child:

        def read(columns: Sequence[int], rows: int) -> pl.DataFrame:
            table, _ = child.communicate(json.dumps([columns, rows]).encode())
            if child.returncode:
                raise UndecodedError
            return pl.read_ipc_stream(table)

        try:
            if not (names := child.stdout and child.stdout.readline()):
                raise UndecodedError
            yield json.loads(names), read
        finally:
            child.kill()


def _serve(path: str) -> None:
    scan = pl.scan_parquet(path, glob=False)
    print(json.dumps(scan.collect_schema().names()), flush=True)
    columns, rows = json.load(sys.stdin)
    texts = [pl.nth(index).cast(pl.String).alias(str(index)) for index in columns]
    scan.select(texts).head(rows).collect().write_ipc_stream(sys.stdout.buffer, compression="lz4")


if __name__ == "__main__":
    _serve(sys.argv[1])
