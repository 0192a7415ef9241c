import json
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.logs import diagnose, over, rows, write


def during(usual, low):
    return over(usual, s20_26=low)


@pytest.fixture
def loss(tmp_path, cli):
    def run(mbps, **columns):
        path = write(tmp_path / "log.csv", rows(mbps, **columns))
        return json.loads(cli("diagnose", path, "--mode", "rules", "--json")[1])["drops"][0]

    return run


def test_two_factors_share_the_loss_by_their_logarithms(loss):
    # Half the layers and a quarter of the PRBs leave an eighth of the rate.
    drop = loss(during(400, 50), Rank=during(4, 2), PRBs=during(200, 50), MCS=20)
    assert drop["loss"] == pytest.approx(
        {
            "carriers": None,
            "resources": 350 * log(4) / log(8),
            "mcs": 0,
            "rank": 350 * log(2) / log(8),
            "bler": None,
            "unexplained": 0,
        },
        abs=0.1,
    )
    assert drop["explanation"].startswith("350 Mbps are lost, against 400 on good samples: 233 to")


def test_carriers_add(loss):
    carriers = {
        "PCell_MAC_DL_Throughput_(Mbps)": 30,
        "SCell1_MAC_DL_Throughput_(Mbps)": during(50, 0),
        "SCell2_MAC_DL_Throughput_(Mbps)": during(70, 0),
    }
    drop = loss(during(150, 30), MCS=21, **carriers)
    assert drop["loss"]["carriers"] == pytest.approx(120, abs=0.1)
    assert drop["cause"] == "carrier_loss"


def test_carriers_that_go_because_the_flow_is_slow_are_a_symptom(loss):
    carriers = {
        "PCell_MAC_DL_Throughput_(Mbps)": during(60, 4),
        "SCell1_MAC_DL_Throughput_(Mbps)": during(90, 0),
    }
    assert loss(during(150, 4), MCS=21, **carriers)["cause"] == "insufficient_traffic"


def test_what_no_factor_explains_is_stated(loss):
    drop = loss(during(200, 20), MCS=20, BLER=10)
    assert drop["loss"]["unexplained"] == pytest.approx(180)
    assert "load or too little traffic" in drop["explanation"]
    assert "log the scheduled PRBs and grants" in drop["fix"]["action"]


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(prbs=st.integers(20, 90), rank=st.integers(1, 4), bler=st.integers(10, 60))
def test_the_split_of_an_exact_product_leaves_nothing(tmp_path_factory, prbs, rank, bler):
    mbps = 500 * prbs / 200 * rank / 4 * (100 - bler) / 90
    factors = {"PRBs": during(200, prbs), "Rank": during(4, rank), "BLER": during(10, bler)}
    path = write(tmp_path_factory.mktemp("log") / "log.csv", rows(during(500, mbps), **factors))
    account = diagnose(path).drops[0].loss
    assert account.lost_mbps == pytest.approx(500 - mbps)
    assert account.unexplained_mbps == pytest.approx(0, abs=1e-6)
