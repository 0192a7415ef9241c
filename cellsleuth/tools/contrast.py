"""What the same log shows on its good samples."""

import numpy as np

from cellsleuth.drive.scenario import Floats, Scenario

# Fewer good samples than this may be the edges of the drop itself.
_WITNESSES = 3


def good_range(scenario: Scenario, values: Floats) -> tuple[float, float] | None:
    """The lowest and highest values at which the log repeatedly shows good throughput."""
    good = np.sort(known(values[scenario.good_rows]))
    if good.size < _WITNESSES:
        return None
    return float(good[_WITNESSES - 1]), float(good[-_WITNESSES])


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
