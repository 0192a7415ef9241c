"""Diagnosed drives as the data that the scripts in `assets/` draw, in a file or on the page."""

import json
from collections import defaultdict
from collections.abc import Sequence

from cellsleuth.campaign.ranking import loss_of, ranked, ranked_by
from cellsleuth.campaign.spots import Hit
from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.diagnosis.explain import confidence, lost_mbps, sentence
from cellsleuth.diagnosis.graph import causal_path
from cellsleuth.diagnosis.outlook import (
    action_in_words,
    plan_headline,
    twin_in_words,
    what_if_in_words,
)
from cellsleuth.diagnosis.record import Record, drop_record, log_record, or_null
from cellsleuth.diagnosis.result import Verdict
from cellsleuth.diagnosis.wording import ASSESSED
from cellsleuth.report.drives import Drive, Report, evidence, span_s
from cellsleuth.report.kpi_tables import kpi_views
from cellsleuth.report.names import title
from cellsleuth.report.pictures import picture
from cellsleuth.report.series import packed_series
from cellsleuth.report.terminal import DECIDED

SAMPLES = 40_000
"""For all the drives of a report. A longer log is thinned."""
_LEAST_SAMPLES = 2_000
_NO_CELL = "not known"


def view_json(report: Report) -> str:
    drives = report.drives
    budget = max(SAMPLES // len(drives), _LEAST_SAMPLES)
    campaign = report.campaign
    cell_of = {
        (hit.log, hit.verdict.drop): cell.name for cell in campaign.cells for hit in cell.hits
    }
    by_cell: dict[str, list[Hit]] = defaultdict(list)
    for hit in campaign.hits:
        by_cell[cell_of.setdefault((hit.log, hit.verdict.drop), _NO_CELL)].append(hit)
    passes = {loss.name: vars(loss) for loss in campaign.losses["cell"]}
    view = {
        "warnings": report.warnings,
        "plan": {
            "headline": plan_headline(campaign),
            "actions": [action_in_words(action) for action in campaign[0].plan.actions],
        },
        "unexplained": [each.as_record() for each in campaign.unexplained],
        "by_cause": _by_cause(campaign.hits),
        "by_cell": [
            passes.get(loss.name, vars(loss)) | {"causes": _by_cause(by_cell[loss.name])}
            for loss in ranked(loss_of(name, hits) for name, hits in by_cell.items())
        ],
        "by_place": [
            vars(loss) | {"cause": title(loss.cause)} for loss in campaign.losses["place"]
        ],
        "kpis": kpi_views(campaign),
        "drives": [
            _drive(drive, budget, [cell_of[log, verdict.drop] for verdict in drive.diagnosis.drops])
            for log, drive in enumerate(drives)
        ],
    }
    return json.dumps(view, separators=(",", ":"), allow_nan=False)


def _by_cause(hits: Sequence[Hit]) -> list[Record]:
    return [vars(loss) for loss in ranked_by(lambda verdict: title(verdict.cause), hits)]


def _drive(drive: Drive, budget: int, cells: Sequence[str]) -> Record:
    """`cells` names the cell of each drop."""
    scenario, diagnosis = drive.scenario, drive.diagnosis
    log = scenario.log
    return log_record(diagnosis) | {
        "name": drive.name,
        "assessed": ASSESSED[diagnosis.assessment],
        "is_question": diagnosis.is_question,
        "options": [vars(option) for option in scenario.options],
        "seconds": float(log.duration_s.sum()),
        "samples": log.time_s.size,
        "thinned": log.time_s.size > budget,
        "step_s": log.step_s,
        "bands": [vars(band) for band in drive.bands],
        "notes": (*diagnosis.notes, twin_in_words(diagnosis)),
        "what_if": what_if_in_words(diagnosis),
        "pauses": [
            (pause.kind.replace("_", " "), *span_s(pause), pause.seconds)
            for pause in diagnosis.pauses
        ],
        "events": [
            vars(event)
            for event in scenario.events or ()
            if event.kind not in ("handover", "release")
        ],
        "cells": [
            (
                c.pci,
                c.site,
                c.latitude,
                c.longitude,
                or_null(c.azimuth_deg),
                or_null(c.downtilt_deg),
            )
            for c in drive.cells
        ],
        "series": packed_series(drive, budget),
        "drops": [_drop(drive, *each) for each in zip(diagnosis.drops, cells, strict=True)],
    }


def _drop(drive: Drive, verdict: Verdict, cell: str) -> Record:
    """The record, with names in words and with what the charts need."""
    drop = verdict.drop
    cause = (BY_NAME | {c.cause.name: c.cause for c in verdict.checks}).get(verdict.cause)
    start_s, end_s = drive.scenario.log.time_s[drop.rows[[0, -1]]].tolist()
    return drop_record(verdict) | {
        "start_s": start_s,
        "end_s": end_s,
        "mean_mbps": drop.mean_mbps,
        "cell": cell,
        "place": verdict.place,
        "title": title(verdict.cause),
        "determined": bool(cause),
        "decided_by": DECIDED[verdict.decided_by],
        "confidence": confidence(verdict.belief, verdict.checks)
        if verdict.belief and cause
        else "",
        "evidence": evidence(verdict) if cause or not verdict.checks else "No check holds.",
        "account": lost_mbps(verdict.loss) if verdict.loss else "",
        "path": causal_path(cause) if cause else (),
        "contributing": [title(name) for name in verdict.contributing],
        "factors": [
            (f.title, or_null(f.good), or_null(f.during), f.worse) for f in verdict.factors
        ],
        "checks": [(title(c.cause.name), c.status, sentence(c.finding)) for c in verdict.checks],
        "transcript": _transcript(verdict),
        "picture": picture(drive.scenario, verdict),
    }


def _transcript(verdict: Verdict) -> list[tuple[str, str]]:
    """Who said what, from the model's first reply on. A tool's result follows its call."""
    messages = verdict.messages
    results = {getattr(message, "tool_call_id", ""): str(message.text) for message in messages}
    first = next((i for i, message in enumerate(messages) if message.type == "ai"), len(messages))
    lines: list[tuple[str, str]] = []
    for message in messages[first:]:
        if message.type != "tool" and message.text.strip():
            lines.append(("The model" if message.type == "ai" else "The verifier", message.text))
        for call in getattr(message, "tool_calls", ()):
            arguments = ", ".join(f"{name}={value}" for name, value in call["args"].items())
            lines.append((f"{call['name']}({arguments})", results.get(call["id"], "not run")))
    return lines
