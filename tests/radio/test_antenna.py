import numpy as np
import pytest

from cellsleuth.drive.earth import distance_m
from cellsleuth.radio.antenna import Pattern
from cellsleuth.radio.geometry import offset_m, turn_deg


def test_the_antenna_loses_3_db_at_each_beam_edge_and_at_most_30():
    gains = Pattern().gain_db(np.array([0, 32.5, 360, 180]), np.array([0, 0, -3, 0]), 6)
    assert gains == pytest.approx([0, -3, -3, -30])


def test_a_turn_is_the_shorter_one_and_arrives():
    start, end = np.random.default_rng(0).uniform(-720, 720, (2, 500))
    turn = turn_deg(start, end)
    assert np.abs(turn).max() <= 180
    assert np.cos(np.radians(start + turn - end)) == pytest.approx(1)


def test_the_flat_map_keeps_distances_within_a_cell_even_across_the_date_line():
    rng = np.random.default_rng(1)
    longitude, latitude = rng.choice((179.99, 10, -179.99), 500), rng.uniform(-70, 70, 500)
    east, north = rng.uniform(-0.05, 0.05, (2, 500))
    places = longitude, latitude, (longitude + east + 180) % 360 - 180, latitude + north
    assert np.hypot(*offset_m(*places)) == pytest.approx(distance_m(*places), rel=1e-3)
