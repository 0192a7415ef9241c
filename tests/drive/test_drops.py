import numpy as np
import pytest

from cellsleuth.drive.drops import find_drops
from tests.support.logs import START, over, rows


def test_a_brief_recovery_does_not_end_a_drop_and_a_longer_one_does(found):
    table = rows(over(200, s10_13=50, s15_18=50, s21_24=50))
    assert found(table) == ([(10, 17), (21, 23)], [])


def test_a_single_low_sample_counts_only_at_a_signalling_event(found):
    table = rows(over(200, s10_11=50, s12_13=50, s30_31=50), Event=over("", s30_31="Handover"))
    assert found(table) == ([(30, 30)], [])


def test_a_single_silent_second_counts_where_the_signal_fades(found):
    table = rows(over(200, s10_11=0, s30_31=0), RSRP=over(-80, s30_31=-122))
    assert found(table) == ([(30, 30)], [])


def test_a_link_that_fails_every_other_second_loses_half_its_time(diagnosed):
    (verdict,) = diagnosed(rows([0, 200] * 5 + [200, 0] * 20 + [200] * 10)).drops
    assert (verdict.drop.end.second, verdict.drop.seconds) == (49, 24)


def test_a_recording_gap_splits_a_drop_and_is_not_lost_time(found):
    table = rows(over(200, s17_33=50))
    assert found(table[:21] + table[31:]) == ([(17, 19), (30, 32)], [("recording_gap", 19, 30)])


def test_a_given_target_replaces_the_derived_one(found):
    table = rows(over(200, s10_15=150))
    assert (found(table)[0], found(table, threshold_mbps=160)[0]) == ([], [(10, 14)])


def test_a_clock_that_jitters_does_not_split_a_drop(found):
    times = [f"{START}{second + 0.2 * (second == 15):04.1f}" for second in range(60)]
    assert found(rows(over(200, s10_13=50, s15_18=50), Time=times)) == ([(10, 17)], [])


@pytest.mark.parametrize(("rsrp", "seconds"), [((-105, -105), [600]), ((-90, -120), [300, 300])])
def test_a_long_drop_is_split_only_where_the_signal_really_changes(driven, rsrp, seconds):
    levels = np.repeat((-80, *rsrp), (30, 300, 300))
    noise = np.random.default_rng(0).normal(0, 1.5, 630)
    drops = find_drops(driven([200] * 30 + [10] * 600, rsrp_dbm=levels + noise))
    assert [drop.seconds for drop in drops] == pytest.approx(seconds, abs=1)
