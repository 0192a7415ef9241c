"""Drives that are as dirty as the road."""

import csv

import numpy as np
import pytest

import cellsleuth
from cellsleuth.cli import main
from cellsleuth.drive.log import CARRIER_FIELDS, FIELDS
from cellsleuth.simulate.block import HIGHWAY
from cellsleuth.simulate.drives import drive, long_drive, simulate
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.traffic import tcp_mbps
from cellsleuth.simulate.write import drive_tables

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def healthy():
    return [long_drive(seed, minutes=3, faults=0, dirty=True) for seed in range(20)]


def test_tcp_falls_with_the_link_at_once_and_climbs_back_by_its_growth():
    capacity = np.array([100.0] * 5 + [0] + [100] * 5 + [40, 100])
    assert tcp_mbps(capacity, growth=3).tolist() == [
        3,
        9,
        27,
        81,
        100,
        0,
        3,
        9,
        27,
        81,
        100,
        40,
        100,
    ]


def test_a_healthy_drive_is_under_its_target_only_before_and_after_its_download(healthy):
    for driven in healthy:
        rates = driven.scenario.log.throughput_mbps
        good = driven.scenario.good_rows
        assert max(rates[:3].max(), rates[-6:].max()) < 1
        assert np.any(rates[: good[0]] > 1)
        assert good.size == good[-1] - good[0] + 1


def test_the_rate_and_the_radio_vary_from_second_to_second_as_on_the_road(healthy):
    def spread(values_of):
        logs = (driven.scenario.log.take(driven.scenario.good_rows) for driven in healthy)
        steps = np.concatenate([np.diff(values_of(log)) for log in logs])
        return 1.48 * np.nanmedian(np.abs(steps)) / np.sqrt(2)

    # The bounds are the 10th and 90th percentiles of XCAL download tests.
    assert 0.06 < spread(lambda log: np.log(log.throughput_mbps)) < 0.28
    assert 0.5 < spread(lambda log: log.rsrp_dbm) < 2.2
    assert 0.6 < spread(lambda log: log.mcs) < 2.4


def test_the_anchor_carries_a_part_and_hands_over_by_itself(healthy):
    logs = [driven.scenario.log for driven in healthy]
    logs = [log for log in logs if "anchor_pci" in log.recorded]
    assert 0 < len(logs) < len(healthy)
    for log in logs:
        assert 0.01 < log.component_carriers[-1].mbps.sum() / log.throughput_mbps.sum() < 0.35
    assert any(set(log.changes_s(log.anchor_pci)) - set(log.handovers_s) for log in logs)


def test_a_secondary_carrier_comes_and_goes_without_a_drop(healthy):
    logs = (driven.scenario.log.take(driven.scenario.good_rows) for driven in healthy)
    absent = [np.isnan(c.mbps).mean() for log in logs for c in log.component_carriers if c.index]
    assert any(0 < share < 1 for share in absent)


@pytest.mark.parametrize("name", ["sinr_db", "prb", "neighbor_pci", "cells"])
def test_some_drives_lack_a_measurement_and_some_have_it(healthy, name):
    assert {name in driven.scenario.recorded for driven in healthy} == {True, False}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_drops_the_rate_in_its_block_and_the_carriers_still_add_up(fault):
    drives = [drive([fault], seed, dirty=True) for seed in range(3)]
    for driven in [*drives, drive([fault], 3, region=HIGHWAY, dirty=True)]:
        log, [block] = driven.scenario.log, driven.faults
        rates = log.throughput_mbps[log.between(block.start_s, block.end_s)]
        assert fault in block.causes
        assert rates.min() < driven.scenario.threshold_mbps
        if log.component_carriers:
            total = np.nansum([carrier.mbps for carrier in log.component_carriers], axis=0)
            assert total == pytest.approx(log.throughput_mbps, abs=0.5)


@pytest.mark.parametrize("seed", range(10))
def test_a_log_is_read_back_as_it_was_driven_whether_sparse_or_not(seed, tmp_path):
    driven = drive(["low_prb", "handover_threshold_low"], seed, dirty=True)
    (tmp_path / "log.csv").write_text(text := drive_tables(driven)["log"])
    read, log = cellsleuth.load(tmp_path / "log.csv").log, driven.scenario.log
    assert (text.count("\n") > 5 * log.time_s.size) == driven.sparse
    assert read.recorded == log.recorded
    # A sparse log has two rates a second. By the later one, every column has been written.
    read = read.take(read.time_s.searchsorted(log.time_s + 0.99) - 1)
    pairs = [(read, log, log.recorded.intersection(FIELDS) - {"time_s"})]
    pairs += [
        (*both, CARRIER_FIELDS)
        for both in zip(read.component_carriers, log.component_carriers, strict=True)
    ]
    for found, expected, names in pairs:
        for name in names:
            # The reader keeps a value for a moment after the logger stops writing it.
            written = ~np.isnan(values := getattr(expected, name))
            assert getattr(found, name)[written] == pytest.approx(values[written]), name


def test_a_dirty_drive_is_the_same_each_time():
    first, again = (simulate(4, "interference", dirty=True).log for _ in range(2))
    assert first.throughput_mbps.tolist() == again.throughput_mbps.tolist()


def test_labels_name_both_faults_of_a_block_and_can_be_learned_from(tmp_path, capsys):
    log, labels = tmp_path / "road.csv", tmp_path / "road-labels.csv"
    main(["simulate", "--dirty", "--minutes", "8", "--faults", "12", "--out", str(log)])
    rows = list(csv.DictReader(labels.read_text().splitlines()))
    assert {row["also"] in FAULTS for row in rows} == {True, False}
    assert all(row["cause"] in FAULTS and row["cause"] != row["also"] for row in rows)
    main(["learn", str(labels), "--out", str(tmp_path / "road.toml")])
    assert "Learned from" in capsys.readouterr().out


def test_dirt_is_refused_for_a_question(capsys):
    assert main(["simulate", "--dirty"]) != 0
    assert "Name a .csv file" in capsys.readouterr().err
