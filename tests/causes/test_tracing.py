"""A crossed limit is the cause only where it lost the throughput."""

import pytest

from tests.support.logs import diagnose, over, rows, write

LOW = over(200, s20_28=30)


def during(usual, low):
    return over(usual, s20_28=low)


@pytest.fixture
def drops(tmp_path):
    def run(mbps=LOW, config=None, **columns):
        tables = {"config": write(tmp_path / "config.csv", config)} if config else {}
        return diagnose(write(tmp_path / "log.csv", rows(mbps, **columns)), **tables).drops

    return run


FADE = {"RSRP": during(-88, -121), "SINR": during(16, -4), "MCS": during(19, 2)}


@pytest.mark.parametrize(
    ("cause", "columns"),
    [
        # 5G that comes after a drop cannot have caused it.
        ("weak_coverage", FADE | {"Technology": over("LTE", s40_60="NR")}),
        ("weak_coverage", FADE | {"Event": over("", s21_22="NR SCG Addition Failure")}),
        ("weak_coverage", FADE | {"Event": over("", s22_23="Radio Link Failure")}),
        ("interference", {"SINR": None, "MCS": during(22, 3), "BLER": during(8, 35)}),
        ("interference", {"RSRP": during(-96, -106), "SINR": during(23, -7), "MCS": during(20, 6)}),
        ("interference", {"SINR": during(13, -5), "MCS": during(15, 4), "PRBs": during(90, 25)}),
        ("undetermined", {"MCS": 22, "Rank": during(4, 1), "mbps": during(200, 50)}),
        ("interference", {"SINR": 13, "BLER": during(10, 55), "mbps": during(200, 90)}),
        # The phone hands over out of the drop, and not into it.
        ("interference", {"SINR": during(20, -3), "mbps": LOW, "PCI": over(1, s24_60=2)}),
    ],
)
def test_the_cause_is_the_one_that_carries_the_loss(drops, cause, columns):
    assert drops(**columns)[0].cause == cause


def test_a_slow_download_at_a_collapsed_mcs_is_not_load(drops):
    mbps = over(400, s20_40=5, s40_43=150)
    assert drops(mbps, SINR=None, MCS=over(22, s20_40=4, s40_43=14))[0].cause == "interference"


@pytest.mark.parametrize(("rsrp", "holds"), [(-72, False), (-93, True)])
def test_the_a2_threshold_is_the_cause_only_if_a2_was_entered(drops, rsrp, holds):
    config = [["PCI", "A2 Threshold (dBm)"], [100, -90]]
    moved = {"PCI": during(100, 7), "ARFCN": during(630000, 152650), "RSRP": rsrp}
    assert (drops(config=config, **moved)[0].cause == "inter_frequency_threshold") == holds


@pytest.mark.parametrize(
    ("offset_db", "wait_ms", "lead_db", "change"),
    [(7, 320, 6, "a3_offset_db"), (2, 5120, 4, "time_to_trigger_ms"), (5, 320, 16, None)],
)
def test_a3_settings_are_the_cause_only_while_they_hold_the_handover_back(
    drops, offset_db, wait_ms, lead_db, change
):
    header = ["PCI", "A3 Offset (dB)", "A3 Hysteresis (dB)", "Time to Trigger (ms)", "Neighbors"]
    rival = {"Neighbor_1_PCI": 7, "Neighbor_1_RSRP": during(-105, lead_db - 90), "RSRP": -90}
    config = [header, [100, offset_db, 1, wait_ms, 7]]
    fix = drops(config=config, SINR=during(15, -4), **rival)[0].fix
    assert (fix.change and fix.change.setting) == change


def test_a_long_drop_is_split_where_a_fade_gives_way_to_interference(drops):
    found = drops(
        over(200, s10_50=30),
        RSRP=over(-85, s10_30=-116),
        SINR=over(31, s10_30=0, s30_50=-2),
    )
    assert [(v.cause, v.drop.start.second) for v in found] == [
        ("weak_coverage", 10),
        ("interference", pytest.approx(30, abs=1)),
    ]


def test_the_pauses_of_a_video_are_blamed_on_neither_handovers_nor_fallback(drops):
    lengths = (2, 3, 1, 4, 2, 1, 3, 5, 1, 2, 4, 1, 3, 2, 1)
    mbps = [rate for pause in lengths for rate in (60, 70, *[0.004] * pause)][:60]
    found = drops(mbps, Technology=over("NR", s20_30="LTE"), PCI=over(1, s41_60=2))
    assert {verdict.cause for verdict in found} == {"insufficient_traffic"}
    assert "continuous transfer" in found[0].fix.action


def test_a_handover_after_which_data_flowed_well_explains_no_later_dip(drops):
    dip = over(200, s23_25=20)
    causes = [drops(dip, PCI=over(1, **{f"s{at}_60": 2}))[0].cause for at in (20, 23)]
    assert causes == ["insufficient_traffic", "handover_interruption"]


def test_a_weaker_neighbor_is_no_better_cell_where_sinr_is_low(drops):
    rival = {"Neighbor_1_PCI": 7, "Neighbor_1_RSRP": during(-100, -84), "PCI": over(100, s30_60=7)}
    assert drops(SINR=during(15, -2), **rival)[0].cause == "interference"


def test_confidence_falls_with_few_samples_and_with_missing_factors(drops):
    def confidence(end, **columns):
        def low(usual, value):
            return over(usual, **{f"s20_{end}": value})

        fade = {"RSRP": low(-88, -121), "SINR": low(16, -4), "MCS": low(19, 2)} | columns
        return drops(low(200, 20), **fade)[0].belief.confidence

    assert confidence(22) < confidence(40)
    assert confidence(40, MCS=None, SINR=None) < confidence(40)


def test_an_undetermined_drop_has_no_confidence(drops):
    [verdict] = drops(RSRP=None, SINR=None)
    assert (verdict.cause, verdict.belief.confidence) == ("undetermined", None)
    assert "radio link" not in verdict.explanation
