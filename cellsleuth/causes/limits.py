"""The limits that tools compare with. Their values come from a profile."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Limits:
    max_distance_m: float
    max_speed_kmh: float
    min_prb: float
    frequent_handovers: float
    handover_window_s: float
    mod30_gap_db: float
    overlap_gap_db: float
    above_beam_deg: float
    better_neighbor_gap_db: float
    better_neighbor_gain: float
    lasting_share: float
    weak_rsrp_dbm: float
    low_sinr_db: float
    fade_db: float
    stronger_db: float
    min_a3_margin_db: float
    max_a3_margin_db: float
    max_cce_failure: float
    min_grant_share: float
    stated: frozenset[str] = frozenset()
    """The limits that a question or an intent set. The log's own good samples do not move those."""

    def fixing(self, name: str, value: float) -> Limits:
        """With one limit stated."""
        changed: dict[str, Any] = {name: value, "stated": self.stated | {name}}
        return replace(self, **changed)

    @property
    def values(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if name != "stated"}
