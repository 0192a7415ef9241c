"""One case of the benchmark, driven in ns-3."""

import csv
import shutil
from pathlib import Path

import pytest

from benchmarks.ns3.__main__ import main
from benchmarks.ns3.cases import read_cases
from benchmarks.ns3.methods import cellsleuth_answer, true_answer
from benchmarks.ns3.pairs import drive_pairs
from benchmarks.ns3.score import drive_again
from benchmarks.ns3.simulator import Simulator
from tests.conftest import require


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    is_installed = shutil.which("g++") and Path("/usr/include/ns3/lte-helper.h").exists()
    require(is_installed, "g++, libns3-dev and libgsl-dev")
    out = tmp_path_factory.mktemp("ns3")
    main(["build", str(out), "--seeds", "1", "--faults", "low_power"])
    return out


@pytest.fixture
def case(out):
    (case,) = read_cases(out)
    return case


@pytest.fixture
def folder(out):
    return out / "1-low_power"


@pytest.fixture
def simulator(out):
    return Simulator(out / "drives")


def rows_under(log, target_mbps):
    rows = list(csv.DictReader(log.read_text().splitlines()))
    assert len(rows) == 45
    return sum(float(row["DL Throughput (Mbps)"]) < target_mbps for row in rows)


def test_the_fault_loses_time_and_the_repair_wins_it_back(case, folder, simulator, tmp_path):
    outcome = drive_again(case, true_answer(case), simulator, tmp_path)
    target_mbps = case.scene.target_mbps
    assert outcome.road.before_s == rows_under(folder / "log.csv", target_mbps) >= 4
    assert outcome.road.after_s == rows_under(tmp_path / "road" / "log.csv", target_mbps) == 0
    assert outcome.is_success
    assert not outcome.is_worse


def test_the_plan_from_the_three_tables_mends_the_road(case, folder, simulator, tmp_path):
    answer = cellsleuth_answer(folder, case.scene.target_mbps)
    outcome = drive_again(case, answer, simulator, tmp_path)
    assert outcome.is_named
    assert outcome.is_success
    assert answer.predicted_s == pytest.approx(outcome.road.after_s, abs=2)


def test_a_repair_holds_on_another_random_run(case, folder, simulator):
    pair = next(drive_pairs(case, folder, simulator))
    assert pair.kind == "mended"
    assert pair.after.read_text() != (folder / "sound" / "log.csv").read_text()
    assert pair.after_s == rows_under(pair.after, pair.target_mbps) <= pair.before_s / 4


def test_a_drive_that_is_on_disk_needs_no_ns3(case, simulator, tmp_path):
    for drive in simulator.cache.glob("*.jsonl"):
        shutil.copy(drive, tmp_path)
    assert len(Simulator(tmp_path).drive(case.faulty, case.road)) == 45
    assert not list(tmp_path.glob("drive-*"))
