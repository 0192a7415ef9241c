"""The tool that gives a log's KPIs."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cellsleuth.errors import InputError
from cellsleuth.kpis.summary import kpis_of
from cellsleuth.kpis.targets import EXAMPLES, MAX_BIN_M, MIN_BIN_M, read_target
from cellsleuth.kpis.wording import as_lines
from cellsleuth.tools.analysis import Analysis, Answer

BinLength = Annotated[
    float | None,
    Field(gt=MIN_BIN_M, le=MAX_BIN_M, description="Weigh by distance, in bins of so many metres."),
]
TargetClause = Annotated[
    str | None, Field(max_length=200, description=f"One more to pass or fail, such as {EXAMPLES}.")
]


def kpis(analysis: Analysis, bin_m: BinLength = None, target: TargetClause = None) -> Answer:
    """The whole log's KPIs, and whether they meet their targets. They are the mean and percentiles
    of throughput, RSRP and SINR, the time on each technology and band, handovers and distance."""
    findings = analysis.findings
    settings = findings.kpi_settings
    if bin_m:
        settings = replace(settings, bin_m=bin_m)
    if target:
        if (understood := read_target(target)) is None:
            raise InputError(f'The target "{target}" was not understood. Try {EXAMPLES}.')
        settings = replace(settings, targets=(*settings.targets, understood))
    if settings.bin_m and "longitude" not in findings.track.log.recorded:
        raise InputError("The log has no GPS, so it has no KPIs by distance.")
    found = kpis_of([findings.track], settings)
    return Answer(text="\n".join(as_lines(found)), data=found.as_record())
