"""Finds the claims of a reply that the tools' results do not bear out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cellsleuth.causes.catalogue import BY_NAME, UNDETERMINED
from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.graphs.chat.claims.clauses import EVERY_DROP, causes_named
from cellsleuth.graphs.chat.claims.cues import own_words
from cellsleuth.graphs.chat.claims.reading import Claim, read_claims

type CallRecord = Mapping[str, Any]


@dataclass(frozen=True)
class Evidence:
    """What the tools have told the model of one cause in one drop."""

    drop: int
    cause: str
    status: str
    is_root: bool
    finding: str = ""


def unsupported_claims(
    reply: str, findings: Diagnosis, earlier: Sequence[CallRecord], now: Sequence[CallRecord]
) -> list[Claim]:
    """A claim that names no drop is about those of this turn's calls, or else of earlier ones."""
    records = [*earlier, *now]
    evidence = [known for record in records for known in _shown(record, findings)]
    evidence += [known for record in now if record["name"] == "what_if" for known in _tried(record)]
    discussed = {record["drop"] for record in now or earlier}
    is_healthy = bool(records) and not findings.drops

    def is_supported(claim: Claim) -> bool:
        if claim.stance == "healthy":
            return is_healthy
        drops = {known.drop for known in evidence if _bears_out(known, claim)}
        if EVERY_DROP in claim.clause.drops:
            return len(drops) == len(findings.drops)
        if claim.clause.drops:
            return drops.issuperset(claim.clause.drops)
        return bool(drops if None in discussed else drops & discussed)

    # A check's finding may name another cause as its reason. Quoting it claims nothing more.
    for known in evidence:
        if reason := known.finding.partition(", but ")[2]:
            reply = reply.replace(f", but {reason}", "")
    return [claim for claim in read_claims(reply) if not is_supported(claim)]


def _shown(record: CallRecord, findings: Diagnosis) -> list[Evidence]:
    """The chain's result for each cause that a tool's text names, in the drops that it is about."""
    named, evidence = set(causes_named(record["text"])), []
    # Such a result gives the verdict, which says that no other cause is the root cause.
    has_verdict = record["name"] in ("diagnose", "show_drop", "suggest_fix")
    for number, verdict in enumerate(findings.drops, start=1):
        if record["drop"] not in (None, number):
            continue
        if verdict.cause == UNDETERMINED and has_verdict:
            evidence.append(Evidence(number, UNDETERMINED, "holds", is_root=True))
        for check in verdict.checks:
            name = check.cause.name
            if has_verdict or name in named or record["name"] == check.cause.tool:
                evidence.append(
                    Evidence(number, name, check.status, name == verdict.cause, check.finding)
                )
    return evidence


def _tried(what_if: CallRecord) -> list[Evidence]:
    """The results under a changed setting."""
    drop, data = what_if["drop"], what_if["data"]
    statuses = {check["cause"]: check["status"] for check in data["changed_checks"]}
    statuses[data["cause"]] = "holds"
    return [
        Evidence(drop, name, status, name == data["cause"]) for name, status in statuses.items()
    ]


def _bears_out(known: Evidence, claim: Claim) -> bool:
    text = claim.clause.text
    is_meant = known.cause in claim.causes if claim.causes else _describes(text, known)
    if not (is_meant or _names_own_cause(claim.clause.unmarked, known.cause)):
        return False
    match claim.stance:
        case "root":
            return known.is_root
        case "not_root":
            return not known.is_root and known.status != "unknown"
        case "open":
            return known.status != "ruled_out"
        case status:
            return known.status == status


def _names_own_cause(clause: str, name: str) -> bool:
    """A profile's own cause has no mark in a clause, and is known by the words of its name."""
    said, named = (" ".join(re.findall(r"[^\W_]+", text)) for text in (clause, name))
    return name not in (*BY_NAME, UNDETERMINED) and f" {named} " in f" {said} "


def _describes(clause: str, known: Evidence) -> bool:
    """Whether at least half of a clause's own words are those of this cause."""
    cause = BY_NAME.get(known.cause)
    if cause is None:
        return False
    texts = cause.title, cause.option, cause.description, *(link.effect for link in cause.path)
    words = own_words(clause)
    return 2 * len(words & own_words(" ".join([known.finding, *texts]))) >= len(words)
