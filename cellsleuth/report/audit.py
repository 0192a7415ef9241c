"""An audit as a page, a table of findings, or a workbook that also lists the changes."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from jinja2 import Environment

from cellsleuth.audit.findings import TITLES, Audit, Finding, finding_record
from cellsleuth.diagnosis.record import Record
from cellsleuth.errors import InputError
from cellsleuth.files import BLANK_CHECKSUM, as_excel_csv
from cellsleuth.report.output import check_destination, write_rendered
from cellsleuth.report.sheets import as_table, workbook_of
from cellsleuth.report.webpage import ASSETS, asset

_COLUMNS = (
    "finding",
    "kind",
    "pcis",
    "sites",
    "arfcn",
    "latitude",
    "longitude",
    "evidence",
    "action",
)
_CHANGE_COLUMNS = "finding", "kind", "site", "name", "arfcn", "pci", "setting", "value"
_SHOWN_OF_A_KIND = 500


def check_audit_destination(path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    if path.suffix.lower() not in _FORMATS:
        ends = ", ".join(_FORMATS)
        raise InputError(f"--report {path} names no format of an audit. End it in one of {ends}.")
    check_destination(path, inputs, overwrite)


def write_audit(path: Path, audit: Audit, overwrite: bool) -> None:
    write_rendered(path, _FORMATS[path.suffix.lower()](audit), overwrite)


def finding_rows(audit: Audit) -> list[Record]:
    return [{"finding": number} | _row(finding) for number, finding in enumerate(audit.findings, 1)]


def _row(finding: Finding) -> Record:
    record = finding_record(finding)
    first: Record = next(iter(record["cells"]), {})
    return {
        "kind": finding.kind,
        "pcis": " ".join(map(str, finding.pcis)),
        "sites": ", ".join(dict.fromkeys(cell.site for cell in finding.cells if cell.site)),
        **{key: first.get(key) for key in ("arfcn", "latitude", "longitude")},
        "evidence": finding.evidence,
        "action": finding.action,
        "changes": " ".join(f"{c['pci']}:{c['setting']}={c['value']}" for c in record["changes"]),
    }


def _as_csv(audit: Audit) -> str:
    rows = finding_rows(audit) or [{"evidence": audit.headline}]
    rows[-1]["checksum"] = BLANK_CHECKSUM
    return as_excel_csv(as_table(_COLUMNS, rows))


def _as_xlsx(audit: Audit) -> bytes:
    changes = [
        {"finding": number, "kind": finding.kind} | change
        for number, finding in enumerate(audit.findings, 1)
        for change in finding_record(finding)["changes"]
    ]
    sheets = {
        "Findings": as_table(_COLUMNS, finding_rows(audit)),
        "Changes": as_table(_CHANGE_COLUMNS, changes),
        "Notes": as_table(("note",), [{"note": note} for note in (audit.headline, *audit.notes)]),
    }
    return workbook_of(sheets)


def _as_html(audit: Audit) -> str:
    style = asset(ASSETS / "report.css")
    kinds = [(kind, list(rows)) for kind, rows in groupby(finding_rows(audit), lambda r: r["kind"])]
    page = Environment(autoescape=True).from_string(asset(ASSETS / "audit.html.jinja"))
    return page.render(
        audit=audit,
        kinds=kinds,
        titles=TITLES,
        shown=_SHOWN_OF_A_KIND,
        style=style,
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        checksum=BLANK_CHECKSUM,
    )


_FORMATS: dict[str, Callable[[Audit], str | bytes]] = {
    ".html": _as_html,
    ".csv": _as_csv,
    ".xlsx": _as_xlsx,
}
