import json
from dataclasses import replace

import pytest

from cellsleuth.diagnosis.profiles.loop import Intervention, Revisited, observed, updated
from cellsleuth.diagnosis.profiles.profile import default_profile, load_profile
from cellsleuth.radio.changes import Change, parse_change
from cellsleuth.simulate.drives import drive
from cellsleuth.simulate.write import drive_tables

FAULT = "missing_neighbor"
WRONG = 'version = 1\n# ours\norder = ["interference", "missing_neighbor"]\n'


@pytest.fixture
def profile(tmp_path):
    (path := tmp_path / "network.toml").write_text(WRONG)
    return path


@pytest.fixture
def run(cli, tmp_path, profile):
    """`diagnose` on the faulty road, or `compare` with a drive after some changes."""

    def written(name, *changes):
        for role, text in drive_tables(drive([FAULT], 9, changes=changes)).items():
            (tmp_path / f"{name}-{role}.csv").write_text(text)
        return tmp_path / f"{name}-log.csv"

    def command(name, *changes):
        logs = [written("before")]
        if name == "compare":
            logs = ["--before", *logs, "--after", written("after", *changes)]
        tables = "--config", tmp_path / "before-config.csv", "--threshold", 600
        output = cli(name, *logs, *tables, "--mode", "rules", "--json", "--profile", profile)[1]
        (path := tmp_path / f"{name}.json").write_text(output)
        return path

    return command


def first_drop(path):
    return json.loads(path.read_text())["drops"][0]


def test_a_change_that_mends_a_place_puts_its_cause_first(cli, run, profile):
    drop = first_drop(run("diagnose"))
    assert drop["cause"] == "interference"
    change = Change(**drop["other_changes"][FAULT])
    arguments = "--change", change, "--profile", profile, "--out", profile
    output = cli("learn", run("compare", change), *arguments)[1]
    assert f"is fixed after the change for {FAULT}. That confirms it, over interference" in output
    assert f"{FAULT} comes before interference with probability 0.858, from 0.401" in output
    assert first_drop(run("diagnose"))["cause"] == FAULT
    assert profile.read_text().startswith("version = 1\n# ours\n")


def test_a_place_that_is_still_there_counts_against_its_cause(cli, run, profile):
    action = f"{first_drop(run('diagnose'))['pci']}:interference"
    output = cli(
        "learn", run("compare"), "--change", action, "--profile", profile, "--out", profile
    )[1]
    assert "is still there after the change for interference. That counts against it" in output
    assert ":add_neighbor=" in output
    assert load_profile(profile).order[0].name == FAULT


def test_a_plan_is_read_as_the_changes(cli, run, profile, tmp_path):
    profile.write_text("version = 1")
    plan = run("diagnose")
    comparison = run("compare", Change(**first_drop(plan)["fix"]["change"]))
    (listed := tmp_path / "made.json").write_text(json.dumps([first_drop(plan)["fix"]["change"]]))
    output = cli("learn", comparison, "--changes", listed, "--out", tmp_path / "new.toml")[1]
    assert "That confirms it" in output
    assert load_profile(tmp_path / "new.toml").cases[FAULT] == default_profile().cases[FAULT] + 1
    assert cli("learn", comparison, "--changes", plan, "--out", tmp_path / "p.toml")[0] == 0


def test_an_intent_outlasts_what_a_change_did(cli, run, profile):
    arguments = "--intent", "check interference first", "--profile", profile, "--out", profile
    cli("learn", run("compare"), "--change", "interference", *arguments)
    assert load_profile(profile).order[0].name == "interference"


def test_wrong_inputs_say_what_is_needed(cli, run, tmp_path):
    out, comparison = ("--out", tmp_path / "new.toml"), run("compare")
    assert "with --change or --changes" in cli("learn", comparison, *out)[2]
    assert "455:interference" in cli("learn", comparison, "--change", "fog", *out)[2]
    assert "list of changes" in cli("learn", comparison, "--changes", comparison, *out)[2]
    assert "output of compare" in cli("learn", run("diagnose"), "--change", "C1", *out)[2]


PLACE = Revisited("A", ("excessive_downtilt", "weak_coverage"), 7, {}, False, share_left=1)


@pytest.mark.parametrize(
    ("place", "made"),
    [
        (replace(PLACE, is_fixed=True), [parse_change("8:downtilt=4")]),
        (replace(PLACE, share_left=0.4), [parse_change("7:downtilt=4")]),
        (replace(PLACE, is_fixed=True), [parse_change("7:tilt=4"), Intervention("weak_coverage")]),
    ],
    ids=["another cell was changed", "the change helped", "two causes were dealt with"],
)
def test_a_result_that_settles_nothing_moves_no_belief(place, made):
    start = default_profile()
    end = updated(start, observed([place], made, start))
    assert (end.order, end.precedence, end.cases) == (start.order, start.precedence, start.cases)
