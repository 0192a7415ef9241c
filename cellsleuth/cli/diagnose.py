"""cellsleuth diagnose"""

import sys
from argparse import Namespace

import cellsleuth
from cellsleuth.cli import printable
from cellsleuth.report.document import as_json
from cellsleuth.report.terminal import as_text, check_line


def run(arguments: Namespace) -> None:
    diagnosis = cellsleuth.diagnose(
        cellsleuth.load(arguments.input, threshold_mbps=arguments.threshold),
        mode=arguments.mode,
        model=arguments.model,
        base_url=arguments.base_url,
        profile=arguments.profile,
        on_check=lambda check: print(check_line(check), file=sys.stderr),
    )
    print(as_json(diagnosis) if arguments.json else printable(as_text(diagnosis)))
