"""The parts of the ns-3 benchmark that need no ns-3."""

import copy
from random import Random

import numpy as np
import pytest

from benchmarks.ns3.budget import estimate
from benchmarks.ns3.cases import Case, candidates
from benchmarks.ns3.channel import ATTACH_S, Road, antenna_gain_db
from benchmarks.ns3.faults import SETTING_FAULTS, Fault, fault_changes
from benchmarks.ns3.methods import Answer, baseline_answer
from benchmarks.ns3.network import Change, Network, random_network
from benchmarks.ns3.scenes import Scene
from benchmarks.ns3.score import LostTime, Outcome, figures

ROAD = Road(east_m=0, north_m=0, heading_deg=0, speed_kmh=60)


def regular_network():
    """Every site alike, with no pointing error."""
    alike = {"downtilt_deg": 6, "power_dbm": 46, "a3_offset_db": 1, "time_to_trigger_ms": 160}
    cells = [
        copy.replace(
            cell, azimuth_deg=index % 3 * 120, azimuth_error_deg=0, downtilt_error_deg=0, **alike
        )
        for index, cell in enumerate(random_network(Random(0)).cells)
    ]
    return Network(tuple(cells), terrain_seed=0)


NETWORK = regular_network()
CELL, SIBLING, OTHER_SITE = NETWORK.cells[0], NETWORK.cells[1], NETWORK.cells[3]


def case_of(fault, seed=0):
    injected = fault_changes(fault, CELL, OTHER_SITE, Random(seed))
    return Case(seed, fault, tuple(injected), Scene(NETWORK, (), ROAD, ROAD, 2.5), ROAD)


def outcome(changed=CELL, road=(8, 0), second_road=(0, 0), predicted_s=None):
    changes = (Change(changed.pci, "power_dbm", 46),) if changed else ()
    answer = Answer("low_power", changes, predicted_s)
    return Outcome(case_of(Fault.LOW_POWER), answer, LostTime(*road), LostTime(*second_road))


def loss_db(azimuth_deg, under_beam_deg):
    gains = antenna_gain_db(CELL, np.array([0, azimuth_deg]), 6 + np.array([0, under_beam_deg]))
    return gains[0] - gains[1]


def test_the_antenna_is_3_db_down_at_the_beamwidths_of_the_cell_table():
    assert loss_db(CELL.horizontal_beamwidth_deg / 2, 0) == pytest.approx(3, abs=0.15)
    assert loss_db(0, CELL.vertical_beamwidth_deg / 2) == pytest.approx(3, abs=0.15)


def test_the_antenna_has_the_first_null_and_side_lobe_of_a_uniform_array():
    assert loss_db(0, 1.14 * CELL.vertical_beamwidth_deg) > 20
    assert loss_db(0, 1.65 * CELL.vertical_beamwidth_deg) == pytest.approx(13, abs=1)


@pytest.mark.parametrize("fault", SETTING_FAULTS)
def test_the_repair_gives_back_the_sound_network(fault):
    case = case_of(fault)
    assert case.faulty != NETWORK
    assert case.faulty.changed(case.repair) == NETWORK


@pytest.mark.parametrize("fault", SETTING_FAULTS)
@pytest.mark.parametrize("seed", range(3))
def test_the_baseline_finds_the_one_odd_row_of_a_regular_network(fault, seed):
    case = case_of(fault, seed)
    answer = baseline_answer(case.faulty)
    assert answer.cause in fault.causes
    assert set(answer.changes) & set(case.repair)


@pytest.mark.parametrize("fault", [Fault.CELL_LOAD, Fault.SOURCE_THROTTLE, Fault.COVERAGE_HOLE])
def test_an_incident_loses_time_only_on_its_stretch_and_changes_no_setting(fault):
    case = next(candidates(1, fault))
    incident = case.road.incident
    lost = np.flatnonzero(estimate(case.faulty, case.road).mbps < case.scene.target_mbps) + ATTACH_S
    assert case.faulty == case.sound
    assert len(lost) >= 4
    assert incident.start_s <= lost.min() <= lost.max() <= incident.end_s


def test_a_network_with_no_faulty_setting_is_scored_apart():
    needless = Answer("low_power", (Change(CELL.pci, "power_dbm", 49),))
    scored = figures([outcome(), Outcome(case_of(Fault.NONE), needless, LostTime(0, 0), None)])
    assert scored["Mended, with no change on an innocent site"] == "1 of 1"
    assert scored["No faulty setting: changed"] == "1 of 1"
    assert scored["No faulty setting: right cause"] == "0 of 1"


def test_three_quarters_of_the_lost_time_is_enough():
    assert outcome(road=(8, 2)).is_success
    assert not outcome(road=(8, 3)).is_success


def test_a_cure_from_another_site_is_no_success():
    assert outcome(changed=SIBLING).is_success
    assert not outcome(changed=OTHER_SITE).is_success


def test_one_more_lost_second_on_either_road_is_worse():
    assert outcome(road=(8, 9)).is_worse
    assert outcome(second_road=(0, 1)).is_worse
    assert not outcome(road=(8, 8), second_road=(3, 3)).is_worse


def test_a_plan_with_no_change_is_left_out_of_the_prediction_error():
    scored = figures(
        [
            outcome(road=(8, 1), predicted_s=0),
            outcome(road=(8, 4), predicted_s=0),
            outcome(changed=None, road=(8, 8), predicted_s=8),
        ]
    )
    assert scored["Predicted seconds within 1 s"] == "1 of 2"
    assert scored["Mean error of the predicted seconds"] == "2.5 s"
