"""Positions and distances on the Earth."""

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS_M = 6_371_008.8

type Values = float | NDArray[np.float64]


def distance_m(
    longitude_a: Values, latitude_a: Values, longitude_b: Values, latitude_b: Values
) -> NDArray[np.float64]:
    """Great-circle distance, which is within 0.6% of the WGS 84 geodesic."""
    north_a, north_b = np.radians(latitude_a), np.radians(latitude_b)
    east = np.radians(np.subtract(longitude_b, longitude_a))
    haversine = (
        np.sin((north_b - north_a) / 2) ** 2
        + np.cos(north_a) * np.cos(north_b) * np.sin(east / 2) ** 2
    )
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(haversine, 1))))


def direction(longitude: Values, latitude: Values) -> NDArray[np.float64]:
    """A unit vector from the Earth's centre, for ranking many places by one matrix product."""
    east, north = np.radians(longitude), np.radians(latitude)
    level = np.cos(north)
    return np.array([level * np.cos(east), level * np.sin(east), np.sin(north)]).T


def blank_null_island(longitude: NDArray[np.float64], latitude: NDArray[np.float64]) -> None:
    """Receivers without a fix, and site sheets without a survey, write 0, 0."""
    unknown = (longitude == 0) & (latitude == 0)
    longitude[unknown] = latitude[unknown] = np.nan
