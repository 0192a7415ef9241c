"""The command line. Results go to standard output, and progress to standard error."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from cellsleuth.cli.arguments import parser
from cellsleuth.errors import CellsleuthError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # Searching every library's objects for cycles on the way out takes a sixth of a short run.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        import_module(f"cellsleuth.cli.{arguments.command}").run(arguments)
        _flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        code = 1
    except (CellsleuthError, OSError, MemoryError) as error:
        print(f"cellsleuth: {printable(_reason(error))}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt as stop:
        print("cellsleuth: interrupted", *getattr(stop, "__notes__", ()), sep=". ", file=sys.stderr)
        code = 130
    else:
        return 0
    if getattr(arguments, "concurrency", 1) > 1:
        # Python's own shutdown aborts if a thread is still inside ONNX Runtime.
        atexit.register(os._exit, code)
    with suppress(OSError):
        _flush()
    return code


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or split the input."
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"Cannot finish: {error.strerror}{f' ({error.filename})' if error.filename else ''}."


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Otherwise Python tries again as it exits, and reports that in its own way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def printable(text: str) -> str:
    """Without control characters, by which a file or a model could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)
