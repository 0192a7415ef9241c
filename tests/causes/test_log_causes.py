import json

import pytest

import cellsleuth
from tests.support.logs import START, diagnose, over, rows, write
from tests.support.questions import question, verdict

LOW = over(200, s20_26=30)
NEIGHBOR = {"Neighbor_1_PCI": 103, "Neighbor_1_RSRP": over(-100, s20_26=-75)}


def during(usual, low):
    return over(usual, s20_26=low)


@pytest.fixture
def drop(tmp_path):
    def run(mbps=LOW, tables=(), **columns):
        files = {
            role: write(tmp_path / f"{role}.csv", table) for role, table in dict(tables).items()
        }
        return diagnose(write(tmp_path / "log.csv", rows(mbps, **columns)), **files).drops[0]

    return run


@pytest.mark.parametrize(
    ("cause", "columns"),
    [
        ("weak_coverage", {"RSRP": during(-80, -112), "SINR": during(20, -2)}),
        ("interference", {"SINR": during(20, -2)}),
        ("technology_fallback", {"Technology": during("5G-NR_NSA", "HSPA+")}),
        ("connection_loss", {"Event": over("", s21_22="e-RAB Drop")}),
        ("connection_loss", {"Event": over("", s21_22="NR_RADIO_LINK_FAILURE")}),
        ("insufficient_traffic", {"Event": over("Hold", s21_22="Reconfig (reestablishPDCP)")}),
        ("connection_loss", {"Technology": during("LTE", "No service")}),
        ("pdcch_congestion", {"CCE_Fail_Rate": during(0.1, 0.6), "Grants": during(1600, 600)}),
        ("insufficient_traffic", {"Grants": during(1600, 300), "PRBs": during(260, 50)}),
        ("low_prb", {"Grants": 1600, "PRBs": during(260, 50)}),
        ("handover_interruption", {"mbps": over(200, s20_21=30), "LTE_PCI": over(1, s20_60=2)}),
        ("insufficient_traffic", {"mbps": during(200, 80)}),
        ("undetermined", {"RSRP": None, "SINR": None}),
    ],
)
def test_causes_that_need_only_the_log(drop, cause, columns):
    assert drop(**columns).cause == cause


def test_a_weak_signal_explains_nothing_where_the_log_is_good_at_that_level(drop):
    assert drop(RSRP=-110).cause == "insufficient_traffic"


def test_a_radio_cause_explains_nothing_where_the_link_did_not_suffer(drop):
    conflict = NEIGHBOR | {"Neighbor_1_PCI": 130}
    assert drop(MCS=during(20, 6), **conflict).cause == "pci_mod30_conflict"
    assert drop(MCS=20, **conflict).cause == "insufficient_traffic"


def test_a_neighbor_on_another_frequency_does_not_interfere(drop):
    conflict = NEIGHBOR | {"Neighbor_1_PCI": 130, "ARFCN": 1, "SINR": during(20, 0)}
    causes = [drop(Neighbor_1_ARFCN=arfcn, **conflict).cause for arfcn in (1, 2)]
    assert causes == ["pci_mod30_conflict", "interference"]


def test_a_mod_3_collision_contributes_to_interference_and_the_fix_names_the_cell(drop):
    result = drop(SINR=during(20, -2), **NEIGHBOR)
    assert (result.cause, result.contributing) == ("interference", ("pci_mod3_collision",))
    assert "PCI 103" in result.fix.action


def test_a_tenth_fewer_prbs_do_not_explain_a_collapse(drop):
    assert drop(PRBs=during(128, 108)).cause != "low_prb"


@pytest.mark.parametrize(
    ("offset", "listed", "cause", "change"),
    [
        (6, "7 8", "missing_neighbor", "100:add_neighbor=103"),
        (14, "[5_1_7,6_1_103]", "handover_threshold_high", "100:a3_offset_db=3"),
    ],
)
def test_configuration_from_a_file_explains_a_missed_handover(drop, offset, listed, cause, change):
    header = ["PCI", "A3Offset(0.5dB)", "A3Hyst(0.5dB)", "Neighbors"]
    result = drop(tables={"config": [header, [100, offset, 2, f'"{listed}"']]}, **NEIGHBOR)
    assert (result.cause, str(result.fix.change)) == (cause, change)


def test_a_neighbor_list_of_names_does_not_make_every_pci_missing(drop):
    config = [["PCI", "Neighbors"], [100, "SITE12_A;4711-2"]]
    assert drop(tables={"config": config}, **NEIGHBOR).checks[0].status == "unknown"


@pytest.mark.parametrize(("other_site_km", "cause"), [(0.3, "overshooting"), (2, "weak_coverage")])
def test_a_cell_overshoots_only_where_another_site_is_much_nearer(drop, other_site_km, cause):
    cells = [["PCI", "Lon", "Lat"], [100, 8, 50.02], [7, 8, 50 - other_site_km / 111]]
    place = {"tables": {"cells": cells}, "Lon": 8, "Lat": 50, "PCI": during(7, 100)}
    assert drop(RSRP=during(-90, -104), **place).cause == cause


def test_signalling_from_a_file_joins_the_timeline(drop):
    events = [["Time", "Event Name"], [f"{START}21.5", "NRRRCReestablishAttempt"]]
    assert drop(tables={"signaling": events}).cause == "connection_loss"


def test_an_undetermined_drop_still_says_what_fell_and_what_would_settle_it(drop):
    result = drop(during(200, 80), MCS=during(20, 12), Rank=4, BLER=during(9, 10), RSRP=None)
    assert result.cause == "undetermined"
    assert "worse: MCS 20 to 12; unchanged: rank, BLER; not known: grants" in result.explanation
    assert "Unknown without the CCE failure rate: PDCCH congestion" in result.explanation


def test_the_tilt_that_is_advised_clears_the_check_in_a_what_if():
    scenario = cellsleuth.load(question(cells={"tilt": 12}))
    change = verdict(scenario).fix.change
    # The phone is 7.7 degrees down, and the lobe is 6 wide.
    assert (change.pci, change.setting, change.value) == (100, "downtilt_deg", 9)
    assert verdict(cellsleuth.what_if(scenario, str(change))).cause == "undetermined"
    assert verdict(scenario).cause == "excessive_downtilt"


def test_the_pci_that_is_advised_clears_the_conflict_in_a_what_if():
    scenario = cellsleuth.load(question(neighbor=130, neighbor_rsrp=-84))
    change = verdict(scenario).fix.change
    assert all(change.value % modulus != 100 % modulus for modulus in (3, 4, 30))
    assert verdict(cellsleuth.what_if(scenario, str(change))).cause == "undetermined"


@pytest.mark.parametrize(
    "change",
    ["100:colour=3", "7:tilt=3", "100:a3=3", "tilt", "100:tilt=400", "100:pci=1.5", "100:pci=201"],
)
def test_a_what_if_that_cannot_be_applied_is_refused(change):
    with pytest.raises(cellsleuth.InputError):
        cellsleuth.what_if(cellsleuth.load(question()), change)


def test_several_logs_end_in_one_ranking_by_seconds_lost(cli, tmp_path):
    here = {"Longitude": 8, "Latitude": 50}
    weak = rows(LOW, RSRP=during(-80, -115), **here)
    noisy = rows(over(200, s10_30=30), PCI=7, SINR=over(20, s10_30=-2), **here)
    paths = write(tmp_path / "a.csv", weak), write(tmp_path / "b.csv", noisy)
    document = json.loads(cli("diagnose", *paths, "--json")[1])
    ranked = {by: [(x["name"], x["seconds"]) for x in v] for by, v in document["summary"].items()}
    assert ranked == {
        "by_cell": [("PCI 7", 20), ("PCI 100", 6)],
        "by_place": [("50.00000, 8.00000", 26)],
        "by_cause": [("interference", 20), ("weak_coverage", 6)],
    }
    text = cli("diagnose", *paths)[1]
    assert "Target: 100 Mbps (50% of the log's good level of 200 Mbps)" in text
    assert "throughput_mbps = DL Throughput (Mbps)" in text
    assert "Drop 1, 09:30:10, 20 s at 30 Mbps on PCI 7: interference (C16)" in text


def test_a_healthy_log_says_so_and_a_mapping_file_names_its_columns(cli, tmp_path):
    table = rows()
    table[0][1] = "Goodput"
    (tmp_path / "map.toml").write_text('throughput = "Goodput [Mbps]"')
    log = write(tmp_path / "log.csv", table)
    assert "healthy" in cli("diagnose", log, "--columns", tmp_path / "map.toml")[1]
