"""A file that holds more than one recording is read rightly or refused, and never averaged."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import cellsleuth
from cellsleuth import InputError
from tests.support.logs import over, rows, write

HEADER, *FIRST = rows(over(200.5, s20_26=30.25))
_, *SECOND = rows(over(150, s40_46=10), PCI=300)


def load(tmp_path, *table):
    return cellsleuth.load(write(tmp_path / "log.csv", table))


def interleaved(first, second):
    return [row for pair in zip(first, second, strict=True) for row in pair]


@pytest.mark.parametrize("column", ["Phone", "IMEI", "Device ID", "MS"])
def test_two_named_phones_are_refused(tmp_path, column):
    body = [[*row, 351] for row in FIRST] + [[*row, 352] for row in SECOND]
    with pytest.raises(InputError, match=f'"{column}" names several phones'):
        load(tmp_path, [*HEADER, column], *body)


@pytest.mark.parametrize("body", [FIRST + SECOND, interleaved(FIRST, SECOND)], ids=["after", "by"])
def test_two_unnamed_phones_are_refused(tmp_path, body):
    with pytest.raises(InputError, match="two phones"):
        load(tmp_path, HEADER, *body)


@pytest.mark.parametrize("seed", range(3))
def test_two_phones_on_one_cell_are_refused_in_any_order(tmp_path, seed):
    body = FIRST + rows(over(150, s40_46=10), RSRP=-95)[1:]
    np.random.default_rng(seed).shuffle(body)
    with pytest.raises(InputError, match=r'"RSRP" goes back and forth.*two phones'):
        load(tmp_path, HEADER, *sorted(body, key=lambda row: row[0]))


def test_fast_fading_is_one_phone(tmp_path):
    start, fading = datetime(2026, 3, 14, 9), np.random.default_rng(0).normal(-90, 4, 3000)
    body = [[start + timedelta(seconds=n // 10), 200, 100, db, 20] for n, db in enumerate(fading)]
    assert load(tmp_path, HEADER, *body).log.time_s.size == 300


def test_two_days_without_their_dates_are_refused(tmp_path):
    body = [[row[0][11:], *row[1:]] for row in FIRST + rows(over(150, s40_46=10))[1:]]
    with pytest.raises(InputError, match="two days without their dates"):
        load(tmp_path, HEADER, *body)


def test_a_log_that_was_appended_to_itself_is_read_once(tmp_path):
    log = load(tmp_path, HEADER, *FIRST, HEADER, *FIRST).log
    assert log.throughput_mbps.tolist() == over(200.5, s20_26=30.25)


def test_a_change_of_cell_every_second_is_one_phone(tmp_path):
    assert load(tmp_path, *rows(PCI=[100, 200] * 30)).log.pci.tolist() == [100, 200] * 30


@pytest.mark.parametrize("order", [(0, 2, 1, 3, 4), (1, 0, 2, 3, 4), (0, 1, 2, 4, 3)])
def test_files_joined_with_their_columns_in_another_order_are_refused(tmp_path, order):
    rest = [[row[index] for index in order] for row in (HEADER, *FIRST[45:])]
    with pytest.raises(InputError, match=r"line 47.* another order"):
        load(tmp_path, HEADER, *FIRST[:45], *rest)


def test_the_repeated_hour_of_a_clock_change_follows_the_first(tmp_path):
    start = datetime(2026, 10, 25, 2, 59, 30)
    times = [start + timedelta(seconds=s, hours=-(s >= 30)) for s in range(60)]
    scenario = load(tmp_path, *rows(over(200.5, s20_26=30.25), Time=times))
    assert set(np.diff(scenario.log.time_s)) == {1}
    assert scenario.log.throughput_mbps.tolist() == over(200.5, s20_26=30.25)
    assert "The clock goes back an hour at 03:00" in scenario.notes[0]


@pytest.mark.parametrize(
    ("start", "longest_step_s"),
    [("2026-03-29 01:59:30", 1), ("2026-03-29 12:59:30", 3601), ("2026-06-28 01:59:30", 3601)],
)
def test_an_hour_that_is_skipped_on_a_spring_night_is_no_gap(tmp_path, start, longest_step_s):
    first = datetime.fromisoformat(start)
    times = [first + timedelta(seconds=s, hours=s >= 30) for s in range(60)]
    assert np.diff(load(tmp_path, *rows(Time=times)).log.time_s).max() == longest_step_s


@pytest.mark.parametrize("zone", ["CDT", "CEST", "UTC"])
def test_a_zone_after_the_time_leaves_it_on_the_logs_clock(tmp_path, zone):
    log = load(tmp_path, HEADER, *([f"{time} {zone}", *rest] for time, *rest in FIRST)).log
    assert (log.clock(0), log.time_s.size) == (datetime(2026, 3, 14, 9, 30), 60)


def test_stray_positions_of_another_phone_get_a_note_and_leave_the_rates_alone(tmp_path):
    own = [[*row, 50, 8] for row in FIRST]
    stray = [[row[0], "", "", "", "", 42, 8] for row in FIRST]
    scenario = load(tmp_path, [*HEADER, "Lat", "Lon"], *interleaved(stray, own))
    assert scenario.log.throughput_mbps.tolist() == over(200.5, s20_26=30.25)
    assert "another phone" in scenario.notes[0]
    assert "latitude" not in scenario.log.recorded


def test_empty_position_columns_are_no_positions(tmp_path):
    assert "latitude" not in load(tmp_path, *rows(Lat="", Lon="")).log.recorded


@pytest.mark.parametrize("number", ["07", "31", "53"])
def test_a_real_log_with_another_phones_positions_is_read(development_data, number):
    scenario = cellsleuth.load(development_data / "windows/logs" / f"xcal-download-{number}.csv")
    assert any("another phone" in note for note in scenario.notes)
