from functools import reduce
from statistics import mean

import pytest

import cellsleuth
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.radio.changes import parse_change
from cellsleuth.simulate.drives import simulate
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import call
from tests.support.network import MIDDLE, changed, driven, loaded, seconds_lost, sound_network

WEAK = changed(sound_network(), (MIDDLE, "power_dbm", 28))


def predicted(scenario, *changes):
    return cellsleuth.diagnose(reduce(cellsleuth.what_if, changes, scenario), mode="rules").what_if


@pytest.mark.parametrize(
    "changes",
    [
        [(MIDDLE, "power_dbm", 43)],
        [(MIDDLE, "power_dbm", 25)],
        [(MIDDLE, "power_dbm", 43), (MIDDLE, "downtilt_deg", 14)],
        [(MIDDLE, "power_dbm", 43), (11, "a3_offset_db", 6)],
        [(11, "azimuth_deg", 110)],
        [(30, "downtilt_deg", 9)],
    ],
)
def test_a_what_if_foresees_the_second_drive(tmp_path, changes):
    again = driven(changed(WEAK, *changes))
    prediction = predicted(loaded(tmp_path, WEAK), *("{}:{}={}".format(*c) for c in changes))
    assert prediction.seconds_before == seconds_lost(driven(WEAK))
    assert prediction.seconds_after == pytest.approx(seconds_lost(again), abs=3)
    after = prediction.drive.after
    assert after.rsrp_dbm == pytest.approx(mean(r["Serving RSRP (dBm)"] for r in again), abs=1)
    assert after.sinr_db == pytest.approx(mean(r["Serving SINR (dB)"] for r in again), abs=1)


def test_a_setting_that_keeps_its_value_changes_nothing(tmp_path):
    drive = predicted(loaded(tmp_path, WEAK), f"{MIDDLE}:power=28").drive
    assert drive.after == drive.before


def test_the_tool_predicts_several_changes_and_turns_past_north(tmp_path):
    analysis = Analysis(loaded(tmp_path, WEAK), default_profile())
    asked = {"setting": "azimuth", "by": -5, "pci": MIDDLE, "also": f"{MIDDLE}:power=43"}
    answer = call(analysis, "what_if", asked)
    assert [change["value"] for change in answer.data["changes"]] == [355, 43]
    assert answer.data["in_drop"]["after"]["pci"] == MIDDLE
    assert answer.data["seconds_after"] < answer.data["seconds_before"] / 2
    assert answer.data["cause_before"] == "low_power" != answer.data["cause"]
    assert "Predicted in the drop: time lost" in answer.text
    assert "In all, that should win" in answer.text


def test_a_what_if_on_another_cell_leaves_the_verdict_as_driven(tmp_path):
    scenario = cellsleuth.what_if(loaded(tmp_path, WEAK), "11:power=60")
    drops = cellsleuth.diagnose(scenario, mode="rules").drops
    assert max(drops, key=lambda verdict: verdict.drop.seconds).cause == "low_power"


def test_a_what_if_that_blinds_a_sector_says_what_the_area_loses(tmp_path):
    analysis = Analysis(loaded(tmp_path, WEAK), default_profile())
    answer = call(analysis, "what_if", {"setting": "tilt", "value": 25, "pci": 12})
    assert "less of the area around PCI 12" in answer.text


@pytest.mark.parametrize("change", ["20:tilt=90", "20:height=0", "20:add=20", "20:add=777"])
def test_an_impossible_value_is_refused(tmp_path, change):
    with pytest.raises(cellsleuth.InputError):
        cellsleuth.what_if(loaded(tmp_path, WEAK), change)


def scrambled(rows):
    for second, row in enumerate(rows):
        row["Serving SINR (dB)"] += 9 * (-1) ** second
    return rows


@pytest.mark.parametrize(
    ("rows", "reason"),
    [(driven(WEAK)[20:45], "it takes 30 s"), (scrambled(driven(WEAK)), "misses the logged SINR")],
)
def test_a_short_log_or_a_poor_fit_predicts_and_plans_nothing(tmp_path, rows, reason):
    scenario = loaded(tmp_path, WEAK, rows)
    prediction = predicted(scenario, f"{MIDDLE}:power=43")
    assert prediction.seconds_after is None
    assert reason in prediction.objection
    plan = cellsleuth.diagnose(scenario, mode="rules").plan
    assert (plan.changes, plan.seconds_after) == ((), None)


def test_a_table_that_contradicts_the_log_predicts_nothing(tmp_path):
    turned = [(pci, "azimuth_deg", (cell["azimuth_deg"] + 100) % 360) for pci, cell in WEAK.items()]
    scenario = loaded(tmp_path, changed(WEAK, *turned), driven(WEAK))
    assert "misses the sectors' levels" in predicted(scenario, f"{MIDDLE}:power=43").objection


def test_a_setting_that_the_twin_lacks_is_not_predicted(tmp_path):
    prediction = predicted(loaded(tmp_path, WEAK), f"{MIDDLE}:pci=500")
    assert (prediction.seconds_after, prediction.objection) == (
        None,
        "the twin has no PCI collisions",
    )


def test_without_a_twin_a_tilt_moves_by_four_degrees_at_most():
    scenario = simulate(1, "overshooting")
    diagnosis = cellsleuth.diagnose(scenario, mode="rules")
    change = diagnosis.drops[0].fix.change
    assert diagnosis.not_predicted
    assert change.value == scenario.cell(change.pci, 0).downtilt_deg + 4
    assert "drive again" in diagnosis.drops[0].fix.action


@pytest.mark.parametrize(
    ("short", "setting"),
    [("h", "height_m"), ("a3", "a3_offset_db"), ("pc", "pci"), ("ttt", "time_to_trigger_ms")],
)
def test_a_short_name_keeps_its_setting(short, setting):
    assert parse_change(f"1:{short}=3").setting == setting
