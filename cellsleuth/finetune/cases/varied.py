"""Training cases: simulated drives, under varied candidates, orders and limits.

Drives alone seldom give some combinations of results, and a model fails on those. So most cases
pin each tool to a result drawn from other drives, and every position in the chain wins equally.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from random import Random

import numpy as np

from cellsleuth.causes.cause import Cause
from cellsleuth.causes.measurement import Result, Unknown
from cellsleuth.diagnosis.chain import Chain, Check, Status, build_chain
from cellsleuth.diagnosis.profiles.profile import prior_profile
from cellsleuth.drive.drops import find_drops
from cellsleuth.radio.changes import Change
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.write import CLASSIC

# Seeds below this are left for examples, tests and evaluation.
FIRST_TRAINING_SEED = 10**9

_POOL_DRIVES = 600
_PINNED_SHARE = 0.85
_GAPS = "longitude", "speed_kmh", "prb", "pci", "rsrp_dbm", "sinr_db", "cce_failure", "generation"


def varied_case(seed: int, index: int) -> Chain:
    random = Random(f"{seed} {index}")
    while True:
        chain = _rearranged(_driven(random), random)
        if random.random() < _PINNED_SHARE:
            chain = _pinned(chain, random)
        if chain.candidates():
            return chain


def training_seed(random: Random) -> int:
    return FIRST_TRAINING_SEED + random.randrange(10**12)


@cache
def _pool() -> dict[tuple[str, Status], list[Result]]:
    random, pool = Random(0), defaultdict(list)
    for _ in range(_POOL_DRIVES):
        chain = _driven(random)
        for check in map(chain.check, chain.causes):
            pool[check.cause.name, check.status].append(check.result)
    return dict(pool)


def _driven(random: Random) -> Chain:
    # As a question, all of its low samples are one drop.
    scenario = simulate(training_seed(random), random.choice(list(FAULTS)))
    scenario = replace(scenario, question="simulated")
    if random.random() < 0.3:
        target = random.randrange(580, 700, 10)
        if (scenario.log.throughput_mbps < target).any():
            scenario = replace(scenario, threshold_mbps=target)
    if random.random() < 0.25:
        # A gap in one measurement during the drop, which makes its checks unknown.
        name = random.choice(_GAPS)
        low = scenario.log.throughput_mbps < scenario.threshold_mbps
        blanked = {name: np.where(low, np.nan, getattr(scenario.log, name))}
        scenario = replace(scenario, log=replace(scenario.log, **blanked))
    if random.random() < 0.2:
        scenario = replace(scenario, cells=tuple(random.sample(scenario.cells, 2)))
    if random.random() < 0.15:
        scenario = replace(scenario, events=None, settings=scenario.settings[-1:])
    if random.random() < 0.15:
        log = replace(scenario.log, grants=np.full_like(scenario.log.grants, np.nan))
        scenario = replace(scenario, log=log)
    chain = build_chain(scenario, find_drops(scenario)[0], prior_profile())
    if random.random() < 0.3:
        scaled = {
            name: float(f"{value * random.uniform(0.5, 2):.2g}")
            for name, value in chain.limits.values.items()
            if value > 0 and name != "lasting_share"
        }
        chain = replace(chain, limits=chain.limits.changed(scaled))
    if random.random() < 0.3:
        # Other networks have other rates; only the briefing shows them.
        scale = random.choice((0.003, 0.02, 0.1, 1 / 6, 0.5, 2))
        log = replace(scenario.log, throughput_mbps=scenario.log.throughput_mbps * scale)
        scenario = replace(scenario, log=log, threshold_mbps=scenario.threshold_mbps * scale)
        chain = replace(chain, scenario=scenario, drop=find_drops(scenario)[0])
    return chain


def _rearranged(chain: Chain, random: Random) -> Chain:
    """The candidates of a TeleLogs question, of a log with every table, or of something between."""
    causes, kind = list(chain.causes), random.random()
    if kind < 0.2:
        causes = [cause for cause in causes if cause.name in CLASSIC]
    if kind < 0.1 or kind > 0.35:
        offered = random.sample(causes, round(random.triangular(1, len(causes), 5)))
        causes = [cause for cause in causes if cause in offered]
    if random.random() < 0.45:
        random.shuffle(causes)
    return replace(chain, causes=tuple(causes))


@dataclass(frozen=True)
class _PinnedChain(Chain):
    """Its checks return results that were drawn from other drives."""

    results: Mapping[Cause, Result]

    def check(self, cause: Cause, **arguments: object) -> Check:
        return Check(cause, self.results[cause])

    def candidates(self) -> tuple[Cause, ...]:
        return self.causes

    def fix(self, checks: Sequence[Check]) -> None:
        """No fix can be computed from a result that belongs to another drive."""

    def other_changes(self, checks: Sequence[Check]) -> dict[str, Change]:
        return {}


def _pinned(chain: Chain, random: Random) -> Chain:
    winner = random.randint(0, len(chain.causes))

    def draw(position: int, cause: Cause) -> Result:
        status: Status = "unknown" if random.random() < 0.12 else "ruled_out"
        if position == winner or (position > winner and random.random() < 0.45):
            status = "holds"
        results = _pool().get((cause.name, status)) or _pool()[cause.name, "ruled_out"]
        return _varied(random.choice(results), random)

    results = {cause: draw(position, cause) for position, cause in enumerate(chain.causes)}
    own = {field.name: getattr(chain, field.name) for field in fields(chain)}
    return _PinnedChain(**own, results=results)


def _varied(result: Result, random: Random) -> Result:
    """Another value on the same side of the limit: real logs spread wider than the simulator."""
    if isinstance(result, Unknown) or not isinstance(result.value, float):
        return result
    excess = (result.value - result.limit) * random.uniform(0.1, 1.5)
    value = round(result.limit + excess, random.choice((0, 1, 2, 2))) + 0.0
    same_side = (value - result.limit) * excess > 0 and value * result.value > 0
    return replace(result, value=value) if same_side else result
