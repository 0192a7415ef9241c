"""The radio model: a 100 MHz TDD carrier at 3.5 GHz, after 3GPP TR 38.901."""

import numpy as np

from cellsleuth.drive.log import Floats, Rows
from cellsleuth.radio.geometry import PHONE_HEIGHT_M

CARRIER_GHZ = 3.5
BANDWIDTH_MHZ = 100
POWER_DBM = 46
# Power of one resource element, plus the beam's peak gain, less the loss into the car.
PEAK_EIRP_DBM = 38
# Thermal noise and the rest of the network, in one resource element.
FLOOR_DBM = -110
SHADOWING_DB = 2.5
SHADOWING_DISTANCE_M = 50
# What is left of fast fading in the mean of one second.
FADING_DB = 1.3

# 12 subcarriers, 28,000 symbols a second, 74% of them downlink, 14% overhead.
_MBPS_PER_PRB_BIT = 12 * 28_000 * 0.74 * 0.86 / 1e6
_SHANNON_SHARE = 0.75
MAX_BITS = 7.4
_DOPPLER_KNEE_KMH = 130


def path_loss_db(ground_distance_m: Floats, height_m: float) -> Floats:
    """Urban macro without line of sight (table 7.4.1-1), for a phone 1.5 m up."""
    direct_m = np.hypot(ground_distance_m, height_m - PHONE_HEIGHT_M)
    return np.asarray(13.54 + 39.08 * np.log10(direct_m) + 20 * np.log10(CARRIER_GHZ))


def shadowing_db(road_m: Floats, cells: int, rng: np.random.Generator) -> Floats:
    """Log-normal shadowing that decorrelates exponentially along the road (clause 7.4.4)."""
    shadow = rng.normal(0, SHADOWING_DB, (road_m.size, cells))
    for row, kept in enumerate(np.exp(-np.diff(road_m) / SHADOWING_DISTANCE_M), start=1):
        shadow[row] = kept * shadow[row - 1] + np.sqrt(1 - kept**2) * shadow[row]
    return shadow


def fading_db(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Fast fading, which is new each second."""
    return rng.normal(0, FADING_DB, shape)


def rsrq_db(sinr: Floats) -> Floats:
    """One resource element's power over that of all 12 in a loaded PRB (TS 38.215, 5.1.3)."""
    return np.asarray(-10 * np.log10(12 * (1 + 10 ** (-sinr / 10))))


def sinr_db(rsrp_dbm: Floats, serving: Rows, activity: Floats, floor_dbm: Floats) -> Floats:
    """`activity` is the share of each cell's power that falls on the phone's resources."""
    rows = np.arange(serving.size)
    interference_mw = 10 ** (rsrp_dbm / 10) * activity
    interference_mw[rows, serving] = 0
    unwanted_mw = interference_mw.sum(axis=1) + 10 ** (floor_dbm / 10)
    return np.asarray(rsrp_dbm[rows, serving] - 10 * np.log10(unwanted_mw))


def bits_per_symbol(sinr: Floats, speed_kmh: Floats, faded_db: Floats | float = 0) -> Floats:
    """Attenuated Shannon capacity of one layer. Speed ages the channel estimate."""
    effective = 1 / (10 ** (-sinr / 10) + (speed_kmh / _DOPPLER_KNEE_KMH) ** 3)
    return np.minimum(_SHANNON_SHARE * np.log2(1 + effective * 10 ** (faded_db / 10)), MAX_BITS)


def throughput_mbps(bits: Floats, prb: Floats, layers: Floats, scheduled_share: Floats) -> Floats:
    return np.asarray(_MBPS_PER_PRB_BIT * prb * layers * bits * scheduled_share)
