"""An audit as text, for a terminal or a chat."""

from itertools import groupby, islice

from cellsleuth.audit.findings import TITLES, Audit

_SHOWN_OF_A_KIND = 20


def as_text(audit: Audit, shown: int = _SHOWN_OF_A_KIND) -> str:
    """At most `shown` findings of each kind."""
    lines, counts = [audit.headline], audit.counts
    for kind, findings in groupby(audit.findings, key=lambda finding: finding.kind):
        lines += ["", f"{TITLES[kind]} ({counts[kind]:,})"]
        for finding in islice(findings, shown):
            lines += [f"  {finding.evidence}", f"    Fix: {finding.action}"]
        if counts[kind] > shown:
            lines.append(f"  {counts[kind] - shown:,} more are in `cellsleuth audit --report F`.")
    notes = [f"Note: {note}" for note in audit.notes]
    return "\n".join([*lines, *([""] if notes else []), *notes])
