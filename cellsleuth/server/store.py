"""The loaded scenarios and their chats, in memory, under ids that cannot be guessed."""

import secrets
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
from cachetools import LRUCache

from cellsleuth.graphs.chat.memory import Memory
from cellsleuth.server.capacity import MB, Capacity, NotFoundError, TooLargeError
from cellsleuth.tools.analysis import Analysis

MAX_CHATS = 32
"""The most chats that are kept about one scenario."""

# Rounded up from measurements. A drop has the rules' verdict and the model's, with its messages.
_DROP_BYTES, _ROW_BYTES = 100_000, 1000


@dataclass(frozen=True)
class StoredScenario:
    analysis: Analysis
    chats: LRUCache[str, Memory] = field(default_factory=lambda: LRUCache(MAX_CHATS))


class Store:
    """When it is full, by count or by size, the scenario that was used longest ago goes."""

    def __init__(self, capacity: Capacity) -> None:
        self._capacity, self._lock = capacity, Lock()
        room = capacity.stored_mb * MB
        # Counting each scenario as at least its share of the room also limits their number.
        least = room // capacity.scenarios
        self._kept = LRUCache[str, StoredScenario](
            room, lambda kept: max(least, _size_bytes(kept.analysis))
        )

    def add(self, analysis: Analysis) -> str:
        if _size_bytes(analysis) > self._kept.maxsize:
            raise TooLargeError(
                f"The scenario needs more than the {self._capacity.stored_mb} MB that the server "
                "keeps. Split the log, or start the server with a higher --max-stored-mb."
            )
        scenario_id = new_id()
        with self._lock:
            self._kept[scenario_id] = StoredScenario(analysis)
        return scenario_id

    def get(self, scenario_id: str) -> StoredScenario:
        with self._lock:
            stored = self._kept.get(scenario_id)
        if stored is None:
            raise NotFoundError(
                "No scenario has this scenario_id. The server keeps only those used most recently. "
                "Load the scenario again, and use the new scenario_id."
            )
        return stored

    def remove(self, scenario_id: str) -> None:
        self.get(scenario_id)
        with self._lock:
            self._kept.pop(scenario_id, None)


def new_id() -> str:
    return secrets.token_hex(16)


def _size_bytes(analysis: Analysis) -> int:
    scenario = analysis.scenario
    samples = sum(v.nbytes for v in vars(scenario.log).values() if isinstance(v, np.ndarray))
    rows = len(scenario.cells) + len(scenario.settings) + len(scenario.events or ())
    drops = len(analysis.findings.drops)
    return samples + len(scenario.question) + rows * _ROW_BYTES + drops * _DROP_BYTES
