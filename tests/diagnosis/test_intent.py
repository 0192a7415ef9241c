import json

import pytest

from cellsleuth import InputError
from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import default_profile
from tests.support.logs import over, rows, write
from tests.support.questions import during, question, verdict

FAST_AND_STARVED = question(speed=during(20, 70), prb=during(200, 90))


@pytest.mark.parametrize(
    ("intent", "limit", "value"),
    [
        ("Rural cells may reach 5 km", "max_distance_m", 5000),
        ("distance must not exceed 2,500 metres", "max_distance_m", 2500),
        ("cell range 1.5km.", "max_distance_m", 1500),
        ("trains travel at 100 mph", "max_speed_kmh", 160.9344),
        ("speed limit 120 km/h", "max_speed_kmh", 120),
        ("at least 60 PRBs", "min_prb", 60),
        ("coverage is weak below -110 dBm", "weak_rsrp_dbm", -110),
        ("coverage is weak below \u2212110 dBm", "weak_rsrp_dbm", -110),
        ("SINR minus 3 dB", "low_sinr_db", -3),
        ("PCI mod 30 matters within 9 dB", "mod30_gap_db", 9),
    ],
)
def test_a_clause_fills_one_placeholder(intent, limit, value):
    limits = with_intent(default_profile(), intent).limits.values
    assert limits == default_profile().limits.values | {limit: value}


@pytest.mark.parametrize(
    "intent",
    [
        "make it fast",
        "don't ignore speed",
        "ignore speed under 90 km/h",
        "ignore the weather",
        "cells reach 5 km only at night",
        "cells reach 2 km or 5 km",
        "target 300",
        "urban cells may reach 500 m",
        "coverage is weak below 110 dBm",
        "raise the speed limit by 20 km/h",
        "at most 273 PRBs",
        "5 handovers per minute are frequent",
        "UL target 50 Mbps",
        "speed limit 120 km/h,5 bananas",
        "target -5 Mbps",
        "speed before prbs, prbs before speed",
    ],
)
def test_a_clause_that_is_not_understood_is_refused(intent):
    with pytest.raises(InputError, match="intent"):
        with_intent(default_profile(), f"cells may reach 5 km, {intent}")


@pytest.mark.parametrize(
    "intent",
    [
        "ignore distance and speed",
        "check C8 first",
        "prefer low_prb over high speed",
        "speeds up to 90 km/h",
    ],
)
def test_an_intent_overrules_the_chain_and_the_question(intent):
    assert verdict(FAST_AND_STARVED, intent=intent).cause == "low_prb"


def test_an_ignored_cause_is_not_boxed_as_the_nearest():
    assert verdict(question(speed=during(20, 70)), intent="ignore speed").label != "C7"


def test_what_was_understood_is_echoed_and_the_target_applies_to_a_log(cli, tmp_path):
    log = write(tmp_path / "log.csv", rows(over(400, s10_15=250)))
    intent = "target 300 Mbps, rural cells may reach 5 km, ignore speed"
    document = json.loads(cli("diagnose", log, "--intent", intent, "--mode", "rules", "--json")[1])
    assert (document["threshold_mbps"], len(document["drops"])) == (300, 1)
    assert document["notes"] == [
        'Intent "target 300 mbps": target_mbps is 300 everywhere.',
        'Intent "rural cells may reach 5 km": max_distance_m is 5000 everywhere.',
        'Intent "ignore speed": high_speed is left out of the chain.',
    ]
