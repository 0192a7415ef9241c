"""The default target, and the assessment that rests on it."""

import json

import numpy as np
import pytest

import cellsleuth
from cellsleuth.drive.log import make_log
from cellsleuth.drive.lost_time.assessment import assess
from cellsleuth.drive.lost_time.target import with_derived_target
from cellsleuth.drive.scenario import Scenario
from tests.support.logs import over, rows, write

POOR = {"RSRP": -119, "SINR": -5}


def outcome(diagnosis):
    return diagnosis.assessment, [(v.cause, v.drop.seconds) for v in diagnosis.drops]


def test_a_loaded_link_with_no_drop_is_good(diagnosed):
    assert outcome(diagnosed(rows())) == ("good", [])


@pytest.mark.parametrize("good_s", [3, 12])
def test_a_minority_of_good_samples_sets_the_target(diagnosed, good_s):
    good = f"s0_{good_s}"
    table = rows(over(30, **{good: 400}), RSRP=over(-118, **{good: -80}), SINR=None)
    diagnosis = diagnosed(table)
    assert diagnosis.threshold_mbps == 200
    assert outcome(diagnosis) == ("drops", [("weak_coverage", 60 - good_s)])


@pytest.mark.parametrize(
    ("good_s", "radio"),
    [(30, {}), (30, {"rsrp_dbm": (-84, -107)}), (4, {"rsrp_dbm": (-84, -107)}),
     (4, {"sinr_db": (19, 3)})],
)  # fmt: skip
def test_dips_do_not_hide_a_mostly_bad_drive(lost, good_s, radio):
    rng = np.random.default_rng(0)
    columns = {name: np.repeat(levels, (good_s, 500)) for name, levels in radio.items()}
    mbps = np.repeat((300, 25), (good_s, 500)) * rng.normal(1, 0.08, good_s + 500)
    for dip_s in 0, 5, 20, 100, 200:
        first = rng.integers(good_s, 290)
        mbps[first : first + dip_s] *= 0.2
        assert lost(mbps, **columns) == ("drops", 500)


@pytest.mark.parametrize(
    ("radio", "cause"),
    [
        ({"RSRP": -108, "SINR": 2}, "weak_coverage"),
        ({"RSRP": -108, "SINR": None}, "weak_coverage"),
        ({"SINR": 1, "MCS": 2}, "interference"),
        ({"SINR": None, "MCS": 2, "BLER": 35}, "interference"),
    ],
)
def test_a_slow_drive_on_a_marginal_link_is_poor(diagnosed, radio, cause):
    assert outcome(diagnosed(rows([7] * 60, **radio))) == ("poor_throughout", [(cause, 60)])


def test_a_long_fallback_is_lost(diagnosed):
    table = rows(over(20, s0_4=300, s30_33=8), Technology=over("LTE", s0_4="5G"))
    assert outcome(diagnosed(table)) == ("drops", [("technology_fallback", 56)])


def test_a_brief_peak_does_not_set_the_target_of_a_drive_with_its_own_drops(diagnosed):
    assert diagnosed(rows(over(20, s5_8=90, s30_35=2))).threshold_mbps == 10


@pytest.mark.parametrize("mbps", [[0], [0.03], [2, 2.4], [25, 30]])
def test_a_drive_with_no_good_stretch_is_poor_and_gets_its_cause(diagnosed, mbps):
    table = rows(mbps * (60 // len(mbps)), **POOR)
    assert outcome(diagnosed(table)) == ("poor_throughout", [("weak_coverage", 60)])


def test_a_test_that_runs_well_at_a_weak_signal_is_good(diagnosed):
    assert outcome(diagnosed(rows(over(30, s0_15=0), RSRP=-112, SINR=6))) == ("good", [])


def test_a_drive_that_never_meets_a_given_target_is_poor(diagnosed):
    assert diagnosed(rows(), threshold_mbps=500).assessment == "poor_throughout"


@pytest.mark.parametrize("mbps", [[0] * 60, [0.6] * 60, [2.5] * 60, over(0, s9_10=3, s40_44=0.4)])
def test_a_trickle_on_a_sound_link_is_not_a_good_drive(diagnosed, mbps):
    assert outcome(diagnosed(rows(mbps))) == ("link_not_loaded", [])


def test_a_light_load_that_meets_the_user_s_own_target_is_good(diagnosed):
    assert diagnosed(rows([0.6] * 60), threshold_mbps=0.5).assessment == "good"


@pytest.mark.parametrize(
    ("table", "assessment", "words"),
    [
        (rows([0.6] * 60), "link_not_loaded", "never loaded"),
        (rows([2] * 60, **POOR), "poor_throughout", "poor throughout"),
    ],
)
def test_every_output_gives_the_assessment(cli, tmp_path, table, assessment, words):
    log = write(tmp_path / "log.csv", table)
    text = cli("diagnose", log, "--mode", "rules")[1]
    assert words in text
    assert "healthy" not in text
    document = json.loads(cli("diagnose", log, "--mode", "rules", "--json")[1])
    assert document["logs"][0]["assessment"] == assessment
    tools = {tool.name: tool for tool in cellsleuth.langchain_tools(cellsleuth.load(log))}
    assert words in tools["diagnose"].invoke({})


def assessed(mbps, rsrp, target):
    log = make_log(time_s=np.arange(mbps.size, dtype=float), throughput_mbps=mbps, rsrp_dbm=rsrp)
    scenario = Scenario(log, (), target)
    return assess(scenario if target else with_derived_target(scenario))


@pytest.mark.parametrize("target", [None, 100])
def test_making_samples_worse_never_turns_a_drive_with_drops_into_a_good_one(target):
    """The first seconds are left as they are: without them, no log shows that a test had begun
    and what the link can carry. Silence comes with an outage, or it could be the test's end."""
    rng = np.random.default_rng(0)
    for _ in range(200):
        size = rng.integers(30, 300)
        mbps, rsrp = rng.uniform(190, 210, size), rng.uniform(-90, -80, size)
        first = rng.integers(4, size - 3)
        mbps[first : first + rng.integers(2, 20)] = rng.uniform(2, 45)
        assert assessed(mbps, rsrp, target) == "drops"
        for _ in range(6):
            first = rng.integers(4, size)
            worse = slice(first, first + rng.integers(1, 2 * size), rng.choice([1, 1, 2, 7]))
            mbps[worse] *= rng.choice([0, 0.003, 0.1, 0.45, 0.8])
            rsrp[worse] -= rng.choice([0, 8, 30])
            rsrp[mbps < 1] = np.minimum(rsrp[mbps < 1], -121)
            assert assessed(mbps, rsrp, target) != "good"
