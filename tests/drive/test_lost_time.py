"""The development data's small logs of lost time, which are not part of the project."""

import pytest

from tests.support.logs import diagnose

# The assessment, the seconds lost, and the cause where the data's notes give one.
EXPECTED = {
    "before-the-test": ("good", 0, None),
    "slow-start": ("good", 0, None),
    "mostly-bad": ("drops", 240, "weak_coverage"),
    "long-fallback": ("drops", 27, "technology_fallback"),
    "bad-throughout": ("poor_throughout", 300, "weak_coverage"),
    "counter-spike": ("poor_throughout", 61, None),
    "flat-600-kbps": ("link_not_loaded", 0, None),
    "long-stall": ("drops", 120, None),
    "every-other-second": ("drops", 150, None),
    "rnti-lost": ("drops", 22, "connection_loss"),
    "nr-lost": ("drops", 14, None),
    "nr-lost-to-the-end": ("drops", 18, None),
    "gap-at-a-coverage-hole": ("drops", 33, None),
    "outage-as-blanks": ("drops", 176, None),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_time_that_is_lost(development_data, name):
    assessment, seconds, cause = EXPECTED[name]
    found = diagnose(development_data / "faults" / "time-lost" / f"{name}.csv")
    assert (found.assessment, sum(v.drop.seconds for v in found.drops)) == (assessment, seconds)
    assert not cause or {verdict.cause for verdict in found.drops} == {cause}
