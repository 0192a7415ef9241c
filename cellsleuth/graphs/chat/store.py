"""The SQLite file in which chats are kept."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from platformdirs import user_data_path

from cellsleuth.errors import InputError
from cellsleuth.files import check_writable, writing

VERSION = 1
_TABLES = {"checkpoints", "writes"}


class _Saver(SqliteSaver):
    def delete_thread(self, thread_id: str) -> None:
        super().delete_thread(thread_id)
        # The write-ahead log would keep the deleted text until a clean exit.
        self.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def open_store(path: Path | None) -> Iterator[SqliteSaver]:
    path = path or user_data_path("cellsleuth") / "chats.sqlite"
    _create(path)
    try:
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            listed = database.execute("SELECT DISTINCT tbl_name FROM sqlite_master")
            tables = {name for (name,) in listed}
            # Other programs number their databases from 1 too.
            if tables - _TABLES or (version != VERSION and (version or tables)):
                raise InputError(f"{path} is not a version {VERSION} file of cellsleuth chats.")
            database.execute(f"PRAGMA user_version = {VERSION}")
            database.execute("PRAGMA secure_delete = ON")
            # A turn does not wait for the disk. It survives a crash, though not a power cut.
            database.execute("PRAGMA synchronous = NORMAL")
            yield _Saver(database)
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot keep chats in {path}: {error}. Name another file with --chats."
        ) from error


def _create(path: Path) -> None:
    try:
        check_writable(path)
        # SQLite refuses any other file that is no database, but takes one of a byte for empty.
        if path.exists() and path.stat().st_size == 1:
            raise InputError(f"{path} is not a file of cellsleuth chats.")
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Replies hold site locations, so only their owner may read them.
            path.touch(mode=0o600)
    except InputError as error:
        raise InputError(f"{error} --chats names the file for chats.") from error
