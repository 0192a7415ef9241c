"""Angles between an antenna and a phone."""

import numpy as np
from numpy.typing import NDArray

from cellsleuth.drive.earth import Values

PHONE_HEIGHT_M = 1.5


def depression_deg(antenna_height_m: float, ground_distance_m: Values) -> NDArray[np.float64]:
    """How far below the horizon the antenna sees the phone, on level ground."""
    return np.asarray(np.degrees(np.arctan2(antenna_height_m - PHONE_HEIGHT_M, ground_distance_m)))
