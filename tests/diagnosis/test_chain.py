import networkx as nx
import pytest

from cellsleuth import InputError
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.diagnosis.graph import SYMPTOM, causal_graph
from cellsleuth.diagnosis.options import match_options
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.drive.scenario import Option
from tests.support.questions import during, question, verdict

FAST_AND_STARVED = {"speed": during(20, 70), "prb": during(200, 90)}


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("Too much down-tilt, so weak coverage", "excessive_downtilt"),
        ("Over-shooting (more than 1 km)", "overshooting"),
        ("Insufficient downtilt makes the cell overshoot", "overshooting"),
        ("One could get better performance from a neighboring cell", "better_neighbor"),
        ("Non-colocated cells interfere", "overlapping_coverage"),
        ("Reference signals overlap because of PCI Mod 30", "pci_mod30_conflict"),
        ("Ping-pong between two cells", "frequent_handovers"),
        ("The PRB allocation is insufficient", "low_prb"),
        ("High speed, or too few resource blocks", "high_speed low_prb"),
        (
            "Handover thresholds are misconfigured",
            "handover_threshold_high handover_threshold_low inter_frequency_threshold",
        ),
        ("The intra-frequency handover threshold is too low", "handover_threshold_low"),
        ("The inter-frequency handover threshold is too high", "inter_frequency_threshold"),
        ("Low power, so weak coverage", "weak_coverage"),
        ("The suburbs are foggy", ""),
    ],
)
def test_options_are_matched_by_their_wording(text, causes):
    assert match_options((Option("A", text),))[0].causes == tuple(causes.split())


def test_the_first_cause_in_the_chain_wins():
    assert verdict(question(**FAST_AND_STARVED)).label == "C7"


def test_the_verdict_takes_the_label_of_the_question():
    result = verdict(question("C8: Driving speed.\nM2: Few RBs.", **FAST_AND_STARVED))
    assert (result.cause, result.label) == ("high_speed", "C8")
    assert result.explanation.endswith("\\boxed{C8}")


def test_a_cause_that_is_not_on_offer_is_shown_but_not_chosen():
    result = verdict(question("1: Downtilt.\n2: Few RBs.", **FAST_AND_STARVED))
    assert (result.cause, result.label) == ("low_prb", "2")
    assert "Holds, but is not an option: high speed" in result.explanation


def test_when_nothing_holds_the_nearest_option_is_boxed_as_undetermined():
    result = verdict(question(speed=during(20, 39)))
    assert (result.cause, result.label) == ("undetermined", "C7")


def test_a_question_with_no_sample_under_its_target_still_gets_a_box():
    result = verdict(question(mbps=[900] * 3 + [700] * 4 + [900] * 3, prb=during(200, 90)))
    assert result.explanation.endswith("\\boxed{C8}")


def test_without_options_an_undetermined_drop_has_no_box():
    result = verdict(question("", rsrp=None, sinr=None))
    assert result.label is None
    assert "boxed" not in result.explanation


def test_an_option_that_matches_no_cause_is_reported_as_not_checked():
    result = verdict(question("A: Solar flares.\nB: Few RBs.", **FAST_AND_STARVED))
    assert result.label == "B"
    assert "Option A was not checked" in result.notes[0]


def test_the_explanation_gives_the_symptom_the_figures_the_path_and_the_box_in_order():
    text = verdict(question(prb=during(200, 90))).explanation
    parts = "at 300 Mbps", "222 m away", "20 km/h", "90 PRBs", "-> low throughput", "\\boxed{C8}"
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_every_cause_is_in_the_chain_and_leads_to_the_symptom():
    assert set(default_profile().order) == set(CAUSES)
    assert nx.is_directed_acyclic_graph(causal_graph())
    assert {cause.title for cause in CAUSES} <= nx.ancestors(causal_graph(), SYMPTOM)


@pytest.mark.parametrize("change", ['order = ["low_prb"]', "[limits]\nmax_speed_kmh = 90"])
def test_a_profile_changes_the_order_or_the_limits(tmp_path, change):
    (profile := tmp_path / "profile.toml").write_text(f"version = 1\n{change}")
    assert verdict(question("", **FAST_AND_STARVED), profile=profile).cause == "low_prb"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 9", "version = 1"),
        ("version =", "line 1|end of document"),
        ('version = 1\norder = ["fog"]', "fog is not one of"),
        ("version = 1\n[limits]\nmin_prb = -1", "min_prb must be a number"),
        ("version = 1\n[outcomes.low_prb]\nlow_prb = [1]", "list of 4 counts"),
        ("version = 1\n[cases]\nlow_prb = -1", "whole numbers"),
        ("version = 1\norder = 3", "order must be a list"),
        ("version = 1\n[limits]\nmin_rb = 1", "min_rb is not one of"),
    ],
)
def test_a_broken_profile_is_refused(tmp_path, text, message):
    (profile := tmp_path / "profile.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        verdict(question(), profile=profile)


def test_no_two_causes_share_a_code_a_name_a_tool_or_a_rank():
    for field in ("code", "name", "tool", "rank"):
        assert len({getattr(cause, field) for cause in CAUSES}) == len(CAUSES), field


def test_a_cause_ranks_above_every_cause_that_it_explains():
    titles = [cause.title for cause in default_profile().order]
    for position, title in enumerate(titles):
        assert not nx.descendants(causal_graph(), title).intersection(titles[:position])
