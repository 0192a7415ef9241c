import json
import pickle
from collections import defaultdict
from dataclasses import astuple

import cloudpickle
import pytest
from python_calamine import CalamineWorkbook

import cellsleuth
from benchmarks.twin import outcomes
from cellsleuth.simulate.drives import simulate
from tests.support.network import (
    MIDDLE,
    TARGET_MBPS,
    changed,
    driven,
    loaded,
    seconds_lost,
    sound_network,
    written,
)

FAULTS = {
    "low_power": (MIDDLE, "power_dbm", 28),
    "wrong_azimuth": (MIDDLE, "azimuth_deg", 90),
    "excessive_downtilt": (MIDDLE, "downtilt_deg", 16),
    "missing_neighbor": (11, "remove_neighbor", MIDDLE),
    "handover_threshold_high": (11, "a3_offset_db", 13),
}
DECOYS = (12, "power_dbm", 30), (30, "downtilt_deg", 15), (21, "a3_offset_db", 11)
"""Settings as odd as a fault's, on sectors that face away from the road."""


def network_with(*faults):
    return changed(sound_network(), *DECOYS, *(FAULTS[fault] for fault in faults))


def diagnosed(folder, network, rows=None, **options):
    return cellsleuth.diagnose(loaded(folder, network, rows), mode="rules", **options)


def longest(diagnosis):
    return max(diagnosis.drops, key=lambda verdict: verdict.drop.seconds)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_plan_mends_the_faulty_cell_and_no_other(tmp_path, fault):
    network = network_with(fault)
    diagnosis = diagnosed(tmp_path, network)
    plan = diagnosis.plan
    assert longest(diagnosis).cause == fault
    assert {change.pci for change in plan.changes} == {FAULTS[fault][0]}
    again_s = seconds_lost(driven(changed(network, *map(astuple, plan.changes))))
    assert again_s <= plan.seconds_before / 4
    assert plan.seconds_after == pytest.approx(again_s, abs=3)
    assert {v.fix.change for v in diagnosis.drops if v.fix} <= {*plan.changes, None}


@pytest.mark.parametrize(
    ("trouble", "cause"), [("blocked", "weak_coverage"), ("loaded", "low_prb")]
)
def test_a_hole_or_load_gets_no_change(tmp_path, trouble, cause):
    network = network_with()
    diagnosis = diagnosed(tmp_path, network, driven(network, **{trouble: range(30, 40)}))
    assert (longest(diagnosis).cause, longest(diagnosis).fix.change) == (cause, None)
    assert diagnosis.plan.changes == ()


def test_an_odd_setting_of_the_serving_cell_is_not_blamed_for_a_hole(tmp_path):
    network = changed(sound_network(), (MIDDLE, "power_dbm", 36))
    diagnosis = diagnosed(tmp_path, network, driven(network, blocked=range(32, 39)))
    (check,) = (c for c in longest(diagnosis).checks if c.cause.name == "low_power")
    assert check.status == "ruled_out"
    assert "undoing that in the twin does not remove the drop" in check.finding


def test_a_handover_margin_that_is_wrong_everywhere_is_still_found(tmp_path):
    network = changed(sound_network(), *((pci, "a3_offset_db", 13) for pci in sound_network()))
    diagnosis = diagnosed(tmp_path, network)
    assert longest(diagnosis).cause == "handover_threshold_high"
    assert diagnosis.plan.seconds_after < diagnosis.plan.seconds_before / 2


def test_a_missing_neighbor_is_mended_though_it_is_busy_only_during_the_drop():
    scenario = simulate(0, "missing_neighbor")
    plan = cellsleuth.diagnose(scenario, mode="rules").plan
    again = simulate(0, "missing_neighbor", plan.changes).log.throughput_mbps
    assert plan.actions[0].seconds_won > 3
    assert again.min() >= scenario.threshold_mbps


@pytest.mark.parametrize("fault", ["excessive_downtilt", "missing_neighbor"])
def test_the_shipped_model_is_not_misled_by_the_twins_figures(tmp_path, fault):
    verdict = longest(cellsleuth.diagnose(loaded(tmp_path, network_with(fault))))
    assert verdict.cause == fault
    assert verdict.first_cause in (fault, None)


def test_a_cause_that_the_user_ignores_gets_no_change(tmp_path):
    diagnosis = diagnosed(tmp_path, network_with("low_power"), intent="ignore low power")
    assert "power_dbm" not in {change.setting for change in diagnosis.plan.changes}


def test_one_plan_covers_several_roads_even_from_other_processes(tmp_path):
    network = network_with("low_power")
    roads = [diagnosed(tmp_path, network, driven(network, north_m)) for north_m in (0, -40)]
    plan = cellsleuth.plan(pickle.loads(cloudpickle.dumps(road)) for road in roads)
    assert [astuple(change) for change in plan.changes] == [(MIDDLE, "power_dbm", 43)]
    assert plan.seconds_before == sum(road.plan.seconds_before for road in roads)
    assert plan.actions[0].seconds_won > roads[0].plan.actions[0].seconds_won


def test_the_command_prints_the_plan_and_writes_it_for_a_crew(cli, tmp_path):
    log, cells, config = written(tmp_path, network_with("low_power"))
    command = ["diagnose", log, "--cells", cells, "--config", config, "--mode", "rules"]
    command += [
        "--threshold",
        str(TARGET_MBPS),
        "--what-if",
        "11:tilt=6",
        "--what-if",
        "11:ttt=320",
    ]
    _, text, _ = cli(*command, "--report", tmp_path / "plan.xlsx")
    assert "1. On PCI 20, set the power from 28 to 43 dBm. That should win" in text
    header, row = (
        CalamineWorkbook.from_path(tmp_path / "plan.xlsx").get_sheet_by_name("Plan").to_python()
    )
    crew = dict(zip(header, row, strict=True))
    assert (crew["site"].upper(), crew["pci"], crew["old_value"], crew["new_value"]) == (
        "B",
        20,
        28,
        43,
    )
    document = json.loads(cli(*command, "--json")[1])
    plan, what_if = document["plan"], document["what_if"]
    assert plan["changes"] == [{"pci": MIDDLE, "setting": "power_dbm", "value": 43}]
    assert [c["setting"] for c in what_if["changes"]] == ["downtilt_deg", "time_to_trigger_ms"]
    assert plan["seconds_after"] < what_if["seconds_after"]
    assert max(document["drops"], key=lambda d: d["seconds"])["fix"]["change"] in plan["changes"]
    assert plan["seconds_before"] == what_if["seconds_before"]


def test_faults_and_second_drives_from_ns3_are_foreseen(development_data):
    scores = defaultdict(list)
    for folder in sorted((development_data / "ns3").iterdir()):
        for figure, right in outcomes(folder):
            scores[figure].append(right)
    shares = {figure: sum(flags) / len(flags) for figure, flags in scores.items()}
    assert shares.pop("Faults that are the cause with the most seconds") >= 0.95
    assert shares.pop("Networks with no faulty setting that get no change") >= 0.96
    assert len(shares) == 4
    assert min(shares.values()) >= 0.8
