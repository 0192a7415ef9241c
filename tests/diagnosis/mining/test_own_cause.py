"""A cause that an engineer wrote into a profile by hand, in every interface."""

import csv
import json
import pickle

import pytest
from playwright.sync_api import expect

import cellsleuth
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.errors import InputError
from cellsleuth.graphs.chat.claims.evidence import unsupported_claims
from cellsleuth.runs.provenance import profile_id
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import call
from tests.support.browser import browser, watched  # noqa: F401
from tests.support.own_causes import log
from tests.support.scripted import Scripted, calls
from tests.support.serving import serving

ACTION = "=1+1 <b>Call</b> {transport}."
EVIDENCE = "the level at which the rate stays flat is"
PROFILE = f"""\
version = 2

[causes.backhaul_cap]
when = ["cap_mbps = 50", "sinr_db >= 10"]
action = "{ACTION}"
"""


@pytest.fixture
def profile(tmp_path):
    (path := tmp_path / "own.toml").write_text(PROFILE)
    return path


@pytest.fixture
def drive(tmp_path):
    log(path := tmp_path / "drive.csv", ["backhaul_cap", "weak_coverage"])
    return path


def test_the_terminal_json_and_a_table_name_it_with_its_evidence(cli, tmp_path, drive, profile):
    command = "diagnose", drive, "--mode", "rules", "--profile", profile
    text = cli(*command, "--report", tmp_path / "drops.csv")[1]
    assert all(part in text for part in ("backhaul cap (U1)", EVIDENCE[1:], ACTION, "Confidence"))
    capped, weak = json.loads(cli(*command, "--json")[1])["drops"]
    assert (capped["cause"], capped["fix"]["action"]) == ("backhaul_cap", ACTION)
    assert capped["checks"][0]["evidence"]["cap_mbps"] == pytest.approx(50, abs=1)
    assert (weak["cause"], weak["checks"][0]["status"]) == ("weak_coverage", "ruled_out")
    row = next(csv.DictReader((tmp_path / "drops.csv").read_text("utf-8-sig").splitlines()))
    assert row["cause"] == "backhaul_cap"
    assert not any(value.startswith("=") for value in row.values())


def test_the_report_shows_its_action_as_text(cli, tmp_path, drive, profile, browser):  # noqa: F811
    report = tmp_path / "report.html"
    cli("diagnose", drive, "--mode", "rules", "--profile", profile, "--report", report)
    with watched(browser, report.as_uri()) as page:
        for text in ("Backhaul cap", ACTION, EVIDENCE[1:]):
            expect(page.locator("body")).to_contain_text(text)


def test_the_server_names_it(drive, profile):
    with serving("--profile", profile) as server:
        scenario = f"/scenarios/{server.load(drive.read_text())}"
        reply = server.http.post(f"{scenario}/tools/show_drop", json={"drop": 1}).json()
    assert reply["data"]["cause"] == "backhaul_cap"
    assert EVIDENCE[1:] in reply["text"]


def test_a_chat_reply_may_blame_it_only_where_it_is_the_verdict(drive, profile):
    analysis = Analysis(cellsleuth.load(drive), load_profile(profile))
    shown = [{"name": "diagnose"} | call(analysis, "diagnose", {}).model_dump()]
    for drop, is_refused in ((1, False), (2, True)):
        reply = f"Drop {drop} was caused by the backhaul cap."
        assert bool(unsupported_claims(reply, analysis.findings, [], shown)) == is_refused


def test_the_rules_decide_where_the_shipped_model_does_not_know_it(tmp_path, profile):
    log(drive := tmp_path / "one.csv", ["backhaul_cap"])
    diagnosis = cellsleuth.diagnose(drive, profile=profile)
    assert [(v.cause, v.decided_by) for v in diagnosis.drops] == [("backhaul_cap", "rules")]
    assert "The rules decided where the model was not trained on the cause." in diagnosis.notes


def test_another_model_checks_it_and_boxes_its_code(drive, profile):
    model = Scripted(replies=[calls("u1_backhaul_cap"), "\\boxed{U1}"])
    verdict = cellsleuth.diagnose(drive, profile=profile, model=model).drops[0]
    assert (verdict.first_cause, verdict.decided_by) == ("backhaul_cap", "model")


def test_an_intent_can_name_it(drive, profile):
    ignored = cellsleuth.diagnose(
        drive, mode="rules", profile=profile, intent="ignore backhaul cap"
    )
    assert ignored.drops[0].cause != "backhaul_cap"


def test_it_is_unknown_without_its_data(drive, profile):
    profile.write_text(PROFILE.replace("sinr_db >= 10", "cqi > 9"))
    check = cellsleuth.diagnose(drive, mode="rules", profile=profile).drops[0].checks[0]
    assert (check.status, check.finding) == ("unknown", "needs CQI")


def test_it_reaches_a_worker_and_its_terms_mark_a_run(profile):
    first = load_profile(profile)
    assert pickle.loads(pickle.dumps(first.own)) == first.own
    profile.write_text(PROFILE.replace("50", "60"))
    assert profile_id(load_profile(profile)) != profile_id(first)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 2", "version = 1", "needs the line version = 2"),
        ("sinr_db >= 10", "sinr >= 10", "The nearest are sinr_db"),
        ("sinr_db >= 10", "len('a') > 0", "is not a term such as"),
        ('"sinr_db >= 10"', '"cqi > 1", "mcs > 1"', "one or two terms"),
        ("backhaul_cap", "low_prb", "a built-in cause's name"),
        ("backhaul_cap", '"<b>"', "lower-case name"),
        ("action", "fix", "the keys when and action"),
    ],
)
def test_a_mistake_in_it_is_named(profile, old, new, message):
    profile.write_text(PROFILE.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_profile(profile)
