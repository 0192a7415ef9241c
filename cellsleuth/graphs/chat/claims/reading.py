"""Reads the claims in a reply: which cause each names, and what it says of it."""

import re
from collections import deque
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import Literal

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.diagnosis.options import causes_in
from cellsleuth.graphs.chat.claims import cues
from cellsleuth.graphs.chat.claims.clauses import Clause, causes_named, split_clauses

type Stance = Literal["root", "not_root", "holds", "ruled_out", "open", "healthy"]


@dataclass(frozen=True)
class Claim:
    clause: Clause
    stance: Stance
    causes: tuple[str, ...] = ()
    """Those that its words may mean. Empty if it blames something that is no known cause."""


def read_claims(reply: str) -> list[Claim]:
    claims: list[Claim] = []
    subject: list[Claim] = []
    for _, group in groupby(split_clauses(reply), lambda clause: clause.sentence):
        clauses, stated, explaining = list(group), list[Claim](), False
        naming = deque(clause for clause in clauses if clause.causes)
        for clause in clauses:
            if naming and naming[0] is clause:
                naming.popleft()
            stance = _stance(clause.text, explaining)
            if _blames_its_subject(clause, stance):
                # "That is the cause" means what came before. "The cause, then, is" what follows.
                ahead = naming and not cues.POINTS_BACK.search(clause.text)
                meant = _claims(naming[0], stance) if ahead else subject
                stated += [replace(claim, stance=stance) for claim in meant]
            else:
                found = _claims(clause, stance)
                stated += found
                if found or not (subject and subject[0].causes):
                    subject = found or [Claim(clause, stance, _causes_meant(clause.text))]
            explaining = bool(stated) or stance == "open"
        claims += _without_effects(stated)
    return claims


def _stance(text: str, explaining: bool) -> Stance:
    """After a verdict, "because" is `explaining` it, and blames nothing."""
    if cues.OPEN.search(text):
        return "open"
    if not (cues.BLAME.search(text) or (cues.BECAUSE.search(text) and not explaining)):
        return "ruled_out" if cues.DENIAL.search(text) else "holds"
    # "The problem is that the cell is not listed" denies nothing.
    if cues.DENIAL.search(re.split(r"(?:is|was) that|^because", text)[0]):
        return "not_root"
    return "holds" if cues.CONTRIBUTES.search(text) else "root"


def _blames_its_subject(clause: Clause, stance: Stance) -> bool:
    if stance not in ("root", "not_root") or clause.causes:
        return False
    return bool(cues.POINTS_BACK.search(clause.text)) or not cues.own_words(clause.text)


def _claims(clause: Clause, stance: Stance) -> list[Claim]:
    text = clause.text
    if stance != "root" and cues.NO_CLAIM.search(text):
        return []
    if clause.causes:
        return [Claim(clause, stance, (name,)) for name in clause.causes]
    if cues.HEALTHY.search(text) and not re.fullmatch(r"no problem\W*", text):
        return [] if cues.EXCEPTION.search(clause.sentence) else [Claim(clause, "healthy")]
    meant = _causes_meant(text)
    finds_fault = cues.FAULT.search(text) or (meant and cues.COMPLAINT.search(text))
    is_claim = stance == "root" or (stance == "holds" and finds_fault)
    return [Claim(clause, stance, meant)] if is_claim else []


def _causes_meant(text: str) -> tuple[str, ...]:
    """By the phrases that match a question's options. "The signal was weak" is "weak signal"."""
    turned = re.sub(r"(\w+) (?:is|was|are|were) (?:too |very )?(\w+)", r"\2 \1", text)
    return tuple(dict.fromkeys(causes_in(text[:500]) + causes_in(turned[:500])))


def _without_effects(claims: list[Claim]) -> list[Claim]:
    """In "overlapping coverage, which brings interference", only the first is claimed."""
    asserted = {name for c in claims if c.stance in ("root", "holds") for name in c.causes}
    effects = {effect for name in asserted for effect in _effects(name)}

    def is_effect(claim: Claim) -> bool:
        beside_its_cause = any(_effects(name) & set(claim.causes) for name in claim.clause.causes)
        is_aside = claim.stance == "holds" and not effects.isdisjoint(claim.causes)
        return is_aside or (claim.stance == "root" and beside_its_cause)

    return [claim for claim in claims if not is_effect(claim)]


@cache
def _effects(name: str) -> frozenset[str]:
    """The other causes that lie on this one's causal path."""
    path = BY_NAME[name].path if name in BY_NAME else ()
    return frozenset(causes_named(". ".join(link.effect for link in path))) - {name}
