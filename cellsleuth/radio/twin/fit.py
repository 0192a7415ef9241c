"""How well a twin reproduces its log as driven, and whether that is well enough to rely on."""

from dataclasses import dataclass
from math import nan

MIN_SECONDS = 30
MIN_MODELLED_SHARE = 0.5
MIN_SERVING_SHARE = 0.7
MAX_SINR_ERROR_DB = 3
MAX_SECTOR_ERROR_DB = 6
MAX_THROUGHPUT_ERROR = 0.3
HOLE_DB = 18
"""Where every mast's path is this much poorer than usual, something is in the way."""


@dataclass(frozen=True)
class Fit:
    """Each error is a median, of the twin working from levels and settings alone."""

    seconds: float = 0
    """The time for which the log has a serving cell, its level, an SINR and traffic."""
    modelled_share: float = 0
    """The same, as a share of the test."""
    serving_share: float = nan
    """The share of that time in which the replay has the phone on the logged cell."""
    sinr_error_db: float = nan
    sector_error_db: float = nan
    """Of the difference between two sectors of a mast, which tests the table and the pattern."""
    throughput_error: float = nan
    """As a share of the throughput, where load and traffic did not hold it back."""

    @property
    def objection(self) -> str:
        """Why the twin is not to be relied on, or nothing."""
        if self.seconds < MIN_SECONDS:
            return (
                f"the log has {self.seconds:.0f} s with levels, SINR and traffic, "
                f"and it takes {MIN_SECONDS} s to test the twin"
            )
        faults = {
            f"only {self.modelled_share:.0%} of the test has levels and SINR": (
                self.modelled_share < MIN_MODELLED_SHARE
            ),
            f"the twin has the right serving cell for only {self.serving_share:.0%} of the log": (
                self.serving_share < MIN_SERVING_SHARE
            ),
            f"the twin misses the logged SINR by {self.sinr_error_db:.1f} dB": (
                self.sinr_error_db > MAX_SINR_ERROR_DB
            ),
            f"the cell table misses the sectors' levels by {self.sector_error_db:.1f} dB": (
                self.sector_error_db > MAX_SECTOR_ERROR_DB
            ),
            f"the twin misses the logged throughput by {self.throughput_error:.0%}": (
                self.throughput_error > MAX_THROUGHPUT_ERROR
            ),
        }
        return " and ".join(fault for fault, found in faults.items() if found)
