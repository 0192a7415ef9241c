"""What users stored with the first release opens whole, and can be added to."""

import csv
import io
import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from cellsleuth.agent.models import open_model, sampling
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.finetune.traces import read_traces
from cellsleuth.finetune.training.recipe import read_recipe

STORED = Path(__file__).parent / "stored"
EVAL = "eval", "questions.jsonl", "--out", "run"
TRACES = "traces", "questions.jsonl", "--out", "stopped.jsonl"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def holds(today, released):
    """Whether each released key has its value still. Later releases may add keys."""
    if isinstance(released, dict):
        return all(key in today and holds(today[key], value) for key, value in released.items())
    return today == released


def assert_answers_are_kept(renamed=None):
    today = lines("run/cases.jsonl")
    for case in lines(STORED / "run/cases.jsonl"):
        case["row"] = (renamed or {}).get(case["row"], case["row"])
        assert sum(holds(other, case) for other in today) == 1


def reported_rows():
    with Path("run/predictions.csv").open(encoding="utf-8-sig") as file:
        rows = [line["row"] for line in csv.DictReader(file)]
    return {row: rows.count(row) for row in rows}


@pytest.mark.parametrize("name", ["learned.toml", "intent.toml"])
def test_a_profile_keeps_its_order_limits_and_counts(name):
    stored, profile = tomllib.loads(Path(name).read_text()), load_profile(Path(name))
    order = [cause.name for cause in profile.order if cause.name in stored["order"]]
    overruled = {(a, b): n for a, row in stored["overruled"].items() for b, n in row.items()}
    assert order == stored["order"]
    assert holds(profile.limits.values, stored["limits"])
    assert (list(profile.ignored), sorted(profile.limits.stated)) == (
        stored["ignore"],
        stored["fixed"],
    )
    assert profile.target_mbps == stored.get("target_mbps")
    assert (profile.cases, profile.outcomes) == (stored["cases"], stored["outcomes"])
    assert profile.precedence == overruled


def test_a_learned_profile_diagnoses_and_learns_more(cli):
    assert (
        cli("learn", "questions.jsonl", "--profile", "learned.toml", "--out", "learned.toml")[0]
        == 0
    )
    assert sum(load_profile(Path("learned.toml")).cases.values()) == 5 + 9
    _, output, _ = cli(
        "diagnose", "drive.csv", "--profile", "learned.toml", "--mode", "rules", "--json"
    )
    assert json.loads(output)["drops"]


def test_a_stored_intent_outlasts_further_learning(cli):
    assert (
        cli("learn", "questions.jsonl", "--profile", "intent.toml", "--out", "intent.toml")[0] == 0
    )
    profile = load_profile(Path("intent.toml"))
    order = [cause.name for cause in profile.chain]
    assert (profile.target_mbps, profile.limits.values["max_distance_m"]) == (500, 5000)
    assert "high_speed" not in order
    assert order.index("weak_coverage") < order.index("overlapping_coverage")


def test_a_chat_resumes_at_its_drop_with_every_turn(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"/show_drop\n/history\n")))
    drive = "drive.csv", "--cells", "drive-cells.csv", "--threshold", 600
    _, output, _ = cli(
        "chat", *drive, "--chats", "chats.sqlite", "--resume", "--mode", "rules", "--json"
    )
    shown, history = (json.loads(line)["reply"] for line in output.splitlines())
    asked = [line for line in history.splitlines() if line.startswith("> ")]
    assert asked == ["> /diagnose", "> show drop 2", "> /cell_info", "> /show_drop"]
    assert "57.5 PRBs are scheduled on average (limit 160)." in history
    assert shown.startswith("Drop 2")


def test_a_chat_under_the_old_default_target_resumes_at_the_same_time(cli, monkeypatch):
    def replies(typed):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        chat = "chat", "slow.csv", "--chats", "slow-chats.sqlite", "--resume", "--mode", "rules"
        return [json.loads(line)["reply"] for line in cli(*chat, "--json")[1].splitlines()]

    # The second of two drops began at 09:30:28. Under today's target it lies within the first.
    assert replies(b"/show_drop\n")[0].startswith("Drop 1: 09:30:14, 46 s")
    (history,) = replies(b"/history\n")
    asked = [line for line in history.splitlines() if line.startswith("> ")]
    assert asked == ["> /diagnose", "> /sinr_check drop=2", "> /show_drop"]
    assert "2 drops below 30 Mbps" in history


def test_a_finished_row_is_reported_and_not_answered_again(cli):
    code, output, _ = cli(*EVAL, "--mode", "rules", "--limit", 2)
    assert code == 0
    assert 'The row "rules" was answered by an earlier release' in output
    assert Path("run/cases.jsonl").read_bytes() == (STORED / "run/cases.jsonl").read_bytes()
    assert reported_rows() == {"rules": 2, "agent:shipped": 2, "plain:base": 1}


def test_a_row_is_added_to_a_run_and_resumed(cli):
    for limit in 3, 9:
        assert cli(*EVAL, "--row", "new=rules", "--limit", limit)[0] == 0
    assert_answers_are_kept()
    assert reported_rows() == {"rules": 2, "agent:shipped": 2, "plain:base": 1, "new": 9}
    assert (
        "another profile or intent" in cli(*EVAL, "--row", "x=rules", "--intent", "ignore speed")[2]
    )


@pytest.mark.parametrize(
    ("options", "count"), [(["--limit", 3], 3), (["--limit", 2, "--intent", "ignore speed"], 2)]
)
@pytest.mark.parametrize("killed", [False, True])
def test_a_row_never_mixes_the_chains_of_two_releases(cli, options, count, killed):
    if killed:
        # As if it had stopped between renaming the cases and recording the new name.
        cases = Path("run/cases.jsonl")
        cases.write_text(
            cases.read_text().replace('"row":"rules"', '"row":"rules (release 0.1.0)"')
        )
    for _ in range(2):
        assert cli(*EVAL, "--mode", "rules", *options)[0] == 0
    assert_answers_are_kept({"rules": "rules (release 0.1.0)"})
    earlier = {"rules (release 0.1.0)": 2, "agent:shipped": 2, "plain:base": 1}
    assert reported_rows() == earlier | {"rules": count}


def test_a_plain_row_needs_no_chain_and_keeps_its_name(cli):
    row = "--row", "plain:base", "--max-tokens", 4, "--limit", 1
    assert cli(*EVAL, *row, "--intent", "ignore speed")[0] == 0
    assert_answers_are_kept()
    assert reported_rows() == {"rules": 2, "agent:shipped": 2, "plain:base": 1}


@pytest.mark.parametrize("name", ["taught.jsonl", "chat.jsonl"])
def test_traces_are_read_whole(name):
    traces = [trace.model_dump() for trace in read_traces(Path(name))]
    assert [holds(*pair) for pair in zip(traces, lines(name), strict=True)] == [True, True]


def test_a_stopped_traces_run_keeps_its_finished_cases_and_adds_the_rest(cli):
    journal = Path("stopped.jsonl.cases/cases.jsonl")
    # A case that ran again would lose this mark.
    marked = journal.read_text().replace('"teacher":"chain"', '"teacher":"earlier"')
    journal.write_text("".join(marked.splitlines(keepends=True)[:4]))
    finished = [trace for case in lines(journal) for trace in case["traces"]]
    assert "other settings (profile)" in cli(*TRACES, "--profile", "learned.toml")[2]
    assert cli(*TRACES)[0] == 0
    traces = lines("stopped.jsonl")
    assert [holds(*pair) for pair in zip(traces, finished, strict=False)] == [True] * 4
    assert {trace["provenance"]["teacher"] for trace in traces[4:]} == {"chain"}


def test_a_recipe_keeps_every_setting():
    stored = tomllib.loads(Path("recipe.toml").read_text())
    assert holds(read_recipe(Path("recipe.toml"), {}).model_dump(), stored)


def test_an_adapter_runs_and_knows_its_causes():
    model = open_model(str(STORED / "adapter"))
    assert model.causes == set(json.loads(Path("adapter/cellsleuth.json").read_text())["causes"])
    reply = sampling(model, 0, 0, 16).chat.invoke("What is the capital of France?")
    assert "Paris" in reply.text
