"""The command line. Results go to standard output, and progress to standard error.

A command is the module of its name, with `add_arguments` and `run`. All of them are imported for
`--help`, so they import libraries and the rest of the package inside the functions that use them.
"""

import atexit
import gc
import io
import os
import re
import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from glob import glob
from importlib import import_module
from importlib.metadata import version

from cellsleuth.errors import Argument, CellsleuthError, InputError

COMMANDS = {
    "diagnose": "find the root cause of each drop in a log or a question",
    "audit": "check a cell table and its configuration, alone or against logs",
    "compare": "set drives before and after a change side by side",
    "chat": "ask questions about a log or a question",
    "serve": "serve the web page, HTTP, MCP and the OpenAI API",
    "mcp": "serve MCP on standard input and output",
    "eval": "answer a dataset of questions, and score the answers",
    "learn": "learn the chain's limits and order from labelled drops",
    "simulate": "write drives with known faults",
    "traces": "write training conversations",
    "train": "train a LoRA adapter on traces",
    "export": "write an adapter for peft, vLLM and llama.cpp",
}
_OPTIONS = {
    "columns": "--column",
    "threshold_mbps": "--threshold",
    "date_order": "--date-order",
    "direction": "--direction",
}


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="cellsleuth", description="Finds the root cause of throughput drops in 5G drive tests."
    )
    root.add_argument("--version", action="version", version=version("cellsleuth"))
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        import_module(f"cellsleuth.cli.{name}").add_arguments(command)
    return root


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    # Windows' shells leave wildcards to the program.
    arguments = parser().parse_args(with_wildcards_expanded(words) if os.name == "nt" else words)
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        import_module(f"cellsleuth.cli.{arguments.command}").run(arguments)
        _flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        code = 1
    except (CellsleuthError, OSError, MemoryError) as error:
        print(f"cellsleuth: {printable(worded(error))}", file=sys.stderr)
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


def with_wildcards_expanded(words: Sequence[str]) -> list[str]:
    """A word that matches no file stays. On Windows a bracket is part of a name."""
    expanded = []
    for word in words:
        pattern = word.replace("[", "[[]")
        matches = glob(pattern) if "*" in word or "?" in word else []  # noqa: PTH207
        expanded += sorted(matches) or [word]
    return expanded


def _skip_last_collection() -> None:
    """Searching every library's objects for cycles on the way out takes a sixth of a short run."""
    # torch may load triton, which would list what was not collected, under our last line.
    if "triton" not in sys.modules:
        gc.freeze()


def worded(error: Exception) -> str:
    """The reason for a failure, with any hint in it as an option."""
    if isinstance(error, InputError):
        return error.worded(_as_option)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or split the input."
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    return f"Cannot finish: {error.strerror}{f' ({error.filename})' if error.filename else ''}."


def _as_option(argument: Argument) -> str:
    option, value = _OPTIONS[argument.name], argument.value
    if isinstance(value, dict):
        return " ".join(f"{option} {field}={_quoted(header)}" for field, header in value.items())
    return f"{option} {value}".rstrip()


def _quoted(header: str) -> str:
    """Windows takes only double quotes, within which other shells still expand some signs."""
    return shlex.quote(header) if re.search(r'["$`!\\]', header) else f'"{header}"'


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
