"""The one folder whose files a client may name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cellsleuth.errors import InputError
from cellsleuth.server.capacity import MB, TooLargeError
from cellsleuth.server.inputs.loading import SentFile

_LISTED = 20


class Root:
    def __init__(self, folder: Path | None, limit_mb: int) -> None:
        if folder is not None and not folder.is_dir():
            raise InputError(f"--root {folder} is not a folder.")
        self._folder, self._limit_mb = folder and folder.resolve(), limit_mb

    @contextmanager
    def open(self, name: str) -> Iterator[SentFile]:
        if self._folder is None:
            raise InputError(
                "This server reads no files. Give the content as text, "
                "or ask the user to start the server with --root FOLDER."
            )
        path = _inside(self._folder, name)
        if path is None:
            # One reply for all, so that it does not tell what exists elsewhere.
            raise InputError(
                f"{name[:200]} is not a file under the server's --root. "
                f"Give a path relative to it. It holds: {_listing(self._folder)}."
            )
        try:
            content = path.open("rb")
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        with content:
            if os.fstat(content.fileno()).st_size > self._limit_mb * MB:
                raise TooLargeError(
                    f"{name} is larger than the limit of {self._limit_mb} MB. "
                    "Ask the user to start the server with a higher --max-upload-mb."
                )
            yield SentFile(name, content)


def _inside(folder: Path, name: str) -> Path | None:
    """The plain file that a name leads to, through any links, if it lies in the folder."""
    named = folder / name
    # On Windows, merely resolving a name on another drive can contact another machine.
    if named.drive != folder.drive:
        return None
    try:
        path = named.resolve(strict=True)
        return path if path.is_relative_to(folder) and path.is_file() else None
    except OSError, ValueError, RuntimeError:
        return None


def _listing(folder: Path) -> str:
    shown = sorted(folder.glob("[!.]*"))
    names = [
        path.name + "/" * (path.is_dir() and not path.is_symlink()) for path in shown[:_LISTED]
    ]
    return ", ".join([*names, *["..."] * (len(shown) > _LISTED)]) or "nothing"
