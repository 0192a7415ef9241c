"""Which stored chat belongs to a drive, and which of today's drops it was about."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np

from cellsleuth.drive.drops import Drop
from cellsleuth.drive.log import known
from cellsleuth.drive.scenario import Rates, Scenario
from cellsleuth.graphs.chat.memory import Memory


def thread_ids(scenario: Scenario) -> list[str]:
    """The id for a new chat, and then any other under which an earlier release stored one.

    An id is a digest of the rates as recorded and of the target that the user gave, so that a chat
    follows a file that is moved, and outlives a change in how targets are derived.
    """
    log = scenario.log
    rates = scenario.unmended or Rates(log.time_s, log.throughput_mbps, log.paused)
    if not scenario.source.target_is_derived:
        return [_digest(f"{scenario.threshold_mbps:g}", rates)]
    return [_digest("derived", rates), _digest(f"{_first_release_target(rates):g}", rates)]


def refocused(memory: Memory, drops: Sequence[Drop]) -> Memory:
    """A later release may number the drops anew. The replies say when each began."""
    said = "\n".join(call["text"] for turn in memory.turns for call in turn.tool_calls)
    starts = re.findall(rf"^Drop {memory.drop}(?::|, at) (\d\d:\d\d:\d\d)", said, re.MULTILINE)
    covering = [n for n, drop in enumerate(drops, start=1) if starts and _covers(drop, starts[-1])]
    number = memory.drop if memory.drop in covering else next(iter(covering), None)
    return memory.model_copy(update={"drop": number})


def _covers(drop: Drop, time_of_day: str) -> bool:
    first, last = f"{drop.start:%H:%M:%S}", f"{drop.end:%H:%M:%S}"
    if first > last:
        # The drop runs past midnight.
        return not last < time_of_day < first
    return first <= time_of_day <= last


def _digest(target: str, rates: Rates) -> str:
    recorded = ~np.isnan(rates.throughput_mbps)
    digest = hashlib.sha256(target.encode())
    for values in (rates.time_s, rates.throughput_mbps.round(3)):
        digest.update(values[recorded].astype("<f8").tobytes())
    return digest.hexdigest()[:32]


def _first_release_target(rates: Rates) -> float:
    """Half the upper quartile of throughput while data flows. That release put it in the id."""
    running = known(rates.throughput_mbps[~(rates.paused > 0)])
    flowing = running[running > 0.02 * np.percentile(running, 95)] if running.size else running
    return float(f"{0.5 * np.percentile(flowing, 75):.3g}") if flowing.size else 0
