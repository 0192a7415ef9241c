"""Finds the regular spacing at which a drop recurs, among other drops that come at random."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb, inf, remainder
from typing import NamedTuple, Self

from cellsleuth.drive.drops import RECOVERY_S, Drop
from cellsleuth.drive.log import Log

_RIVALS = 8
"""The drops on each side whose distance is tried as the period."""
_TURNS = 6
"""The periods that are followed each way."""
_SHORTEST_PERIOD_IN_SLACKS = 4
_LEAST_SHARE, _BETWEEN_SHARE = 0.45, 0.55
_WAVER, _MOST_SLACKS = 0.08, 3
_CHANCE = 0.1


class Rhythm(NamedTuple):
    period_s: float = inf
    repeats: int = 0
    """The other drops that keep the period."""


@dataclass(frozen=True)
class Timetable:
    """When each of a log's drops starts and ends."""

    starts_s: Sequence[float]
    ends_s: Sequence[float]
    span_s: tuple[float, float]
    slack_s: float
    """How far a drop may be off its time."""

    @classmethod
    def of(cls, log: Log, drops: Iterable[Drop]) -> Self:
        times_s = [log.time_s[drop.rows[[0, -1]]].tolist() for drop in drops]
        span_s = log.time_s.item(0), log.time_s.item(-1)
        return cls(
            [t[0] for t in times_s], [t[1] for t in times_s], span_s, 1.2 * max(log.step_s, 1)
        )

    def series_through(self, start_s: float) -> Rhythm:
        at = bisect_left(self.starts_s, start_s)
        near_s = self.starts_s[max(at - _RIVALS, 0) : at + _RIVALS + 1]
        shortest_s = _SHORTEST_PERIOD_IN_SLACKS * self.slack_s
        # The next drop of the series may be missing, so half of each distance is tried too.
        spacings = {abs(other - start_s) / turns for other in near_s for turns in (1, 2)}
        periods = sorted(spacing for spacing in spacings if spacing >= shortest_s)
        chances = {period_s: self._chance(start_s, period_s) for period_s in periods}
        surest_s = min(chances, key=chances.__getitem__, default=0)
        if not surest_s or len(near_s) * chances[surest_s] > _CHANCE:
            return Rhythm()
        period_s = surest_s
        turns, met = self._followed(start_s, surest_s)
        # What recurs every 30 s also recurs every 60 s.
        for parts in range(2, min(_TURNS, int(surest_s / shortest_s)) + 1):
            more_turns, more = self._followed(start_s, surest_s / parts, parts * _TURNS)
            if len(more) - len(met) >= max(2, _BETWEEN_SHARE * max(more_turns - turns, len(met))):
                period_s, turns, met = surest_s / parts, more_turns, more
        return Rhythm(round(_mean_period_s([start_s, *met], period_s), 1), len(met))

    def _chance(self, start_s: float, period_s: float) -> float:
        """That drops which come at random, and as often, keep the period as well."""
        turns, met = self._followed(start_s, period_s)
        # With few drops on the odd turns, the period is twice this one.
        odd = sum(round((time_s - start_s) / period_s) % 2 for time_s in met)
        if len(met) < max(2, _LEAST_SHARE * turns) or 3 * odd < len(met):
            return 1
        first_s, last_s = min(start_s, *met), max(start_s, *met)
        between = bisect_left(self.starts_s, last_s) - bisect_left(self.starts_s, first_s)
        mean_s = _mean_period_s([start_s, *met], period_s)
        offs_s = [remainder(time_s - first_s, mean_s) for time_s in (start_s, *met)]
        window_s = min(max(offs_s) - min(offs_s) + self.slack_s, 2 * self._reach_s(period_s))
        each = min(between * window_s / (last_s - first_s), 1)
        # The drop that gave the period was bound to be met.
        return _at_least(len(met) - 1, turns - 1, each)

    def _reach_s(self, period_s: float) -> float:
        """A longer period may waver more."""
        return min(max(_WAVER * period_s, self.slack_s), _MOST_SLACKS * self.slack_s)

    def _followed(
        self, start_s: float, period_s: float, turns: int = _TURNS
    ) -> tuple[int, list[float]]:
        """How many turns could have shown a drop, and the starts of those that came."""
        missed, met, reach_s = 0, [], self._reach_s(period_s)
        for step_s in (period_s, -period_s):
            due_s = start_s
            for _ in range(turns):
                due_s += step_s
                if not self.span_s[0] < due_s < self.span_s[1]:
                    break
                last = bisect_right(self.starts_s, due_s + reach_s) - 1
                if last >= 0 and self.starts_s[last] >= due_s - reach_s:
                    met.append(due_s := self.starts_s[last])
                # A drop that is due during another becomes part of it, unseen.
                elif last < 0 or due_s > self.ends_s[last] + RECOVERY_S + self.slack_s:
                    missed += 1
        return missed + len(met), met


def _mean_period_s(starts_s: Sequence[float], about_s: float) -> float:
    spanned_s = max(starts_s) - min(starts_s)
    return spanned_s / round(spanned_s / about_s)


def _at_least(hits: int, tries: int, each: float) -> float:
    return sum(comb(tries, k) * each**k * (1 - each) ** (tries - k) for k in range(hits, tries + 1))
