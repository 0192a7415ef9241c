"""From levels to SINR, and from SINR to throughput, both as the log shows them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression, least_squares

from cellsleuth.drive.log import Floats, Rows, typical

HELD_BACK_SHARE = 0.6
"""A sample with less than this share of what its SINR gives was held back by load or traffic."""

# Where the fit starts, and how far it may readily stray: load, noise and ceiling, in dB.
# The noise is thermal noise in one subcarrier plus a phone's noise figure.
_USUAL_DB = np.array([-4.0, -122, 32])
_SPREAD_DB = 8
_SINR_NOISE_DB, _LOAD_SPREAD_DB = 1.0, 1.0
_CURVE_DB = np.arange(-20, 45.1, 0.5)
_SMOOTHING_DB = 4, 0.8
_EDGE_DB = 2


def milliwatts(dbm: Floats | float) -> Floats:
    return np.asarray(10 ** (np.asarray(dbm) / 10))


def decibels(ratio: Floats | float) -> Floats:
    return np.asarray(10 * np.log10(ratio))


@dataclass(frozen=True)
class Channel:
    """What stands between a level and its SINR on one band."""

    load: float
    """The share of a neighbour's power that falls on the phone's resources."""
    noise_mw: float
    ceiling: float
    """The best SINR that transmitter and phone reach, as a ratio."""

    @classmethod
    def fitted(cls, own_mw: Floats, others_mw: Floats, sinr_db: Floats) -> Self:
        def misses(guess_db: Floats) -> Floats:
            load, noise_mw, ceiling = milliwatts(guess_db)
            unwanted_mw = load * others_mw + noise_mw + own_mw / ceiling
            errors = (decibels(own_mw / unwanted_mw) - sinr_db) / _SINR_NOISE_DB
            return np.concatenate([errors, (guess_db - _USUAL_DB) / _SPREAD_DB])

        best = least_squares(misses, _USUAL_DB, loss="soft_l1", xtol=1e-4, ftol=1e-4)
        return cls(*milliwatts(best.x).tolist())

    def unwanted_mw(self, levels_mw: Floats, loads: Floats) -> Floats:
        """The interference and noise on each cell, were it to serve."""
        others_mw = (levels_mw @ loads)[:, None] - levels_mw * loads
        return np.asarray(others_mw + levels_mw / self.ceiling + self.noise_mw)

    def loads(self, levels_mw: Floats, serving: Rows, sinr_db: Floats) -> Floats:
        """Each cell's own load, which stays near the band's unless these samples show another."""
        rows, cells = np.arange(serving.size), levels_mw.shape[1]
        others_mw = np.where(np.arange(cells) == serving[:, None], 0, levels_mw)
        departure_db = np.zeros(cells)
        # Gauss-Newton steps, in which a sample counts for less the more it is missed.
        for _ in range(4):
            loads = self.load * milliwatts(departure_db)
            unwanted = self.unwanted_mw(levels_mw, loads)[rows, serving]
            misses = decibels(levels_mw[rows, serving] / unwanted) - sinr_db
            shares = others_mw * loads / unwanted[:, None]
            weighted = shares.T / (_SINR_NOISE_DB**2 + misses**2)
            departure_db += np.linalg.solve(
                weighted @ shares + np.eye(cells) / _LOAD_SPREAD_DB**2,
                weighted @ misses - departure_db / _LOAD_SPREAD_DB**2,
            )
        return self.load * milliwatts(departure_db)


@dataclass(frozen=True)
class Curve:
    """The throughput that each SINR gives on one band, when nothing else holds it back."""

    knots_mbps: Floats

    @classmethod
    def fitted(cls, sinr_db: Floats, mbps: Floats) -> Self:
        """Shannon's shape, bent to the samples where there are some."""
        shape = _shape(sinr_db)
        efficiency = mbps / shape
        # At the edge of coverage, receivers differ, and a low rate needs no load to explain it.
        edge = sinr_db < _EDGE_DB
        inside = efficiency if edge.all() else efficiency[~edge]
        least = HELD_BACK_SHARE * np.percentile(inside, 75)
        usual, free = max(typical(inside[inside >= least]), 1e-9), edge | (efficiency >= least)
        knot = np.interp(sinr_db, _CURVE_DB, np.arange(_CURVE_DB.size)).round().astype(int)
        weight = shape.clip(max=1) * free
        counts, sums = (np.bincount(knot, w, _CURVE_DB.size) for w in (weight, weight * efficiency))
        # Half a sample of each coarser estimate carries the next across SINRs that the log lacks.
        bent = np.full(_CURVE_DB.size, usual)
        for width_db in _SMOOTHING_DB:
            nearness = np.exp(-0.5 * ((_CURVE_DB[:, None] - _CURVE_DB) / width_db) ** 2)
            weights = nearness @ counts + 0.5
            bent = (nearness @ sums + 0.5 * bent) / weights
        return cls(isotonic_regression(bent * _shape(_CURVE_DB), weights=weights).x)

    def mbps(self, sinr_db: Floats) -> Floats:
        return np.asarray(np.interp(sinr_db, _CURVE_DB, self.knots_mbps))

    def needed_db(self, mbps: float) -> float:
        """The lowest SINR that gives this throughput."""
        return float(_CURVE_DB[min(int(self.knots_mbps.searchsorted(mbps)), _CURVE_DB.size - 1)])


def _shape(sinr_db: Floats) -> Floats:
    """Bits for each symbol: Shannon's bound, fading out under the lowest MCS."""
    return np.asarray(np.log2(1 + milliwatts(sinr_db)) / (1 + milliwatts(-2 * (sinr_db + 2.5))))
