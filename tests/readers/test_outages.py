import json

import pytest

from tests.support.logs import diagnose, over, rows, spans, write


@pytest.fixture
def lost(tmp_path):
    def run(table):
        drops = [verdict.drop for verdict in diagnose(write(tmp_path / "log.csv", table)).drops]
        return spans(drops), sum(drop.seconds for drop in drops)

    return run


@pytest.mark.parametrize("mbps", [0, ""])
@pytest.mark.parametrize(
    "radio",
    [
        {"RSRP": over(-80, s20_40=-125)},
        {"SINR": over(20, s20_40=-6)},
        {"RSRP": over(-80, s20_40=""), "PCI": over(100, s20_40="")},
        {"Technology": over("LTE", s20_40="No service")},
    ],
)
def test_an_outage_is_lost_as_zeros_or_as_blanks(lost, mbps, radio):
    assert lost(rows(over(200, s20_40=mbps), **radio)) == ([(20, 39)], 20)


def test_blanks_to_the_end_of_the_log_are_lost_if_the_link_broke(lost):
    assert lost(rows(over(200, s40_60=""), RSRP=over(-80, s40_60=-125))) == ([(40, 59)], 20)


def test_blanks_on_a_working_link_are_not_lost(lost):
    assert lost(rows(over(200, s0_8="", s20_40=""))) == ([], 0)


def test_a_recording_gap_that_begins_as_the_signal_fades_out_is_lost(lost):
    table = rows(over(200, s17_20=4), RSRP=over(-80, s17_20=-126))
    assert lost(table[:21] + table[46:]) == ([(17, 44)], 28)


def test_a_gap_of_hours_is_not_lost(lost):
    table = rows(over(200, s17_20=4), RSRP=over(-80, s17_20=-126))
    later = [[row[0].replace(" 09:", " 14:"), *row[1:]] for row in table[21:]]
    assert lost(table[:21] + later) == ([(17, 19)], 3)


@pytest.mark.parametrize(("usual", "spike"), [(0.05, 900), (200, 4295), (2000, 34360)])
def test_a_counter_glitch_stays_out_of_the_mean(tmp_path, usual, spike):
    diagnosis = diagnose(write(tmp_path / "log.csv", rows(over(usual, s30_31=spike))))
    assert diagnosis.source.mean_mbps == pytest.approx(usual)
    assert any("glitch" in note for note in diagnosis.notes)


def test_a_burst_of_three_seconds_is_no_glitch(tmp_path):
    diagnosis = diagnose(write(tmp_path / "log.csv", rows(over(20, s30_33=620))))
    assert diagnosis.source.mean_mbps == pytest.approx(50)


@pytest.mark.parametrize(
    ("rsrp", "outcome"),
    [(over(-90, s18_19=-104, s19_20=-119), ([(20, 44)], 25)), (over(-113, s0_3=-95), ([], 0))],
)
def test_a_gap_at_a_good_rate_is_lost_only_if_the_signal_was_falling(lost, rsrp, outcome):
    table = rows(RSRP=rsrp)
    assert lost(table[:21] + table[46:]) == outcome


@pytest.mark.parametrize(("rnti", "none"), [(4711, -1), (4711, 0), ("0x4A01", "0xFFFF")])
@pytest.mark.parametrize("end", [40, 60])
def test_a_c_rnti_that_goes_with_the_data_is_a_lost_connection(tmp_path, rnti, none, end):
    gone = f"s20_{end}"
    table = rows(over(200, **{gone: 0}), C_RNTI=over(rnti, **{gone: none}))
    (verdict,) = diagnose(write(tmp_path / "log.csv", table)).drops
    assert (verdict.cause, verdict.drop.seconds) == ("connection_loss", end - 20)


def test_a_c_rnti_that_goes_after_a_silence_was_released(lost):
    assert lost(rows(over(200, s20_40=0), C_RNTI=over(4711, s30_40=-1))) == ([], 0)


def causes(tmp_path, table):
    drops = diagnose(write(tmp_path / "log.csv", table)).drops
    return [(verdict.cause, verdict.drop.seconds) for verdict in drops]


def vanishing(stretch, rsrp=None):
    gone = {stretch: ""}
    return {
        "PCI": over(100, **gone),
        "RSRP": over(-80, **rsrp or {}, **gone),
        "SINR": over(20, **gone),
    }


@pytest.mark.parametrize("mbps", [0, ""])
@pytest.mark.parametrize("state", [None, over("D", s20_40="I")])
def test_a_cell_that_vanishes_with_the_data_is_a_lost_connection(tmp_path, mbps, state):
    table = rows(over(200, s20_40=mbps), State=state, **vanishing("s20_40"))
    assert causes(tmp_path, table) == [("connection_loss", 20)]


def test_a_fade_explains_the_loss_of_service_after_it(tmp_path):
    radio = vanishing("s20_40", {"s14_20": -122})
    named = {"State": over("D", s20_40="I"), "Technology": over("LTE", s20_40="")}
    table = rows(over(200, s14_20=3, s20_40=0), **radio, **named)
    assert causes(tmp_path, table) == [("weak_coverage", 26)]


def test_blank_measurements_are_no_outage_while_data_flows_or_after_a_test(tmp_path):
    assert causes(tmp_path, rows(over(200, s20_40=9), **vanishing("s20_40"))) == [
        ("undetermined", 20)
    ]
    assert causes(tmp_path, rows(over(200, s20_60=0), **vanishing("s35_60"))) == []


@pytest.mark.parametrize(("rsrp", "seconds"), [(-126, 723), (-114, 3)])
def test_a_gap_of_twelve_minutes_is_lost_only_if_the_link_was_down(lost, rsrp, seconds):
    table = rows(over(200, s17_20=4), RSRP=over(-80, s17_20=rsrp), SINR=None)
    later = [[row[0].replace("09:30", "09:42"), *row[1:]] for row in table[21:]]
    assert lost(table[:21] + later)[1] == seconds


def test_an_outage_does_not_become_the_only_technology_of_a_log(tmp_path, cli):
    path = write(tmp_path / "log.csv", rows(over(200, s20_40=0), **vanishing("s20_40")))
    (log,) = json.loads(cli("diagnose", path, "--mode", "rules", "--json")[1])["logs"]
    assert "no service" not in json.dumps(log["kpis"]).casefold()
