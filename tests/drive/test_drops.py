import pytest

from tests.support.logs import diagnose, over, rows, spans, write


@pytest.fixture
def found(tmp_path):
    def run(table, **reading):
        diagnosis = diagnose(write(tmp_path / "log.csv", table), **reading)
        pauses = [(pause.kind, *spans([pause])[0]) for pause in diagnosis.pauses]
        return spans(verdict.drop for verdict in diagnosis.drops), pauses

    return run


def test_a_brief_recovery_does_not_end_a_drop_and_a_longer_one_does(found):
    table = rows(over(200, s10_13=50, s15_18=50, s21_24=50))
    assert found(table) == ([(10, 17), (21, 23)], [])


def test_a_single_low_sample_counts_only_at_a_signalling_event(found):
    table = rows(over(200, s10_11=50, s12_13=50, s30_31=50), Event=over("", s30_31="Handover"))
    assert found(table) == ([(30, 30)], [])


def test_time_before_the_test_after_it_and_between_two_is_idle(found):
    table = rows(over(200, s0_4=0, s20_35=0.1, s57_60=0))
    assert found(table) == ([], [("idle", 0, 3), ("idle", 20, 34), ("idle", 57, 59)])


def test_silence_on_a_broken_link_is_a_drop_even_at_the_end_of_the_log(found):
    assert found(rows(over(200, s40_60=0), RSRP=over(-80, s40_60=-125))) == ([(40, 59)], [])


@pytest.mark.parametrize(
    ("mbps", "radio"),
    [
        (0, {"RSRP": over(-80, s20_40=-110)}),
        (0, {"SINR": over(20, s20_40=-2)}),
        (0, {"RSRP": over(-80, s20_40=""), "PCI": over(100, s20_40="")}),
        ("", {"Technology": over("LTE", s20_40="No service")}),
        (3, {}),
    ],
)
def test_an_outage_or_a_trickle_is_not_idle(found, mbps, radio):
    assert found(rows(over(200, s20_40=mbps), **radio)) == ([(20, 39)], [])


def test_a_ping_test_is_a_pause(found):
    table = rows(over(200, s19_22=20), PINGLOSS=over("-", s20_21=0))
    assert found(table) == ([], [("test_pause", 19, 21)])


def test_a_recording_gap_splits_a_drop_and_is_not_lost_time(found):
    table = rows(over(200, s17_33=50))
    assert found(table[:21] + table[31:]) == ([(17, 19), (30, 32)], [("recording_gap", 19, 30)])


def test_a_given_target_replaces_the_derived_one(found):
    table = rows(over(200, s10_15=150))
    assert (found(table)[0], found(table, threshold_mbps=160)[0]) == ([], [(10, 14)])
