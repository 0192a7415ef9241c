import numpy as np
import pytest

import cellsleuth
from benchmarks.simulated_drives import diagnosed, outcomes
from cellsleuth.causes.catalogue import BY_NAME
from cellsleuth.drive.network import Settings
from cellsleuth.simulate import radio
from cellsleuth.simulate.drives import long_drive, simulate
from cellsleuth.simulate.faults import FAULTS, carrier_loss
from cellsleuth.simulate.phone import serving_cells
from cellsleuth.simulate.write import CLASSIC, as_question
from tests.support.questions import verdict


def test_path_loss_at_one_kilometre_is_that_of_the_standard():
    # 13.54 + 39.08 * 3 + 20 * log10(3.5)
    assert radio.path_loss_db(np.array([1000.0]), 25) == pytest.approx(141.66, abs=0.01)


def test_shadowing_keeps_one_over_e_of_its_correlation_after_50_m():
    shadow = radio.shadowing_db(np.arange(0.0, 51, 10), 20_000, np.random.default_rng(0))
    assert np.corrcoef(shadow[0], shadow[-1])[0, 1] == pytest.approx(1 / np.e, abs=0.02)


def test_a_handover_waits_for_the_a3_margin():
    rsrp = np.array([[-80, -90], [-80, -78], [-80, -76], [-80, -82]])
    cells = [Settings(pci, arfcn=1, a3_offset_db=3, neighbors=frozenset({1, 2})) for pci in (1, 2)]
    assert serving_cells(rsrp, cells).tolist() == [0, 0, 1, 1]


def test_a_seed_gives_one_drive():
    first, again, other = (as_question(simulate(seed, "low_prb")) for seed in (1, 1, 2))
    assert first == again != other


def test_a_healthy_drive_has_no_drop():
    diagnosis = cellsleuth.diagnose(simulate(3), mode="rules")
    assert (diagnosis.drops, diagnosis.notes) == ((), ("Throughput has no drop below 600 Mbps.",))


def test_every_cause_has_a_fault():
    missing = [name for name in BY_NAME if name not in FAULTS]
    assert not missing, f"simulate/faults.py needs a function named after each of {missing}."


def test_lost_carriers_are_read_back_as_most_of_the_rate_at_an_adequate_signal(monkeypatch):
    monkeypatch.setitem(FAULTS, "carrier_loss", carrier_loss)
    log = cellsleuth.load(as_question(simulate(1, "carrier_loss"), full=True)).log
    primary, *secondary = rates = [carrier.mbps for carrier in log.component_carriers]
    low = log.throughput_mbps < 600
    assert np.nansum(rates, axis=0) == pytest.approx(log.throughput_mbps)
    assert low.sum() >= 3
    assert np.isnan(secondary).all(axis=0)[low].all()
    assert np.median(primary / log.throughput_mbps) < 0.5
    assert log.rsrp_dbm[low].min() > -100


@pytest.mark.parametrize("fault", FAULTS)
def test_the_chain_finds_the_injected_fault(fault):
    questions = [as_question(simulate(seed, fault), fault not in CLASSIC) for seed in range(20)]
    found = [verdict(text) for text in questions]
    assert sum(v.label == BY_NAME[fault].code and v.cause == fault for v in found) >= 19


@pytest.mark.parametrize(
    "fault",
    [
        "excessive_downtilt",
        "overshooting",
        "overlapping_coverage",
        "pci_mod30_conflict",
        "missing_neighbor",
        "handover_threshold_high",
        "handover_threshold_low",
        "inter_frequency_threshold",
        "pdcch_congestion",
    ],
)
def test_a_computed_fix_removes_most_of_the_drop_when_the_drive_is_repeated(fault):
    before = after = 0
    for seed in range(10):
        scenario = simulate(seed, fault)
        # A question gets the whole tilt, and a log with no twin only a first step.
        whole_tilt = fault in ("overshooting", "overlapping_coverage")
        change = verdict(as_question(scenario) if whole_tilt else scenario).fix.change
        before += np.sum(scenario.log.throughput_mbps < 600)
        after += np.sum(simulate(seed, fault, [change]).log.throughput_mbps < 600)
    assert after <= 0.2 * before


def test_an_hour_with_thirty_faults_is_read_back_and_explained():
    found = outcomes(long_drive(7, minutes=60, faults=30, cells=5000))
    assert sum(outcome.right for outcome in found) >= 29


def test_a_healthy_hour_has_no_drop():
    assert diagnosed(long_drive(7, minutes=60, faults=0, cells=5000)) == ()
