"""One row for each drop, and the same as a workbook."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from datetime import time
from itertools import chain
from zipfile import ZipFile

from cellsleuth.campaign.ranking import Loss
from cellsleuth.diagnosis.record import (
    DROP_DETAILS,
    Record,
    drop_record,
    effect_record,
    or_null,
    without,
)
from cellsleuth.diagnosis.result import Diagnosis, Verdict
from cellsleuth.drive.log import as_logged
from cellsleuth.files import BLANK_CHECKSUM, as_excel_csv
from cellsleuth.report.drives import Report, about_log, evidence
from cellsleuth.report.kpi_tables import kpi_rows
from cellsleuth.report.names import flat, log_name

_WIDEST_PX = 500
# Any other key of a drop's record follows these.
_COLUMNS = (
    *("log", "drop", "start", "end", "seconds", "mean_mbps", "target_mbps"),
    *("cell", "pci", "site", "latitude", "longitude"),
    *("cause", "label", "confidence", "decided_by", "evidence", "contributing", "fix", "change"),
)


def drop_rows(diagnosis: Diagnosis) -> list[Record]:
    blank = dict.fromkeys(_COLUMNS)
    shared = about_log(diagnosis) | {"target_mbps": diagnosis.threshold_mbps}
    numbered = enumerate(diagnosis.drops, start=1)
    return [blank | shared | {"drop": number} | _row(verdict) for number, verdict in numbered]


def _row(verdict: Verdict) -> Record:
    record, fix = drop_record(verdict), verdict.fix
    reworded = {
        "start": as_logged(verdict.drop.start),
        "end": as_logged(verdict.drop.end),
        "site": verdict.site,
        **(record["place"] or {}),
        "evidence": evidence(verdict),
        "fix": fix and fix.action,
        "change": fix and fix.change and str(fix.change),
    }
    return flat(without(record, *DROP_DETAILS, "place") | reworded)


def as_drops_csv(report: Report) -> str:
    """An input that was skipped has a row too, with only `log` and `skipped`."""
    rows = [row for diagnosis in report.campaign for row in drop_rows(diagnosis)]
    rows += _skipped_rows(report)
    if rows:
        # Only one row has it, so that two reports differ in no more rows than their drops do.
        rows[-1]["checksum"] = BLANK_CHECKSUM
    return as_excel_csv(as_table(_COLUMNS, rows))


def _skipped_rows(report: Report) -> list[Record]:
    return [{"log": entry.name, "skipped": entry.message} for entry in report.skipped]


def _plan_rows(report: Report) -> list[Record]:
    """A row for each setting. Those with one `action` number are changed together."""
    return [
        {
            "action": number,
            "site": step.cell.site,
            "pci": step.cell.pci,
            "arfcn": or_null(step.cell.arfcn),
            "latitude": or_null(step.cell.latitude),
            "longitude": or_null(step.cell.longitude),
            "setting": step.setting,
            "old_value": step.old,
            "new_value": step.new,
            # On the first row only, so that the column adds up.
            "seconds_won": action.seconds_won if step is action.steps[0] else None,
            "cause": action.cause,
            "instruction": action.text,
        }
        for number, action in enumerate(report.campaign[0].plan.actions, start=1)
        for step in action.steps
    ]


def _what_if_rows(report: Report) -> list[Record]:
    return [
        {"log": log_name(diagnosis), "drop": number or "whole drive"} | flat(effect_record(effect))
        for diagnosis in report.campaign
        if diagnosis.what_if and diagnosis.what_if.drive
        for number, effect in enumerate((diagnosis.what_if.drive, *diagnosis.what_if.drops))
    ]


def as_table(columns: Sequence[str], rows: Sequence[Record]) -> list[Sequence[object]]:
    header = list(dict.fromkeys(chain(columns, *rows)))
    return [header, *([row.get(column) for column in header] for row in rows)]


def _sheets(report: Report) -> dict[str, list[Sequence[object]]]:
    drops = [row for diagnosis in report.campaign for row in drop_rows(diagnosis)]
    sheets = {"Drops": as_table(_COLUMNS, drops)}
    mark = {"hypothetical": report.changes} if report.changes else {}
    for by, losses in report.campaign.losses.items():
        header = [by, *(field.name for field in fields(Loss)[1:])]
        rows = [dict(zip(header, astuple(loss), strict=True)) | mark for loss in losses]
        sheets[f"By {by}"] = as_table(header, rows)
    for name, rows in zip(("KPIs", "KPI targets"), kpi_rows(report.campaign), strict=True):
        sheets |= {name: as_table((), [row | mark for row in rows])} if rows else {}
    for name, rows in ("Plan", _plan_rows(report)), ("What if", _what_if_rows(report)):
        sheets |= {name: as_table((), [row | mark for row in rows])} if rows else {}
    return sheets | ({"Skipped": as_table((), _skipped_rows(report))} if report.skipped else {})


def as_xlsx(report: Report) -> bytes:
    """The drops first, then the seconds lost by cell, place and cause, KPIs and the plan."""
    return workbook_of(_sheets(report))


def workbook_of(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    import xlsxwriter

    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(output := io.BytesIO(), options) as workbook:
        bold = workbook.add_format({"bold": True})
        time_of_day = workbook.add_format({"num_format": "hh:mm:ss"})
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.set_row(0, None, bold)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
            for row, values in enumerate(table):
                for column, value in enumerate(values):
                    # `write` would make formulas and links of some texts.
                    write = sheet.write_string if value and isinstance(value, str) else sheet.write
                    write(row, column, value, time_of_day if isinstance(value, time) else None)
            sheet.autofit(_WIDEST_PX)
            if name == "Drops":
                # Autofit allows for a date, but not for its time.
                sheet.set_column("C:D", 19)
    with ZipFile(output, "a") as archive:
        archive.comment = BLANK_CHECKSUM.encode()
    return output.getvalue()
