import json
import tomllib
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks.learning import errors, scored
from benchmarks.mining import labelled, shuffled_runs_with_a_constraint
from cellsleuth import load
from cellsleuth.diagnosis.mining.mine import learn_with_new_causes
from cellsleuth.diagnosis.mining.own_cause import labelled_as
from cellsleuth.diagnosis.mining.period import Timetable
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.errors import InputError
from cellsleuth.eval.labelled import read_labelled
from tests.support.own_causes import MADE_UP, ORDINARY, labels_file, log

CAUSES = (*MADE_UP, *ORDINARY) * 2


@pytest.fixture
def labels(tmp_path):
    return [row for seed in range(4) for row in log(tmp_path / f"{seed}.csv", CAUSES, seed)]


def learned(cli, folder, labels, *options):
    out = folder / "network.toml"
    code, output, error = cli("learn", labels_file(folder, labels), "--out", out, *options)
    return code, output + error, out


def test_eight_drops_of_each_kind_are_enough_for_a_log_with_other_cells(cli, tmp_path, labels):
    _, output, profile = learned(cli, tmp_path, labels)
    assert "bad_band is a new cause, from 8 drops: the ARFCN is 2079167." in output
    assert "P is 1.00 and R is 1.00" in output
    stored = tomllib.loads(profile.read_text())
    assert stored["version"] == 2
    assert stored["causes"]["bad_band"]["when"] == ["arfcn = 2079167"]
    assert stored["causes"]["anchor_stall"]["when"][0].startswith("since_anchor_change_s < ")
    assert stored["causes"]["backhaul_cap"]["when"] == ["cap_mbps = 50"]
    log(fresh := tmp_path / "fresh.csv", CAUSES * 2, seed=9)
    output = cli("diagnose", fresh, "--mode", "rules", "--json", "--profile", profile)[1]
    assert [drop["cause"] for drop in json.loads(output)["drops"]] == list(CAUSES * 2)


def test_more_cases_keep_an_edited_cause_and_its_comment(cli, tmp_path, labels):
    *_, profile = learned(cli, tmp_path, [row for row in labels if row[-1] != "backhaul_cap"])
    edited = 'action = "Retune it."  # by hand'
    profile.write_text(profile.read_text().replace('action = ""', edited, 1))
    assert learned(cli, tmp_path, labels, "--profile", profile)[0] == 0
    stored = tomllib.loads(profile.read_text())
    assert edited in profile.read_text()
    assert (list(stored["causes"]), stored["cases"]["bad_band"]) == (list(MADE_UP), 16)


def test_a_name_that_nothing_separates_is_left_out_and_the_version_stays(cli, tmp_path, labels):
    ordinary = [row for row in labels if row[-1] in ORDINARY]
    mixed = [[*row[:-1], "fog" if at % 3 == 0 else row[-1]] for at, row in enumerate(ordinary)]
    code, output, profile = learned(cli, tmp_path, mixed)
    assert code == 0
    assert "No constraint is kept for fog: nothing separates its 6 drops" in output
    assert "Learned from 10 drops" in output
    assert tomllib.loads(profile.read_text())["version"] == 1


def test_too_few_drops_of_a_new_name_are_said_to_be_too_few(cli, tmp_path, labels):
    code, output, _ = learned(cli, tmp_path, labels[:5])
    assert code == 2
    assert "a new cause needs 5 labelled drops" in output


def test_shuffled_labels_give_no_constraint(tmp_path, labels):
    cases, _ = read_labelled(
        labels_file(tmp_path, labels), None, lambda log, *_: load(log), labelled_as
    )
    assert shuffled_runs_with_a_constraint(cases, 3) == 0


def test_a_level_a_swing_and_a_period_are_found_among_simulated_faults():
    names = "passive_intermodulation", "beam_flip", "polling_job"
    profile, *_ = learn_with_new_causes(labelled(names, 8, 0), default_profile())
    found = [cause.definition.when[0].name for cause in profile.own]
    assert [name.split("_")[0] for name in found] == ["bler", "rsrp", "period"]
    fresh = labelled(names, 7, 100)
    assert errors(scored(fresh, profile)) <= 0.1 * len(fresh)


def test_a_cause_that_takes_two_terms_gets_both(tmp_path):
    """It strikes on one band, and only after a change of anchor."""
    kinds = ("anchor_stall", "anchor_stall", "bad_band", "interference") * 3
    rows = [row for seed in range(4) for row in log(tmp_path / f"{seed}.csv", kinds, seed)]
    cases, _ = read_labelled(
        labels_file(tmp_path, rows), None, lambda log, *_: load(log), labelled_as
    )
    for case in cases[::4]:
        np.put(case.scenario.log.arfcn, case.drop.rows, 2_079_167)
    named = ("band_stall", "undetermined", "undetermined", "interference") * 12
    cases = [replace(case, cause=name) for case, name in zip(cases, named, strict=True)]
    (cause,) = learn_with_new_causes(cases, default_profile())[0].own
    assert "arfcn = 2079167" in map(str, cause.definition.when)
    assert [term.name[:6] for term in cause.definition.when].count("since_") == 1


@pytest.mark.parametrize(
    ("label", "meant"),
    [
        ("interferance", "interference"),
        ("Weak-Coverage", "weak_coverage"),
        ("missing neighbour", "missing_neighbor"),
        ("overshoot", "overshooting"),
        ("undeterminded", "undetermined"),
    ],
)
def test_a_name_close_to_a_built_in_one_is_refused(label, meant):
    with pytest.raises(InputError, match=f"probably a typo for {meant}"):
        labelled_as(label)


@pytest.mark.parametrize("label", ["C99", "=SUM(A1)", "17", "x" * 41])
def test_a_label_that_is_no_name_is_refused(label):
    with pytest.raises(InputError, match="is unknown"):
        labelled_as(label)


@pytest.mark.parametrize("label", ["pim_interference", "low_rank", "band-n41", "störsender"])
def test_a_new_name_may_share_a_word_with_a_built_in_one(label):
    assert labelled_as(label.title()) == label


@pytest.mark.parametrize("seed", range(5))
def test_a_period_is_found_through_jitter_and_other_drops(seed):
    random = Random(seed)
    regular = [100 + 60 * turn + random.choice((0, 1)) for turn in range(10) if turn != 4]
    starts_s = sorted([*regular, *random.sample(range(700), 6)])
    timetable = Timetable(starts_s, [start_s + 3 for start_s in starts_s], (0, 700), 1.2)
    periods_s = [timetable.series_through(start_s).period_s for start_s in regular]
    assert periods_s == pytest.approx([60] * 9, abs=1)
