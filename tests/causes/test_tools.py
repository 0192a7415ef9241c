import pytest

import cellsleuth
from cellsleuth.causes.coverage.overshooting import serving_distance
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.drive.drops import find_drops
from tests.support.questions import check, during, question, verdict

CAUSES = {
    "excessive_downtilt": {"cells": {"tilt": 12}},
    "overshooting": {"cells": {"lon": [9.98, 9.98, 10.005], "tilt": 0, "digital": 0}},
    "better_neighbor": {
        "pci": [100] * 7 + [201] * 3,
        "neighbor": [201] * 7 + [100] * 3,
        "neighbor_rsrp": -84,
    },
    "overlapping_coverage": {"neighbor": 302, "neighbor_rsrp": during(-100, -82)},
    "frequent_handovers": {"pci": during(100, 100, 201, 100, 201)},
    "pci_mod30_conflict": {"neighbor": 130, "neighbor_rsrp": during(-100, -85)},
    "high_speed": {"speed": during(20, 70)},
    "low_prb": {"prb": during(200, 90)},
}


def classic(checks):
    return [check for check in checks if check.cause.name in CAUSES]


@pytest.mark.parametrize("cause", CAUSES)
def test_each_cause_holds_alone_where_it_is_put(cause):
    result = verdict(question(**CAUSES[cause]))
    assert result.cause == cause
    assert [c.cause.name for c in classic(result.checks) if c.status == "holds"] == [cause]


def test_a_drop_that_nothing_explains_is_undetermined():
    result = verdict(question())
    assert result.cause == "undetermined"
    assert {check.status for check in classic(result.checks)} == {"ruled_out"}


def test_distance_is_that_of_two_thousandths_of_a_degree_on_the_equator():
    assert check(question(), "overshooting").result.value == pytest.approx(222.6, abs=1)


def test_distance_can_be_measured_to_a_cell_that_does_not_serve():
    scenario = cellsleuth.load(question())
    result = serving_distance(scenario, find_drops(scenario)[0], default_profile().limits, pci=302)
    assert result.value == pytest.approx(334, abs=1)


def test_a_reused_pci_means_the_nearest_cell():
    cells = {"pci": [100, 201, 100], "lon": [10.02, 10, 10.005]}
    assert check(question(cells=cells), "overshooting").result.value == pytest.approx(334, abs=1)


@pytest.mark.parametrize(
    ("digital", "beam", "edge_deg"),
    [
        (4, "DEFAULT", 3),
        (255, "DEFAULT", 5),
        (4, "SCENARIO_5", 3),
        (4, "SCENARIO_6", 0),
        (4, "scenario_11", 0),
        (4, "SCENARIO_12", -6.5),
    ],
)
def test_the_beam_edge_follows_the_tilt_code_and_beam_scenario(digital, beam, edge_deg):
    # The antenna is 30 m above the phone and 222.4 m away: 7.7 degrees down.
    result = check(question(cells={"digital": digital, "beam": beam}), "excessive_downtilt").result
    assert result.value == pytest.approx(edge_deg - 7.7, abs=0.06)


def test_downtilt_is_judged_on_the_cell_that_served_when_the_drop_began():
    handover = {"pci": [100] * 5 + [201] * 5}
    first, second = (question(cells={"tilt": t}, **handover) for t in ([12, 2, 2], [2, 12, 2]))
    assert check(first, "excessive_downtilt").status == "holds"
    assert check(second, "excessive_downtilt").status == "ruled_out"


def test_a_neighbor_that_is_strong_for_one_sample_is_not_overlap():
    text = question(neighbor=302, neighbor_rsrp=during(-100, -81, -100, -100, -100))
    result = check(text, "overlapping_coverage")
    assert (result.status, result.result.details["share"]) == ("ruled_out", 0.25)


def test_a_strong_sector_of_the_same_site_is_not_overlap():
    assert check(question(neighbor_rsrp=-81), "overlapping_coverage").status == "ruled_out"


@pytest.mark.parametrize(("neighbor", "status"), [(201, "ruled_out"), (302, "holds")])
def test_without_site_ids_positions_tell_sites_apart(neighbor, status):
    text = question(neighbor=neighbor, neighbor_rsrp=-81, cells={"site": None})
    assert check(text, "overlapping_coverage").status == status


def test_a_strong_neighbor_of_unknown_site_leaves_overlap_unknown():
    text = question(neighbor=77, neighbor_rsrp=-81)
    assert check(text, "overlapping_coverage").status == "unknown"


@pytest.mark.parametrize(("rsrp", "status"), [(-86.1, "holds"), (-86.11, "ruled_out")])
def test_a_gap_of_exactly_the_limit_is_within_it(rsrp, status):
    text = question(rsrp=-80.1, neighbor=130, neighbor_rsrp=rsrp)
    assert check(text, "pci_mod30_conflict").status == status


def test_the_serving_cell_in_its_own_neighbor_list_is_no_conflict():
    text = question(neighbor=100, neighbor_rsrp=-80.5)
    assert check(text, "pci_mod30_conflict").status == "ruled_out"


def test_a_close_neighbor_that_never_serves_is_not_known_to_be_better():
    assert check(question(neighbor_rsrp=-84), "better_neighbor").status == "unknown"


def test_a_blank_pci_is_not_a_handover():
    text = question(pci=during(100, "-", 100, "-", 100))
    assert check(text, "frequent_handovers").result.value == 0


def test_speed_explains_nothing_where_throughput_is_good_at_that_speed():
    assert check(question("", speed=during(100, 103)), "high_speed").status == "ruled_out"


def test_a_limit_that_the_question_states_is_not_moved_by_the_good_samples():
    assert check(question(speed=during(100, 103)), "high_speed").result.limit == 40


def test_a_narrow_carrier_is_not_too_few_prbs_until_its_share_falls():
    assert check(question("", prb=during(52, 50)), "low_prb").status == "ruled_out"
    assert check(question("", prb=during(52, 20)), "low_prb").status == "holds"


@pytest.mark.parametrize(
    ("missing", "causes"),
    [
        ({"speed": None}, {"high_speed"}),
        ({"prb": during(200, "-")}, {"low_prb"}),
        ({"lon": during(10.002, 0)}, {"overshooting", "excessive_downtilt"}),
        ({"cells": {"pci": [1, 201, 302]}}, {"overshooting", "excessive_downtilt"}),
        ({"cells": {"height": None}}, {"excessive_downtilt"}),
        ({"cells": False}, {"overshooting", "excessive_downtilt", "overlapping_coverage"}),
        (
            {"neighbor_rsrp": None},
            {"pci_mod30_conflict", "overlapping_coverage", "better_neighbor"},
        ),
    ],
)
def test_missing_data_makes_its_checks_unknown(missing, causes):
    checks = classic(verdict(question(**missing)).checks)
    assert {check.cause.name for check in checks if check.status == "unknown"} == causes
