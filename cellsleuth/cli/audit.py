"""cellsleuth audit"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import cellsleuth
from cellsleuth.cli import printable
from cellsleuth.cli.loading import add_headers, named_columns
from cellsleuth.cli.options import add_overwrite


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("logs", type=Path, nargs="*", metavar="LOG", help="drives to hold the tables against")
    add("--cells", type=Path, metavar="F", required=True, help="the cell table")
    add("--config", type=Path, metavar="F", help="the cells' handover settings and neighbours")
    add_headers(command)
    report: dict[str, Any] = {"type": Path, "action": "append", "default": [], "metavar": "F"}
    add("--report", **report, help="also write a .html, .csv or .xlsx; repeatable")
    add_overwrite(command)
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace) -> None:
    from cellsleuth.audit.findings import audit_record
    from cellsleuth.audit.wording import as_text

    if arguments.report:
        from cellsleuth.report.audit import check_audit_destination, write_audit

        tables = filter(None, (arguments.cells, arguments.config, arguments.columns))
        inputs = [*arguments.logs, *tables]
        for path in arguments.report:
            check_audit_destination(path, inputs, arguments.overwrite)
    audit = cellsleuth.audit_network(
        *arguments.logs,
        cells=arguments.cells,
        config=arguments.config,
        columns=named_columns(arguments),
        date_order=arguments.date_order,
    )
    for path in arguments.report:
        write_audit(path, audit, arguments.overwrite)
        print(printable(f"Wrote {path}"), file=sys.stderr)
    if arguments.json:
        indent = 2 if sys.stdout.isatty() else None
        print(json.dumps(audit_record(audit), indent=indent, allow_nan=False))
    else:
        print(printable(as_text(audit)))
