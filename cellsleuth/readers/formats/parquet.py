"""Runs queries on Parquet in a process of their own, as a damaged file can make polars abort.

That process runs this file.
"""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import polars as pl


class UndecodedError(Exception):
    def __str__(self) -> str:
        return "it cannot be decoded as Parquet in the memory at hand"


def scan_parquet(path: Path) -> pl.LazyFrame:
    """For `collect_apart`. Asking it for its schema or its rows would decode the file here."""
    # A file that may not be read is refused for that reason.
    path.open("rb").close()
    return pl.scan_parquet(path.absolute(), glob=False)


def collect_apart(query: pl.LazyFrame) -> pl.DataFrame:
    # -P keeps this folder's modules from hiding the standard library's.
    command = [sys.executable, "-P", __file__]
    child = subprocess.run(command, input=query.serialize(), capture_output=True)
    if child.returncode:
        raise UndecodedError
    return pl.read_ipc_stream(child.stdout)


if __name__ == "__main__":
    table = pl.LazyFrame.deserialize(BytesIO(sys.stdin.buffer.read())).collect(engine="streaming")
    table.write_ipc_stream(sys.stdout.buffer, compression="lz4")
