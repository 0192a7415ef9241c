"""The tool that audits a scenario's cell table."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cellsleuth.audit.findings import Audit, audit_record
from cellsleuth.audit.wording import as_text
from cellsleuth.drive.network import Tables
from cellsleuth.drive.scenario import Scenario, remembered
from cellsleuth.tools.analysis import Analysis, Answer

_WORDED_OF_A_KIND, _MOST_FINDINGS = 3, 200

About = Annotated[int | None, Field(ge=0, description="Only this cell's findings. Default: all.")]


def audit(analysis: Analysis, pci: About = None) -> Answer:
    """Checks the cell table and configuration for PCI conflicts, missing relations, crossed
    feeders, and wrong azimuths, positions and values. Each finding has a proposed value."""
    if not analysis.scenario.cells:
        return Answer(text="There is no cell table to audit.", data={"findings": []})
    found = _audited(analysis.scenario)
    if pci is not None:
        found = replace(found, findings=tuple(f for f in found.findings if pci in f.pcis))
    record = audit_record(replace(found, findings=found.findings[:_MOST_FINDINGS]))
    text = ("" if pci is None else f"For PCI {pci} only. ") + as_text(found, _WORDED_OF_A_KIND)
    return Answer(text=text, data=record | {"counts": found.counts}, pci=pci)


@remembered
def _audited(scenario: Scenario) -> Audit:
    # Importing scipy takes longer than a whole diagnosis by the rules.
    from cellsleuth.audit.checks import audit_tables

    tables = Tables(scenario.cells, scenario.settings, scenario.source.unreadable)
    return audit_tables(tables, [scenario.log])
