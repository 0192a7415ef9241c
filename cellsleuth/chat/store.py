"""The SQLite file in which chats are kept."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from platformdirs import user_data_path

from cellsleuth.errors import InputError

VERSION = 1


@contextmanager
def open_store(path: Path | None) -> Iterator[SqliteSaver]:
    path = path or user_data_path("cellsleuth") / "chats.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Replies hold site locations, so only their owner may read them.
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            if version != VERSION and (version or tables):
                raise InputError(f"{path} is not a version {VERSION} file of cellsleuth chats.")
            database.execute(f"PRAGMA user_version = {VERSION}")
            database.execute("PRAGMA secure_delete = ON")
            yield SqliteSaver(database)
    except (sqlite3.Error, PermissionError, NotADirectoryError) as error:
        raise InputError(
            f"Cannot keep chats in {path}: {error}. Name another file with --chats."
        ) from error
