"""What an audit finds, and its one record as JSON values. docs/audit.md describes each key."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from cellsleuth.diagnosis.record import Record, or_null
from cellsleuth.drive.network import Cell

SCHEMA = 1

type Kind = Literal[
    "crossed_feeders",
    "pci_collision",
    "pci_confusion",
    "wrong_position",
    "wrong_azimuth",
    "weak_sector",
    "missing_cell",
    "impossible_value",
    "missing_relation",
    "one_way_relation",
    "sector_overlap",
    "pci_mod30",
    "pci_mod3",
]

TITLES: dict[Kind, str] = {
    "crossed_feeders": "Crossed feeders",
    "pci_collision": "PCI collision",
    "pci_confusion": "PCI confusion",
    "wrong_position": "Wrong position",
    "wrong_azimuth": "Wrong azimuth",
    "weak_sector": "Weak sector",
    "missing_cell": "Cell missing from the table",
    "impossible_value": "Impossible value",
    "missing_relation": "Missing relation",
    "one_way_relation": "One-way relation",
    "sector_overlap": "Sectors overlap",
    "pci_mod30": "PCI mod 30",
    "pci_mod3": "PCI mod 3",
}
"""The gravest first."""


@dataclass(frozen=True)
class Proposal:
    """A value for one cell. `setting` is a field of the cell or its settings, or a list edit."""

    cell: Cell
    setting: str
    value: float


@dataclass(frozen=True)
class Finding:
    kind: Kind
    cells: tuple[Cell, ...]
    """Empty for a row whose PCI cannot be read."""
    evidence: str
    action: str
    changes: tuple[Proposal, ...] = ()

    @property
    def pcis(self) -> list[int]:
        return list(dict.fromkeys(cell.pci for cell in self.cells))


@dataclass(frozen=True)
class Audit:
    findings: tuple[Finding, ...]
    """The gravest kind first."""
    cells: int
    logs: int
    cells_heard: int
    """The table's cells that a log measured at a known place."""
    notes: tuple[str, ...]
    """What could not be checked, and why."""

    @property
    def counts(self) -> dict[Kind, int]:
        return dict(Counter(finding.kind for finding in self.findings))

    @property
    def headline(self) -> str:
        heard = f", {self.cells_heard:,} of them heard in {counted(self.logs, 'log')}"
        found = counted(len(self.findings), "finding") if self.findings else "no finding"
        return f"Audited {counted(self.cells, 'cell')}{heard if self.logs else ''}: {found}."


def audit_record(audit: Audit) -> Record:
    return {
        "schema": SCHEMA,
        "cells": audit.cells,
        "cells_heard": audit.cells_heard,
        "counts": audit.counts,
        "findings": [finding_record(finding) for finding in audit.findings],
        "notes": list(audit.notes),
    }


def finding_record(finding: Finding) -> Record:
    return {
        "kind": finding.kind,
        "pcis": finding.pcis,
        "cells": [
            _identity(cell)
            | {"latitude": or_null(cell.latitude), "longitude": or_null(cell.longitude)}
            for cell in finding.cells
        ],
        "evidence": finding.evidence,
        "action": finding.action,
        "changes": [
            _identity(change.cell) | {"setting": change.setting, "value": _plain(change.value)}
            for change in finding.changes
        ],
    }


def named(cell: Cell) -> str:
    """As in "PCI 10 (site a)"."""
    known = [f"site {cell.site[:60]}"] * bool(cell.site) + [f"cell {cell.name[:60]}"] * bool(
        cell.name
    )
    return f"PCI {cell.pci} ({', '.join(known)})" if known else f"PCI {cell.pci}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def length(metres: float) -> str:
    return f"{round(metres, -1):.0f} m" if metres < 995 else f"{metres / 1000:,.1f} km"


def _identity(cell: Cell) -> Record:
    site, name = cell.site or None, cell.name or None
    return {"pci": cell.pci, "site": site, "name": name, "arfcn": _plain(cell.arfcn)}


def _plain(value: float) -> Any:
    return int(value) if value % 1 == 0 else or_null(value)
