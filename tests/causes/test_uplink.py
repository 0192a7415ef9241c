import json

import pytest

import cellsleuth
from tests.support import logs
from tests.support.logs import over

UP = "UL Throughput (Mbps)"
SLOW = over(40, s20_30=4)


def upload(tmp_path, **columns):
    """A healthy upload with its acknowledgements coming down, but for ten slow seconds."""
    healthy = {UP: SLOW, "UL MCS": 24, "PUSCH PRBs": 90, "DL MCS": 2, "DL PRBs": 3}
    table = logs.rows(0.8, **healthy | {name.replace("_", " "): v for name, v in columns.items()})
    return logs.write(tmp_path / "log.csv", table)


def verdict(path):
    (found,) = logs.diagnose(path).drops
    return found


def test_an_upload_is_detected_and_says_so(cli, tmp_path):
    record = json.loads(cli("diagnose", upload(tmp_path), "--mode", "rules", "--json")[1])
    assert record["logs"][0]["direction"] == "uplink"
    assert "only the downlink" in record["logs"][0]["not_predicted"]
    assert record["drops"][0]["factors"]["mcs"]["good"] == 24


def test_acknowledgements_do_not_make_a_download_an_upload(tmp_path):
    table = logs.rows(over(200, s20_30=20), **{UP: over(4, s20_30=0.4)})
    diagnosis = logs.diagnose(logs.write(tmp_path / "log.csv", table))
    assert diagnosis.source.direction == "downlink"
    assert logs.spans(found.drop for found in diagnosis.drops) == [(20, 29)]


@pytest.mark.parametrize(("direction", "span"), [(None, (10, 14)), ("uplink", (45, 49))])
def test_in_a_log_of_both_tests_the_other_one_is_no_drop(tmp_path, direction, span):
    down, up = over(200, s10_15=20, s30_60=1), over(40, s0_30=3, s45_50=6)
    path = logs.write(tmp_path / "log.csv", logs.rows(down, **{UP: up}))
    diagnosis = logs.diagnose(path, direction=direction)
    assert logs.spans(found.drop for found in diagnosis.drops) == [span]
    assert any("also has" in note for note in diagnosis.notes)


@pytest.mark.parametrize(
    ("direction", "down", "up"),
    [
        ("uplink", 100, over(20, s20_31=1)),
        ("uplink", 200, over(20, s20_31=1)),
        ("uplink", over(100, s20_31=12), over(20, s20_31=1)),
        ("downlink", over(100, s20_31=2), 20),
        ("downlink", over(500, s20_31=2), 20),
    ],
)
def test_a_test_that_runs_throughout_excuses_no_drop_of_the_other(tmp_path, direction, down, up):
    path = logs.write(tmp_path / "log.csv", logs.rows(down, **{UP: up}))
    diagnosis = logs.diagnose(path, direction=direction)
    assert logs.spans(found.drop for found in diagnosis.drops) == [(20, 30)]
    assert not diagnosis.pauses


def test_a_direction_that_the_log_lacks_is_refused(cli, tmp_path):
    path = logs.write(tmp_path / "log.csv", logs.rows())
    code, _, message = cli("diagnose", path, "--mode", "rules", "--direction", "uplink")
    assert (code, "no uplink throughput" in message) == (2, True)


def test_a_plain_throughput_column_is_of_the_direction_that_is_given(tmp_path):
    table = logs.rows(**{"DL Throughput (Mbps)": None, "Throughput (Mbps)": SLOW, "MCS": 20})
    scenario = cellsleuth.load(logs.write(tmp_path / "log.csv", table), direction="uplink")
    assert (scenario.source.direction, scenario.log.mcs[0]) == ("uplink", 20)


@pytest.mark.parametrize("power", [{"Tx_Power": over(15, s20_30=23)}, {"PHR": over(8, s20_30=-2)}])
def test_a_fade_at_full_power_is_coverage_though_only_the_prbs_fall(tmp_path, power):
    faded = {"RSRP": over(-80, s20_30=-87), "PUSCH_PRBs": over(90, s20_30=9)}
    found = verdict(upload(tmp_path, **faded, **power))
    assert found.cause == "weak_coverage"
    assert "full power" in found.explanation


def test_few_prbs_with_power_to_spare_are_load_even_at_a_weak_rsrp(tmp_path):
    faded = {"RSRP": over(-92, s20_30=-104), "PUSCH_PRBs": over(90, s20_30=9)}
    assert verdict(upload(tmp_path, **faded, PHR=12)).cause == "low_prb"


def test_a_low_mcs_at_a_steady_signal_is_interference_at_the_cell(tmp_path):
    found = verdict(upload(tmp_path, UL_MCS=over(24, s20_30=2)))
    assert found.cause == "interference"
    assert "uplink noise" in found.fix.action


def test_a_low_downlink_sinr_does_not_explain_a_slow_upload(tmp_path):
    path = upload(tmp_path, SINR=over(20, s20_30=-4), UL_MCS=None, PUSCH_PRBs=None)
    assert verdict(path).cause == "insufficient_traffic"


def test_the_leg_that_carries_the_upload_is_the_one_judged(tmp_path):
    legs = {
        "NR RSRP": -80,
        "NR UL MCS": 24,
        "NR UL Throughput (Mbps)": 1,
        "LTE RSRP": over(-85, s20_30=-115),
        "LTE UL MCS": over(22, s20_30=2),
        "LTE UL Throughput (Mbps)": SLOW,
    }
    table = logs.rows(**{"DL Throughput (Mbps)": None, "RSRP": None, "SINR": None} | legs)
    assert verdict(logs.write(tmp_path / "log.csv", table)).cause == "weak_coverage"


def test_the_real_uploads_need_no_options(development_data):
    edge, town = (logs.diagnose(development_data / "logs" / f"xcal_uplink_{n}.csv") for n in (1, 2))
    # The first crawls at -108 to -132 dBm. The second holds 9 to 23 Mbps until its last byte.
    assert (edge.assessment, edge.drops[0].cause) == ("poor_throughout", "weak_coverage")
    assert (town.source.direction, town.assessment) == ("uplink", "good")
