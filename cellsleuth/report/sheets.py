"""One row for each drop, and the same as a workbook."""

import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime

from cellsleuth.diagnosis.summary import Loss, ranked_losses
from cellsleuth.report.drives import Drive, evidence

_WIDEST_PX = 500


@dataclass(frozen=True)
class Row:
    log: str
    drop: int
    start: datetime
    end: datetime
    seconds: float
    mean_mbps: float
    target_mbps: float
    cell: str | None
    pci: int | None
    site: str
    latitude: float | None
    longitude: float | None
    cause: str
    label: str | None
    confidence: float | None
    decided_by: str
    evidence: str
    contributing: str
    fix: str | None
    change: str | None


def drop_rows(drive: Drive) -> list[Row]:
    rows = []
    for number, verdict in enumerate(drive.diagnosis.drops, start=1):
        drop, fix, place = verdict.drop, verdict.fix, verdict.place
        row = Row(
            log=drive.name,
            drop=number,
            start=drop.start,
            end=drop.end,
            seconds=drop.seconds,
            mean_mbps=round(drop.mean_mbps, 2),
            target_mbps=drive.diagnosis.threshold_mbps,
            cell=drop.cell,
            pci=drop.pci,
            site=verdict.site,
            latitude=place[0] if place else None,
            longitude=place[1] if place else None,
            cause=verdict.cause,
            label=verdict.label,
            confidence=round(verdict.belief.confidence, 4) if verdict.belief else None,
            decided_by=verdict.decided_by,
            evidence=evidence(verdict),
            contributing=", ".join(verdict.contributing),
            fix=fix.action if fix else None,
            change=str(fix.change) if fix and fix.change else None,
        )
        rows.append(row)
    return rows


def drop_table(drives: Sequence[Drive]) -> list[Sequence[object]]:
    rows = (tuple(vars(row).values()) for drive in drives for row in drop_rows(drive))
    return [[field.name for field in fields(Row)], *rows]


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
    return output.getvalue()
