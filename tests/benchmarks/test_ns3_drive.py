"""One case of the benchmark, driven in ns-3."""

import shutil
from pathlib import Path

import pytest

from benchmarks.ns3.__main__ import main
from benchmarks.ns3.cases import lost_seconds, read_case
from benchmarks.ns3.methods import cellsleuth_answer, true_answer
from benchmarks.ns3.score import drive_again
from benchmarks.ns3.simulator import Simulator
from tests.conftest import require


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    is_installed = shutil.which("g++") and Path("/usr/include/ns3/lte-helper.h").exists()
    require(is_installed, "g++, libns3-dev and libgsl-dev")
    out = tmp_path_factory.mktemp("ns3")
    main(["build", "5", "1", "--out", str(out)])
    return out


@pytest.fixture
def folder(out):
    return out / "5-late_handover"


@pytest.fixture
def simulator(out):
    return Simulator(out / "drives")


def test_the_fault_loses_time_and_the_repair_wins_it_back(folder, simulator):
    case = read_case(folder)
    outcome = drive_again(case, true_answer(case), simulator)
    assert outcome.road.before_s >= 4
    assert outcome.road.after_s == 0
    assert outcome.is_success
    assert not outcome.is_worse


def test_cellsleuth_names_the_fault_from_the_three_tables(folder):
    assert cellsleuth_answer(folder).cause == "handover_threshold_high"


def test_the_log_shows_the_seconds_that_are_scored(folder, simulator):
    header, *rows = (line.split(",") for line in (folder / "log.csv").read_text().splitlines())
    column = header.index("DL Throughput (Mbps)")
    case = read_case(folder)
    assert len(rows) == 45
    assert sum(float(row[column]) < 2.5 for row in rows) == lost_seconds(
        simulator.drive(case.faulty, case.road)
    )


def test_a_repeated_drive_is_another_random_run(folder):
    sound = folder / "sound"
    assert (sound / "log.csv").read_text() != (sound / "repeat.csv").read_text()


def test_a_drive_that_is_on_disk_needs_no_ns3(folder, simulator, tmp_path):
    for drive in simulator.cache.glob("*.jsonl"):
        shutil.copy(drive, tmp_path)
    case = read_case(folder)
    assert len(Simulator(tmp_path).drive(case.faulty, case.road)) == 45
    assert not list(tmp_path.glob("drive-*"))
