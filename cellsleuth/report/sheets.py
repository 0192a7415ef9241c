"""One row for each drop, and the same as a workbook."""

import io
from collections.abc import Sequence
from dataclasses import astuple, fields
from itertools import chain
from zipfile import ZipFile

from cellsleuth.diagnosis.record import DROP_DETAILS, Record, drop_record, without
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.diagnosis.summary import Loss, ranked_losses
from cellsleuth.files import BLANK_CHECKSUM, as_excel_csv
from cellsleuth.report.drives import Drive, evidence

_WIDEST_PX = 500
# Any other key of a drop's record follows these.
_COLUMNS = (
    *("log", "drop", "start", "end", "seconds", "mean_mbps", "target_mbps"),
    *("cell", "pci", "site", "latitude", "longitude"),
    *("cause", "label", "confidence", "decided_by", "evidence", "contributing", "fix", "change"),
)


def drop_rows(drive: Drive) -> list[Record]:
    blank = dict.fromkeys(_COLUMNS)
    shared = {"log": drive.name, "target_mbps": drive.diagnosis.threshold_mbps}
    numbered = enumerate(drive.diagnosis.drops, start=1)
    return [blank | shared | {"drop": number} | _row(verdict) for number, verdict in numbered]


def _row(verdict: Verdict) -> Record:
    record, fix = drop_record(verdict), verdict.fix
    reworded = {
        "start": verdict.drop.start,
        "end": verdict.drop.end,
        "site": verdict.site,
        **(record["place"] or {}),
        "evidence": evidence(verdict),
        "fix": fix and fix.action,
        "change": fix and fix.change and str(fix.change),
    }
    return _flat(without(record, *DROP_DETAILS, "place") | reworded)


def _flat(record: Record, prefix: str = "") -> Record:
    """A list becomes one text, and a nested key a column of its own, as in loss_mcs."""
    row: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row |= _flat(value, f"{prefix}{key}_")
        elif isinstance(value, list | tuple):
            row[prefix + key] = ", ".join(map(str, value))
        else:
            row[prefix + key] = value
    return row


def drop_table(drives: Sequence[Drive]) -> list[Sequence[object]]:
    rows = [row for drive in drives for row in drop_rows(drive)]
    header = list(dict.fromkeys(chain(_COLUMNS, *rows)))
    return [header, *([row.get(column) for column in header] for row in rows)]


def as_drops_csv(drives: Sequence[Drive]) -> str:
    header, *rows = drop_table(drives)
    # Only the last row has it, so that two reports differ in no more rows than their drops do.
    marked = [[*row, BLANK_CHECKSUM if row is rows[-1] else None] for row in rows]
    return as_excel_csv([[*header, "checksum"], *marked])


def as_xlsx(drives: Sequence[Drive]) -> bytes:
    """The drops on the first sheet, then the seconds lost by cell, place and cause."""
    import xlsxwriter

    tables = {"Drops": drop_table(drives)}
    for by, losses in ranked_losses([drive.diagnosis for drive in drives]).items():
        header = [by, *(field.name for field in fields(Loss)[1:])]
        tables[f"By {by}"] = [header, *map(astuple, losses)]
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(output := io.BytesIO(), options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            sheet.set_row(0, None, bold)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
            for row, values in enumerate(table):
                for column, value in enumerate(values):
                    # `write` would make formulas and links of some texts.
                    write = sheet.write_string if value and isinstance(value, str) else sheet.write
                    write(row, column, value)
            sheet.autofit(_WIDEST_PX)
            if name == "Drops":
                # Autofit allows for a date, but not for its time.
                sheet.set_column("C:D", 19)
    with ZipFile(output, "a") as archive:
        archive.comment = BLANK_CHECKSUM.encode()
    return output.getvalue()
