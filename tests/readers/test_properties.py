from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsleuth
from cellsleuth.drive.earth import distance_m
from cellsleuth.drive.network import Cell, Network
from cellsleuth.report.document import as_json
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.write import CLASSIC, as_question
from tests.support.questions import during, question

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
longitudes, latitudes = st.floats(-180, 180), st.floats(-75, 75)


@seeded
@given(longitudes, latitudes, st.floats(0, 360), st.floats(0, 50_000))
def test_distance_matches_the_geodesic(longitude, latitude, bearing, metres):
    end = Geodesic.WGS84.Direct(latitude, longitude, bearing, metres)
    measured = distance_m(longitude, latitude, end["lon2"], end["lat2"])
    assert measured == pytest.approx(metres, rel=0.006, abs=0.01)


@seeded
@given(longitudes, latitudes, st.floats(0, 360), st.integers(0, 20), st.randoms())
def test_a_pci_means_its_nearest_cell_within_reach(longitude, latitude, bearing, first_km, random):
    def cell(km):
        end = Geodesic.WGS84.Direct(latitude, longitude, bearing + 70 * km, 1000 * km + 500)
        return Cell(7, f"{km} km", end["lon2"], end["lat2"])

    cells = [Cell(7, "not surveyed"), *map(cell, range(first_km, 30))]
    network = Network(random.sample(cells, len(cells)), ())
    found = network.cell(7, longitude, latitude, np.nan)
    assert found == (cells[1] if first_km < 15 else None)
    assert network.pcis_within(10_000, longitude, latitude) == ({7} if first_km < 10 else set())


def disguised(scenario, shift_s, longitude, latitude, random):
    """The same drive at another time and place, with other PCIs and its cells reordered."""
    log = scenario.log
    origin = log.longitude[0], log.latitude[0]
    stretch = np.cos(np.radians(origin[1])) / np.cos(np.radians(latitude))

    def moved(east, north):
        turned = (longitude + (east - origin[0]) * stretch + 180) % 360 - 180
        return {"longitude": turned, "latitude": latitude + north - origin[1]}

    thirties = random.sample(range(100), 100)

    def renumbered(pci):
        return pci % 30 + 30 * np.take(thirties, np.nan_to_num(pci // 30).astype(int))

    log = replace(
        log,
        time_s=log.time_s + shift_s,
        pci=renumbered(log.pci),
        neighbor_pci=renumbered(log.neighbor_pci),
        **moved(log.longitude, log.latitude),
    )
    cells = [
        replace(cell, pci=int(renumbered(cell.pci)), **moved(cell.longitude, cell.latitude))
        for cell in random.sample(scenario.cells, len(scenario.cells))
    ]
    return replace(scenario, log=log, cells=tuple(cells))


def outcome(scenario):
    drops = cellsleuth.diagnose(scenario, mode="rules").drops
    return [(drop.cause, drop.label) for drop in drops]


disguises = st.tuples(
    st.floats(-1e9, 1e9),
    longitudes,
    latitudes.filter(lambda x: abs(x) > 0.1),
    st.randoms(use_true_random=True),
)


@seeded
@given(st.integers(0, 10**6), st.sampled_from(CLASSIC), disguises)
def test_time_place_numbering_and_order_change_no_simulated_verdict(seed, fault, disguise):
    scenario = cellsleuth.load(as_question(simulate(seed, fault)))
    assert outcome(disguised(scenario, *disguise)) == outcome(scenario)


@settings(seeded, max_examples=4)
@given(disguises)
def test_time_place_numbering_and_order_change_no_telelogs_verdict(telelogs, disguise):
    for item in telelogs:
        scenario = cellsleuth.load(item.question)
        assert outcome(disguised(scenario, *disguise)) == outcome(scenario)


QUESTION = question(prb=during(200, 90))
junk = st.one_of(
    st.text(max_size=4), st.sampled_from(["|", "\n", "-", "0", "1e9", ",", '"', "99999999999", ":"])
)


@settings(seeded, max_examples=600)
@given(st.lists(st.tuples(st.integers(0, len(QUESTION)), st.integers(0, 9), junk), max_size=3))
def test_a_damaged_question_gives_a_result_or_a_refusal(edits):
    text = QUESTION
    for position, cut, inserted in edits:
        text = text[:position] + inserted + text[position + cut :]
    with suppress(cellsleuth.InputError):
        assert '"schema": 1' in as_json([cellsleuth.diagnose(text, mode="rules")])
