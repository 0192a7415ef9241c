"""Answers one question for one row. Threads and Dask workers all call this function."""

from dataclasses import dataclass
from time import perf_counter

from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.diagnosis.chain import Chain
from cellsleuth.diagnosis.options import choice_named, match_options
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.diagnosis.result import OnCheck, Verdict
from cellsleuth.diagnosis.scenarios import Solver, diagnose_scenario
from cellsleuth.drive.scenario import Scenario
from cellsleuth.errors import InputError, ModelError, PromptTooLongError
from cellsleuth.eval.answers.rows import Row
from cellsleuth.eval.answers.stored import Offer, StoredAnswer
from cellsleuth.eval.dataset import Item
from cellsleuth.eval.randomize import randomized
from cellsleuth.graphs.modes import solver
from cellsleuth.readers.question import read_question


@dataclass(frozen=True)
class AnswerJob:
    row: Row
    item: Item
    sample: int
    profile: Profile
    base_url: str | None


def answer(job: AnswerJob) -> StoredAnswer:
    """A bad question or a failed request becomes the case's error. A bad model is raised."""
    row, attempt = job.row, None
    if row.mode != "rules":
        from cellsleuth.eval.answers.attempt import Attempt

        attempt = Attempt(row, job.sample, job.base_url)
    solve = solver(row.mode, attempt.model if attempt else None, None, fallback=False)
    case = StoredAnswer(row=row.name, id=job.item.id, sample=job.sample, question=job.item.question)
    start = perf_counter()
    try:
        scenario, asked = _asked(job)
        case = case.model_copy(update=asked)
        verdict, chain = _solved(scenario, solve, job.profile)
    except (InputError, ModelError) as error:
        failed = not isinstance(error, InputError | PromptTooLongError)
        return case.model_copy(update={"error": str(error), "request_failed": failed})
    found: dict[str, object] = {
        "label": verdict.label,
        "first_label": verdict.first_label,
        "cause": verdict.cause,
        "first_cause": verdict.first_cause,
        "decided_by": verdict.decided_by,
        "confidence": verdict.belief
        and verdict.belief.confidence
        and round(verdict.belief.confidence, 4),
        "seconds": round(perf_counter() - start, 4),
        "explanation": "" if row.mode == "plain" else verdict.explanation,
    }
    if attempt:
        found |= {"reflected_label": verdict.first_label, **attempt.record(verdict)}
    if attempt and row.mode == "agent":
        last = BY_NAME.get(attempt.last_cause() or "")
        found["reflected_label"] = chain.label(last) if last else None
    return case.model_copy(update=found)


def _asked(job: AnswerJob) -> tuple[Scenario, dict[str, object]]:
    """The question as this row asks it, and the fields of the case that describe it."""
    item, target_mbps = job.item, job.profile.target_mbps
    scenario = read_question(item.question, target_mbps)
    choices = match_options(scenario.options)
    right = choice_named(item.answer or "", choices)
    if item.answer and not right:
        raise InputError(f'The given answer, "{item.answer[:80]}", is not one of the options.')
    labels = {choice.label: choice.label for choice in choices}
    if job.row.randomize:
        scenario, moved = randomized(scenario, f"{job.row.seed} {item.id}")
        labels |= moved
    offers = {
        labels[c.label]: Offer(meaning="+".join(c.causes) or c.text[:60], dataset_label=c.label)
        for c in choices
    }
    asked = {"question": scenario.question, "offers": offers}
    return scenario, {**asked, "answer": labels[right.label] if right else None}


def _solved(scenario: Scenario, solve: Solver, profile: Profile) -> tuple[Verdict, Chain]:
    chains = []

    def noted(chain: Chain, on_check: OnCheck) -> Verdict:
        chains.append(chain)
        return solve(chain, on_check)

    diagnosis = diagnose_scenario(scenario, noted, profile, progress=lambda found: found[:1])
    if not diagnosis.drops:
        raise InputError(" ".join(diagnosis.notes))
    return diagnosis.drops[0], chains[0]
