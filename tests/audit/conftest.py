import numpy as np
import pytest

from benchmarks.audit.networks import sound_case


@pytest.fixture(scope="session")
def _sound():
    return sound_case(np.random.default_rng(11))


@pytest.fixture
def case(_sound):
    """36 sites with LTE and NR on shared PCIs, indoor cells, and a drive through them."""
    return _sound.copy()
