"""The cases that traces are made from: a drop, its chain and its true cause."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from random import Random

import numpy as np

from cellsleuth.causes.catalogue import UNDETERMINED
from cellsleuth.diagnosis.chain import Chain, build_chain
from cellsleuth.diagnosis.profiles.learn import Labelled
from cellsleuth.diagnosis.profiles.profile import Profile
from cellsleuth.drive.drops import find_drops
from cellsleuth.drive.scenario import Scenario
from cellsleuth.finetune.cases.varied import training_seed, varied_case
from cellsleuth.readers.question import read_question
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.write import CLASSIC, as_question

SIMULATED = "simulated"
QUESTION_ROWS = 10
_MAX_DRAWS = 20


class Rejected(Exception):
    """A case gives no trace. The text says why, and is counted."""


@dataclass(frozen=True)
class TrainingCase:
    id: str
    source: str
    chain: Chain
    cause: str


type CaseMakers = dict[str, Callable[[], TrainingCase]]
"""By ID. A case is made only when it is needed, so that a run resumes at once."""


def cause_by_rules(chain: Chain) -> str:
    cause = chain.verdict([chain.check(candidate) for candidate in chain.candidates()])
    return cause.name if cause else UNDETERMINED


def simulated_drops(seed: int, number: int, candidates: int | None = None) -> CaseMakers:
    def make(index: int) -> TrainingCase:
        chain = varied_case(seed, index)
        cause = cause_by_rules(chain)
        if candidates:
            offered = chain.candidates()
            shuffled = Random(f"fewer {seed} {index}").sample(offered, len(offered))
            kept = sorted(shuffled, key=lambda other: other.name != cause)[:candidates]
            chain = replace(chain, causes=tuple(c for c in offered if c in kept))
        return TrainingCase(f"{seed}-{index}", SIMULATED, chain, cause)

    return {f"{seed}-{index}": partial(make, index) for index in range(number)}


def simulated_questions(seed: int, number: int, profile: Profile) -> CaseMakers:
    """C1 to C8 in turn, each drawn until the question's few rows show it."""

    def make(index: int) -> TrainingCase:
        random, fault = Random(f"question {seed} {index}"), CLASSIC[index % len(CLASSIC)]
        drawn = (_as_asked(simulate(training_seed(random), fault), profile) for _ in count())
        chain = next((c for c in islice(drawn, _MAX_DRAWS) if cause_by_rules(c) == fault), None)
        if chain is None:
            raise Rejected(f"this chain does not find {fault}")
        return TrainingCase(f"question-{seed}-{index}", SIMULATED, chain, fault)

    return {f"question-{seed}-{index}": partial(make, index) for index in range(number)}


def labelled_cases(name: str, drops: list[Labelled], profile: Profile) -> CaseMakers:
    def make(id_: str, drop: Labelled) -> TrainingCase:
        return TrainingCase(id_, name, build_chain(drop.scenario, drop.drop, profile), drop.cause)

    named = {f"{name}-{number}": drop for number, drop in enumerate(drops, start=1)}
    return {id_: partial(make, id_, drop) for id_, drop in named.items()}


def _as_asked(scenario: Scenario, profile: Profile) -> Chain:
    log = scenario.log
    last_low = int(np.flatnonzero(log.throughput_mbps < scenario.threshold_mbps)[-1])
    # The rows after a drop show whether another cell does better.
    end = max(min(last_low + 4, log.time_s.size), QUESTION_ROWS)
    rows = log.take(slice(end - QUESTION_ROWS, end))
    asked = read_question(as_question(replace(scenario, log=rows)))
    return build_chain(asked, find_drops(asked)[0], profile)
