import numpy as np
import pytest

import cellsleuth
from cellsleuth.simulate import radio
from cellsleuth.simulate.drives import simulate
from cellsleuth.simulate.faults import FAULTS
from cellsleuth.simulate.write import as_question


def test_the_antenna_loses_3_db_at_each_beam_edge_and_at_most_30():
    gains = radio.antenna_gain_db(np.array([0, 32.5, 360, 180]), np.array([0, 0, -3, 0]), 6)
    assert gains == pytest.approx([0, -3, -3, -30])


def test_path_loss_at_one_kilometre_is_that_of_the_standard():
    # 13.54 + 39.08 * 3 + 20 * log10(3.5)
    assert radio.path_loss_db(np.array([1000.0]), 25) == pytest.approx(141.66, abs=0.01)


def test_shadowing_keeps_one_over_e_of_its_correlation_after_50_m():
    shadow = radio.shadowing_db(np.arange(0.0, 51, 10), 20_000, np.random.default_rng(0))
    assert np.corrcoef(shadow[0], shadow[-1])[0, 1] == pytest.approx(1 / np.e, abs=0.02)


def test_a_handover_waits_for_the_a3_margin():
    rsrp = np.array([[-80, -90], [-80, -78], [-80, -76], [-80, -82]])
    assert radio.serving_cells(rsrp, np.full(4, 3)).tolist() == [0, 0, 1, 1]


def test_a_seed_gives_one_drive():
    first, again, other = (as_question(simulate(seed, "low_prb")) for seed in (1, 1, 2))
    assert first == again != other


def test_a_healthy_drive_has_no_drop():
    diagnosis = cellsleuth.diagnose(as_question(simulate(3)), mode="rules")
    assert (diagnosis.drops, diagnosis.notes) == ((), ("Throughput never falls below 600 Mbps.",))


@pytest.mark.parametrize("fault", FAULTS)
def test_the_chain_finds_the_injected_fault(fault):
    questions = [as_question(simulate(seed, fault)) for seed in range(40)]
    found = [cellsleuth.diagnose(text, mode="rules").drops[0].cause for text in questions]
    assert found.count(fault) >= 38
