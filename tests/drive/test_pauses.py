import numpy as np
import pytest

from tests.support.logs import over, rows

RAMP = [2, 5, 9, 14, 20, 18, 35, 48, 60, 80]
SCRIPT = ([200] * 10 + [0] * 4) * 4 + [200] * 4


def script(cycles, download_s, pause_s):
    return ([200] * download_s + [0] * pause_s) * cycles


@pytest.mark.parametrize("mbps", [0, 0.8])
def test_the_time_before_the_first_byte_and_after_the_last_is_idle(found, mbps):
    table = rows(over(200, s0_9=mbps, s45_60=mbps), RSRP=over(-85, s0_9=-115, s38_60=-115))
    assert found(table) == ([], [("idle", 0, 8), ("idle", 45, 59)])


def test_a_blip_of_background_traffic_does_not_prolong_a_test(found):
    assert found(rows(over(200, s30_60=0, s50_51=4))) == ([], [("idle", 30, 59)])


@pytest.mark.parametrize(("usual", "back"), [(8, 4.4), (8, 3), (200, 60)])
def test_a_test_has_not_ended_if_its_rate_comes_back_for_one_sample(found, usual, back):
    drops, pauses = found(rows(over(usual, s51_59=0, s59_60=back)))
    assert ([first for first, _ in drops], pauses) == ([51], [])


@pytest.mark.parametrize(("silence", "span"), [("s0_10", (0, 9)), ("s50_60", (50, 59))])
def test_silence_is_lost_while_the_phone_is_still_scheduled(found, silence, span):
    table = rows(over(200, **{silence: 0}), DL_Grants=over(1000, **{silence: 800}))
    assert found(table) == ([span], [])


def test_a_test_ends_when_the_grants_do_whatever_prbs_are_logged(found):
    table = rows(over(200, s40_60=0), DL_Grants=over(1000, s45_60=12), PDSCH_PRBs=250)
    assert found(table) == ([(40, 44)], [("idle", 45, 59)])


def test_a_start_without_service_is_lost(found):
    table = rows(over(200, s0_30=0), Technology=over("LTE", s0_30="No service"))
    assert found(table) == ([(0, 29)], [])


@pytest.mark.parametrize(
    "radio",
    [
        {"RSRP": over(-80, s40_60=-125)},
        {"SINR": over(20, s40_60=-4)},
        {"Technology": over("5G", s40_60="LTE")},
        {"Event": over("", s42_43="Radio link failure")},
    ],
)
def test_silence_at_the_end_is_lost_if_the_link_broke_as_the_data_stopped(found, radio):
    assert found(rows(over(200, s40_60=0), **radio)) == ([(40, 59)], [])


@pytest.mark.parametrize(
    "radio",
    [
        {"RSRP": over(-80, s50_60=-125)},
        {"Technology": over("5G", s50_60="LTE")},
        {"Event": over("", s52_53="Radio link failure")},
    ],
)
def test_what_happens_to_the_link_well_after_the_last_byte_is_no_fault(found, radio):
    assert found(rows(over(200, s40_60=0), **radio)) == ([], [("idle", 40, 59)])


@pytest.mark.parametrize("mbps", [0, 0.1, 3])
def test_a_stall_that_nothing_marks_as_a_pause_is_lost(found, mbps):
    assert found(rows(over(200, s20_45=mbps))) == ([(20, 44)], [])


def test_a_release_for_inactivity_marks_the_time_between_two_tests(found):
    table = rows(over(200, s20_45=0), Event=over("", s30_31="RRC Connection Release"))
    assert found(table) == ([], [("idle", 20, 44)])


def test_a_release_does_not_excuse_an_outage(found):
    release = over("", s30_31="RRC Connection Release")
    table = rows(over(200, s20_45=0), Event=release, RSRP=over(-80, s20_45=-118))
    assert found(table) == ([(20, 44)], [])


def test_a_ping_test_is_a_pause(found):
    table = rows(over(200, s19_22=20), PINGLOSS=over("-", s20_21=0))
    assert found(table) == ([], [("test_pause", 19, 21)])


def test_tcp_s_ramp_is_no_fault(found):
    table = rows([0] * 5 + RAMP + [200] * 45)
    assert found(table) == ([], [("idle", 0, 4), ("ramp", 5, 14)])


@pytest.mark.parametrize("ramp", [RAMP, [5, 20, 80]])
def test_a_log_may_open_on_the_ramp(found, ramp):
    assert found(rows((ramp + [200] * 60)[:60])) == ([], [("ramp", 0, len(ramp) - 1)])


@pytest.mark.parametrize("opening", [[20, 22, 25], [20, 70, 5, 60]])
def test_a_log_may_open_on_a_drop(found, opening):
    assert found(rows((opening + [200] * 60)[:60])) == ([(0, len(opening) - 1)], [])


def test_a_slow_start_that_does_not_grow_is_no_ramp(found):
    assert found(rows(over(200, s0_5=0, s5_15=20))) == ([(5, 14)], [("idle", 0, 4)])


def test_the_climb_out_of_a_stall_is_lost_with_it(found):
    assert found(rows([200] * 20 + [0] * 5 + RAMP + [200] * 25)) == ([(20, 34)], [])


@pytest.mark.parametrize("rsrp", [-80, -113])
def test_the_regular_pauses_of_a_scripted_test_are_no_fault(found, rsrp):
    pauses = [("test_pause", first, first + 3) for first in (10, 24, 38, 52)]
    assert found(rows(SCRIPT, RSRP=rsrp)) == ([], pauses)


def test_a_stall_within_a_scripted_test_is_lost(lost):
    stalled = [200] * 10 + [0] * 25 + script(1, 10, 10)
    assert lost(script(3, 30, 10) + stalled + script(2, 30, 10)) == ("drops", 25)


def test_background_traffic_does_not_prolong_a_slow_test_on_a_sound_link(found):
    assert found(rows(over(6, s0_10=0.4, s50_60=0.4))) == ([], [("idle", 0, 9), ("idle", 50, 59)])


@pytest.mark.parametrize(
    "radio",
    [
        {"RSRP": [-80 if mbps else -119 for mbps in SCRIPT]},
        {"PCI": [100 + (second + 4) // 14 for second in range(60)]},
    ],
)
def test_regular_silences_are_lost_if_the_link_fades_or_hands_over_at_each(found, radio):
    assert found(rows(SCRIPT, **radio)) == ([(10, 13), (24, 27), (38, 41), (52, 55)], [])


def test_irregular_silences_are_lost(found):
    table = rows(over(200, s5_9=0, s15_19=0, s45_49=0))
    assert found(table) == ([(5, 8), (15, 18), (45, 48)], [])


def test_a_script_may_download_one_file_at_any_speed(found):
    downloads = [[1800 / seconds] * seconds + [0] * 4 for seconds in (5, 6, 15, 6, 8)]
    drops, pauses = found(rows([mbps for run in downloads for mbps in run]), threshold_mbps=100)
    assert (drops, [kind for kind, *_ in pauses]) == ([], ["test_pause"] * 4 + ["idle"])


def test_one_strong_sample_does_not_make_a_weak_signal_a_fade(found):
    rsrp = [-109 if mbps else -112 for mbps in SCRIPT]
    rsrp[3] = -101
    assert found(rows(SCRIPT, RSRP=rsrp))[0] == []


def test_a_script_may_have_short_downloads(lost):
    assert lost(script(12, 2, 10)) == ("good", 0)


def test_a_failed_download_leaves_the_other_pauses_alone(lost):
    assert lost(script(3, 30, 10) + [0] * 40 + script(2, 30, 10)) == ("drops", 50)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("weak_from", [120, 150])
def test_a_script_may_drive_into_a_weak_signal_that_still_carries_it(lost, seed, weak_from):
    rsrp = np.where(np.arange(240) < weak_from, -85, -111)
    rsrp = rsrp + np.random.default_rng(seed).normal(0, 1.2, 240)
    assert lost(script(6, 30, 10), rsrp_dbm=rsrp) == ("good", 0)


def test_a_link_that_flaps_every_few_seconds_is_no_script(lost):
    assert lost(script(20, 4, 4) + [200] * 4) == ("drops", 80)


def test_regular_silences_in_a_small_part_of_a_test_are_lost(lost):
    assert lost([200] * 150 + script(5, 8, 6) + [200] * 150) == ("drops", 30)


@pytest.mark.parametrize("radio", [{"rsrp_dbm": (-116, -85)}, {"sinr_db": (-4, 20)}])
def test_a_steady_trickle_on_a_bad_link_is_lost_at_the_start_too(lost, radio):
    columns = {name: np.repeat(levels, (110, 30)) for name, levels in radio.items()}
    assert lost([0] * 9 + [0.4] * 101 + [150] * 30, **columns) == ("drops", 102)


@pytest.mark.parametrize(
    ("start", "sinr"), [([0] * 100, -4), ([0.4, 0, 0.01, 0] * 25, -4), ([0.4] * 100, 8)]
)
def test_background_traffic_before_a_test_is_no_fault_at_a_weak_signal(lost, start, sinr):
    radio = {"rsrp_dbm": np.repeat((-116, -85), (100, 30)), "sinr_db": [sinr] * 100 + [20] * 30}
    assert lost(start + [150] * 30, **radio) == ("good", 0)
