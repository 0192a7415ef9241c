"""The command line. Results go to standard output, and progress to standard error."""

import io
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from cellsleuth.cli.arguments import parser
from cellsleuth.errors import CellsleuthError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        import_module(f"cellsleuth.cli.{arguments.command}").run(arguments)
    except (CellsleuthError, OSError) as error:
        print(f"cellsleuth: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cellsleuth: interrupted", file=sys.stderr)
        return 130
    return 0


def printable(text: str) -> str:
    """Without control characters, by which a file or a model could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)
