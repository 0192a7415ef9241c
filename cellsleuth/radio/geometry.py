"""Angles between an antenna and a phone."""

import numpy as np

from cellsleuth.drive.earth import EARTH_RADIUS_M, Values
from cellsleuth.drive.log import Floats

PHONE_HEIGHT_M = 1.5


def depression_deg(antenna_height_m: Values, ground_distance_m: Values) -> Floats:
    """How far below the horizon the antenna sees the phone, on level ground."""
    return np.asarray(np.degrees(np.arctan2(antenna_height_m - PHONE_HEIGHT_M, ground_distance_m)))


def turn_deg(from_deg: Values, to_deg: Values) -> Floats:
    """The shorter turn from one bearing to another, positive if clockwise."""
    return np.asarray((np.subtract(to_deg, from_deg) + 180) % 360 - 180)


def offset_m(
    from_longitude: Values, from_latitude: Values, longitude: Values, latitude: Values
) -> tuple[Floats, Floats]:
    """How far east and north a place lies, on a flat map. It holds over a cell's range."""
    middle = np.radians(np.add(from_latitude, latitude) / 2)
    east = np.radians(turn_deg(from_longitude, longitude)) * np.cos(middle)
    north = np.radians(np.subtract(latitude, from_latitude))
    return np.asarray(EARTH_RADIUS_M * east), np.asarray(EARTH_RADIUS_M * north)
