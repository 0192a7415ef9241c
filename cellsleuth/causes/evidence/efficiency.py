"""The bits that a link carries for each resource element, from its MCS, CQI, rank and BLER."""

from math import nan

import numpy as np

from cellsleuth.drive.log import Carrier, Floats, Log, Rows, any_known, average, known

type Leg = Log | Carrier
"""Where a link's measurements are: the log's serving cell, or one of its carriers."""

# Of its rate on the good samples.
_BUSY_SHARE = 0.2
# At this rate a download is a stream of full packets, however fast the link could be.
_FULL_PACKETS_MBPS = 5
# Spectral efficiency, by TS 38.214 tables 5.1.3.1-2 and 5.2.2.1-2. The other tables, and LTE's,
# differ by a nearly constant factor, which cancels when a drop is set against good samples.
_BITS = {
    "mcs": (
        *(0.2344, 0.3770, 0.6016, 0.8770, 1.1758, 1.4766, 1.6953, 1.9141, 2.1602, 2.4063),
        *(2.5703, 2.7305, 3.0293, 3.3223, 3.6094, 3.9023, 4.2129, 4.5234, 4.8164, 5.1152),
        *(5.3320, 5.5547, 5.8906, 6.2266, 6.5703, 6.9141, 7.1602, 7.4063),
    ),
    "cqi": (
        *(0.1, 0.1523, 0.2344, 0.3770, 0.6016, 0.8770, 1.1758, 1.4766, 1.9141, 2.4063),
        *(2.7305, 3.3223, 3.9023, 4.5234, 5.1152, 5.5547),
    ),
}


def bits(name: str, index: float) -> float:
    """Of an MCS or a CQI, which may be a mean."""
    table = _BITS[name]
    return float(np.interp(index, range(len(table)), table))


def medians(leg: Leg, name: str, mbps: Floats, during: Rows, good: Rows) -> tuple[float, float]:
    """Of a measurement in the drop and on the good samples, counted as far as the link was busy.

    An idle link's MCS says nothing, and small packets get a low one on a clean channel. The phone
    reports CQI whether or not it gets data.
    """
    values: Floats = getattr(leg, name)
    if not any_known(values[during]):
        return nan, nan
    good_mbps = average(known(mbps[good if good.size else during]))
    busy_mbps = min(_BUSY_SHARE * good_mbps, _FULL_PACKETS_MBPS)

    def median(rows: Rows) -> float:
        rows = rows[~np.isnan(values[rows])]
        weights = (
            np.ones(rows.size) if name == "cqi" else np.nan_to_num(mbps[rows]).clip(0, busy_mbps)
        )
        order = values[rows].argsort()
        if not (passed := weights[order].cumsum()).any():
            return nan
        return float(values[rows[order[passed.searchsorted(passed[-1] / 2)]]])

    return median(during), median(good)


def link_ratios(leg: Leg, mbps: Floats, during: Rows, good: Rows) -> dict[str, float]:
    """What the drop kept of the good samples' MCS efficiency, rank and share of decoded blocks.

    CQI stands in where MCS is not logged. A factor without data is left out.
    """
    pairs = {
        "rank": [*medians(leg, "rank", mbps, during, good)],
        "bler": [100 - percent for percent in medians(leg, "bler_percent", mbps, during, good)],
    }
    for name in ("mcs", "cqi"):
        if not np.isnan(sum(indices := medians(leg, name, mbps, during, good))):
            pairs["mcs"] = [bits(name, index) for index in indices]
            break
    return {name: low / usual for name, (low, usual) in pairs.items() if usual > 0}
