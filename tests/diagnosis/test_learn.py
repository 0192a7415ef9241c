import json
import re
from collections import Counter

import pytest

from benchmarks.learning import calibration_error, cross_validated, errors, highway_cases, scored
from cellsleuth import load
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.diagnosis.profiles.learn import learn
from cellsleuth.diagnosis.profiles.learner import (
    likeliest_limit,
    likeliest_order,
    log_odds,
    probability,
)
from cellsleuth.diagnosis.profiles.profile import (
    Profile,
    default_profile,
    load_profile,
    prior_profile,
)
from cellsleuth.diagnosis.profiles.writing import as_toml
from cellsleuth.eval.labelled import read_labelled
from examples import path_study
from tests.conftest import ROOT
from tests.support.questions import during, question, verdict

OPTIONS = "A: High speed.\nB: Few RBs."


def write_cases(path, *cases):
    """Each is a speed, a number of PRBs and the right option."""
    rows = [
        {
            "question": question(OPTIONS, speed=during(20, kmh), prb=during(200, prb)),
            "answer": label,
        }
        for kmh, prb, label in cases
    ]
    path.write_text(json.dumps(rows))
    return path


def names(profile):
    return [cause.name for cause in profile.order]


def test_the_order_follows_the_cases_and_otherwise_stays():
    assert likeliest_order("abcd", {}) == list("abcd")
    assert likeliest_order("abcd", {("d", "c"): 3, ("c", "d"): 1}) == list("abdc")


def test_each_case_makes_an_order_more_probable():
    chances = [probability(log_odds("b", "a", "ab", {("b", "a"): n})) for n in (0, 1, 2)]
    assert chances[0] < 0.5 < chances[1] < chances[2] < 1


def test_a_limit_moves_between_the_cases_but_not_for_one_outlier():
    assert 60 <= likeliest_limit(100, 20, must=[80] * 3, must_not=[60] * 3) < 80
    assert likeliest_limit(100, 20, must=[80] * 9, must_not=[10] * 9 + [60]) == 20


def test_learning_moves_a_limit_and_leaves_causes_without_cases_alone(cli, tmp_path):
    cases = [(kmh, 90, "B") for kmh in (60, 70, 80)] + [(kmh, 90, "A") for kmh in (120, 130, 140)]
    code, output, _ = cli(
        "learn", write_cases(tmp_path / "d.json", *cases), "--out", tmp_path / "p.toml"
    )
    limits = load_profile(tmp_path / "p.toml").limits.values
    assert code == 0
    assert 80 <= limits.pop("max_speed_kmh") < 120
    assert limits.items() <= prior_profile().limits.values.items()
    assert output.split("\n\n")[1].splitlines()[2].split() == ["1", "high_speed", "1.000", "1.000"]
    assert "<svg" in (tmp_path / "p-steps.svg").read_text()
    text = question(OPTIONS, speed=during(20, 70), prb=during(200, 90))
    assert verdict(text).label == "A"
    learned = verdict(text, mode="agent", profile=tmp_path / "p.toml")
    assert (learned.first_label, learned.decided_by) == ("B", "model")


def test_cases_can_be_added_to_a_profile_until_they_turn_the_order(cli, tmp_path):
    out = tmp_path / "p.toml"
    first = [(90, 90, "A")] * 2 + [(90, 200, "A")] * 9 + [(20, 90, "B")] * 2
    cli("learn", write_cases(tmp_path / "a.json", *first), "--out", out)
    order = names(load_profile(out))
    assert order.index("high_speed") < order.index("low_prb")
    more = write_cases(tmp_path / "b.json", *[(90, 90, "B")] * 5)
    assert "may hold edits" in cli("learn", more, "--out", out)[2]
    cli("learn", more, "--profile", out, "--out", out)
    profile = load_profile(out)
    assert names(profile).index("low_prb") < names(profile).index("high_speed")
    assert profile.cases == {"high_speed": 11, "low_prb": 7}


def test_an_intent_outweighs_the_cases_and_is_kept(cli, tmp_path):
    cases = write_cases(tmp_path / "d.json", *[(90, 90, "A")] * 5, (20, 90, "B"))
    intent = "check prbs before speed, target 300 Mbps, ignore C2"
    cli("learn", cases, "--intent", intent, "--out", tmp_path / "p.toml")
    profile = load_profile(tmp_path / "p.toml")
    assert names(profile).index("low_prb") < names(profile).index("high_speed")
    assert (profile.target_mbps, profile.ignored) == (300, ("overshooting",))


def test_a_limit_from_an_intent_stays_fixed_once_it_is_saved(cli, tmp_path):
    out = tmp_path / "p.toml"
    cases = write_cases(tmp_path / "d.json", *[(70, 90, "B"), (130, 90, "A")] * 4)
    cli("learn", cases, "--intent", "speed limit 50 km/h", "--out", out)
    cli("learn", cases, "--profile", out, "--out", out)
    checks = verdict(question(), profile=out).checks
    assert next(c for c in checks if c.cause.name == "high_speed").result.limit == 50


def test_learning_keeps_an_edited_order_and_inherits_no_cases(cli, tmp_path):
    out = tmp_path / "p.toml"
    cases = write_cases(tmp_path / "d.json", *[(90, 90, "A")] * 5, (20, 90, "B"))
    out.write_text("version = 1")
    cli("learn", cases, "--profile", out, "--out", out)
    assert load_profile(out).cases == {"high_speed": 5, "low_prb": 1}
    out.write_text(out.read_text().replace("order = [", 'order = ["low_prb",'))
    cli("learn", write_cases(cases, (20, 200, "undetermined")), "--profile", out, "--out", out)
    assert names(load_profile(out))[0] == "low_prb"


def test_labelled_time_ranges_in_a_log_are_learned_from(cli, tmp_path):
    cli("simulate", "--minutes", 12, "--faults", len(CAUSES), "--out", tmp_path / "drive.csv")
    labels, target = tmp_path / "drive-labels.csv", ("--threshold", 600)
    cli("learn", labels, *target, "--out", tmp_path / "p.toml")
    assert load_profile(tmp_path / "p.toml").cases == Counter(names(prior_profile()))
    text = labels.read_text()
    for number, spelling in enumerate((r"\2/\3/\1 ", r"\3/\2/\1 ", "")):
        labels.write_text(re.sub(r"(\d{4})-(\d\d)-(\d\d) ", spelling, text))
        output = cli("learn", labels, *target, "--out", tmp_path / f"{number}.toml")[1]
        assert f"from {len(CAUSES)} drops" in output
    labels.write_text(text + text.splitlines()[1].rpartition(",")[0] + ",undetermined")
    assert "already labelled" in cli("learn", labels, "--out", tmp_path / "q.toml")[2]
    labels.write_text(text.replace("low_prb", "low_pbr"))
    assert 'The label "low_pbr" is unknown' in cli("learn", labels, "--out", tmp_path / "q.toml")[2]


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([(90, 90, "A"), (20, 90, "B")], "at least 5 labelled drops"),
        ([(90, 90, "A")] * 6, "two or more causes"),
        ([(90, 90, "Z")], 'Question 1: The label "Z" is unknown'),
    ],
)
def test_too_few_cases_and_unknown_labels_are_refused(cli, tmp_path, cases, message):
    code, _, error = cli("learn", write_cases(tmp_path / "d.json", *cases), "--out", tmp_path / "p")
    assert code == 2
    assert message in error
    assert not (tmp_path / "p").exists()


def test_the_shipped_profile_is_as_the_learner_writes_it():
    # A cause that is newer than the file adds its own lines.
    shipped = (ROOT / "cellsleuth/diagnosis/profiles/default.toml").read_text()
    assert set(shipped.splitlines()) <= set(as_toml(default_profile()).splitlines())


@pytest.fixture(scope="module")
def highway():
    return highway_cases(5000, 80)


def test_the_shipped_profile_judges_a_highway_by_its_own_geometry(highway):
    assert errors(scored(highway, default_profile())) <= 0.1 * len(highway)


def test_sixty_cases_halve_the_errors_of_a_wrong_order(highway):
    backwards = Profile(prior_profile().order[::-1], prior_profile().limits)
    learned = learn(highway_cases(0, 60), backwards)
    assert 2 * errors(scored(highway, learned)) < errors(scored(highway, backwards))


def test_five_questions_a_cause_give_an_accurate_and_calibrated_chain(development_data):
    folder = development_data / "telelogs"
    cases, _ = read_labelled(folder / "questions.csv", folder / "targets.csv", load)
    for scores in (cross_validated(cases, prior_profile(), 5), scored(cases, default_profile())):
        assert errors(scores) <= 4
        assert calibration_error(scores) <= 0.05


@pytest.mark.parametrize("intent", ["from A to D", "from A to D through B"])
def test_the_path_study_keeps_every_right_path_and_ends_with_no_other(intent):
    chain = path_study.learned_chain()
    first, second, third = path_study.study(chain, intent)
    assert chain == ["connectivity", "loop_free", "shortest"]
    assert first.recall == second.recall == third.recall == 1
    assert first.precision < second.precision < third.precision == 1


def test_a_diagnosis_shows_the_candidates_left_and_its_confidence(cli, tmp_path):
    (tmp_path / "q.txt").write_text(question(prb=during(200, 90)))
    drop = json.loads(cli("diagnose", tmp_path / "q.txt", "--mode", "rules", "--json")[1])["drops"][
        0
    ]
    left = {check["cause"]: len(check["candidates_left"]) for check in drop["checks"]}
    assert [left[name] for name in ("overshooting", "high_speed", "low_prb")] == [7, 6, 1]
    assert drop["confidence"] > 0.95
    assert not drop["close_call"]
    assert "Left: C8." in drop["explanation"]


def test_a_rival_that_could_not_be_checked_makes_a_close_call():
    strong = {"neighbor": 302, "neighbor_rsrp": -82, "sinr": during(15, -3), "cells": False}
    result = verdict(question("A: External interference.\nB: Overlapping coverage.", **strong))
    assert (result.label, result.belief.runner_up) == ("A", "overlapping_coverage")
    assert "A close call with overlapping coverage" in result.explanation
