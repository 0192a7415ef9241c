import json
import subprocess
import sys
import time
from collections import Counter

import pytest

from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.finetune.cases.sources import Rejected, simulated_questions
from cellsleuth.finetune.cases.varied import varied_case
from cellsleuth.finetune.chats.exchanges import chat_trace
from cellsleuth.finetune.chats.wording import phrases
from cellsleuth.finetune.teaching import filters
from cellsleuth.finetune.teaching.chain_teacher import corrected, taught
from cellsleuth.finetune.teaching.llm_teacher import reasoned
from cellsleuth.finetune.traces import read_traces
from cellsleuth.graphs.chat.prompts import DROP_WORDS
from cellsleuth.tools.registry import TOOLS
from tests.conftest import ROOT
from tests.support.evaluation import model_server
from tests.support.scripted import Scripted, calls
from tests.support.servers import canned_server

RIGHT, WRONG = "It is far. \\boxed{C2}", "It is fast. \\boxed{C7}"
SHORT = "Data analysis: low. Root cause analysis: far. Identification: \\boxed{C2}"


@pytest.fixture(scope="module")
def overshoot():
    return simulated_questions(0, 2, load_profile(None))["question-0-1"]()


def teach(case, style, *replies, reflects=True):
    teacher = Scripted(replies=list(replies))
    (trace,) = reasoned(case, style, teacher, "big", "elimination", reflects)
    return trace, teacher.prompts


def test_the_chain_teaches_every_simulated_case(cli, tmp_path):
    assert "100 taught, from 100" in cli("traces", "--count", 100, "--out", tmp_path / "t")[1]
    assert cli("traces", "--count", 1, "--out", tmp_path / "t")[0] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_cases_cover_every_cause_holding_and_ruled_out():
    chains = [varied_case(0, index) for index in range(300)]
    seen = {(c.code, chain.check(c).status) for chain in chains for c in chain.candidates()}
    assert seen >= {(c.code, status) for c in CAUSES for status in ("holds", "ruled_out")}


def test_both_styles_can_teach_the_same_questions(cli, tmp_path):
    for name, style in (("tools", "--questions"), ("plain", "--style=plain")):
        cli("traces", style, "--count", 8, "--out", tmp_path / name)
    tools, plain = read_traces(tmp_path / "tools"), read_traces(tmp_path / "plain")
    assert [t.case for t in tools] == [t.case for t in plain]
    for traces in (tools, plain):
        endings = [trace.messages[-1]["content"][-10:] for trace in traces]
        assert endings == [f"\\boxed{{C{number}}}" for number in range(1, 9)]


def test_a_right_attempt_is_condensed_without_being_shown_the_answer(overshoot):
    trace, prompts = teach(overshoot, "plain", RIGHT, SHORT)
    question = overshoot.chain.scenario.question
    assert [turn["content"] for turn in trace.messages] == [question, SHORT]
    assert (trace.kind, trace.provenance.teacher) == ("condensed", "big")
    told = [m.text for m in prompts[-1] if m.type != "ai" and m.text != question]
    assert not any(word in text.lower() for text in told for word in ("c2", "overshoot"))


def test_a_wrong_attempt_names_its_failed_step_and_tries_again(overshoot):
    trace, prompts = teach(overshoot, "plain", WRONG, "I skipped the distance.", RIGHT, SHORT)
    assert (trace.kind, trace.provenance.attempts) == ("reflected", 2)
    assert trace.provenance.reflection == prompts[2][-2].text == "I skipped the distance."
    assert prompts[1][-1].text.startswith("Your answer is wrong.")
    assert trace.messages[-1]["content"] == SHORT


def test_with_tools_the_mistake_stays_in_the_trace_without_loss(overshoot):
    replies = WRONG, "I ran no tool.", calls("serving_distance"), RIGHT, SHORT
    trace, prompts = teach(overshoot, "tools", *replies)
    own = [(t["content"], t.get("weight", 1)) for t in trace.messages if t["role"] == "assistant"]
    assert own == [(WRONG, 0), ("", 1), (SHORT, 1)]
    assert "I ran no tool." in [message.text for message in prompts[-1]]
    assert "radio engineer" in prompts[0][0].text
    assert "radio engineer" not in trace.messages[0]["content"]


@pytest.mark.parametrize(
    ("style", "replies", "reflects", "reason"),
    [
        ("plain", [WRONG], True, "teacher was wrong"),
        ("plain", [WRONG, "Oops.", RIGHT], False, "teacher was wrong"),
        ("plain", [RIGHT, WRONG], True, "condensed"),
        ("tools", [RIGHT], True, "teacher was wrong"),
        ("tools", [calls("serving_distance"), RIGHT, f"It is 98765 m. {RIGHT}"], True, "condensed"),
    ],
)
def test_what_ends_wrong_gives_no_trace(overshoot, style, replies, reflects, reason):
    with pytest.raises(Rejected, match=reason):
        teach(overshoot, style, *replies, reflects=reflects)


@pytest.mark.parametrize("style", ["tools", "plain"])
def test_a_students_mistake_gives_its_repair_and_the_case_done_right(overshoot, style):
    reflected, right = corrected(overshoot, style, Scripted(replies=[WRONG]), "small")
    mistake = next(turn for turn in reflected.messages if turn["role"] == "assistant")
    assert (mistake["content"], mistake["weight"]) == (WRONG, 0)
    assert reflected.messages[-1]["content"].endswith(right.messages[-1]["content"])
    assert (reflected.kind, right.kind) == ("reflected", "taught")


def test_the_untuned_model_makes_mistakes_to_learn_from(cli, tmp_path):
    options = "--student", "base", "--max-tokens", 20, "--questions", "--count", 1
    assert "1 reflected, 1 taught" in cli("traces", *options, "--out", tmp_path / "t")[1]


def test_the_vote_needs_a_majority(overshoot):
    def vote(*answers):
        return filters.vote(overshoot, "plain", [Scripted(replies=[text]) for text in answers])

    assert vote(RIGHT, WRONG, RIGHT) == "2/3"
    with pytest.raises(Rejected):
        vote(RIGHT, WRONG)


@pytest.mark.parametrize(
    ("turn", "text"), [(-1, f"As my first answer was wrong: {RIGHT}"), (0, f"Why? {RIGHT}")]
)
def test_a_trace_that_leaks_the_answer_is_refused(overshoot, turn, text):
    (trace,) = taught(overshoot, "plain")
    filters.check_answer_leak(trace)
    trace.messages[turn]["content"] = text
    with pytest.raises(Rejected):
        filters.check_answer_leak(trace)


def test_a_question_that_boxes_every_option_leaks_nothing(cli, tmp_path):
    dataset = ROOT / "examples" / "short-questions.jsonl"
    assert "3 taught" in cli("traces", dataset, "--style=plain", "--out", tmp_path / "t")[1]


def test_a_dataset_loses_its_repeats_its_surplus_and_its_evaluation_cases(cli, tmp_path):
    cli("simulate", "--count", 10, "--out", tmp_path / "all.jsonl")
    lines = (tmp_path / "all.jsonl").read_text().splitlines()
    held = json.loads(lines[7])
    held["question"] = held["question"].replace("Choose one", "Pick an")
    (tmp_path / "held.jsonl").write_text(json.dumps(held))
    (tmp_path / "all.jsonl").write_text("\n".join([*lines, lines[0].replace("drive-", "copy-")]))
    options = "--balance", "--exclude", tmp_path / "held.jsonl", "--out", tmp_path / "t"
    output = cli("traces", tmp_path / "all.jsonl", *options)[1]
    assert Counter(t.cause for t in read_traces(tmp_path / "t")) == {c.name: 1 for c in CAUSES[:7]}
    for line in ("1 left out: it is an evaluation", "1 left out: it repeats", "2 left out: its c"):
        assert line in output


def test_labelled_ranges_of_a_log_give_traces(cli, tmp_path):
    labels = ROOT / "examples" / "drive-labels.csv"
    cli("traces", labels, "--out", tmp_path / "t")
    causes = [line.rpartition(",")[2] for line in labels.read_text().splitlines()[1:]]
    assert [trace.cause for trace in read_traces(tmp_path / "t")] == causes
    assert "needs questions" in cli("traces", labels, "--style=plain", "--out", tmp_path / "p")[2]


def test_a_run_that_a_server_broke_off_asks_nothing_twice(cli, tmp_path):
    body = {"choices": [{"message": {"role": "assistant", "content": RIGHT}}]}
    options = "--style=plain", "--count", 9, "--no-reflect", "--out", tmp_path / "t"
    with canned_server(200, body, fails_after=3) as (url, requests):
        command = "traces", *options, "--teacher", "big", "--base-url", url
        assert "resumes the run" in cli(*command)[2]
        assert "other settings (seed)" in cli(*command, "--seed", 1)[2]
        requests.clear()
        assert "3 left out: a request failed" in cli(*command)[1]
        requests.clear()
        (tmp_path / "t").unlink()
        assert "1 raw, from 9 cases" in cli(*command)[1]
    assert len(requests) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_cases_that_always_fail_do_not_block_a_longer_run(cli, tmp_path):
    refused = set()

    def reply(request):
        if len(refused) < 6 and len(requests) % 2:
            refused.add(str(request))
        return 400 if str(request) in refused else RIGHT

    with model_server(reply) as (server, requests):
        command = "traces", "--style=plain", "--no-reflect", "--teacher", "big", *server, "--out"
        cli(*command, tmp_path / "t", "--count", 12)
        (tmp_path / "t").unlink()
        code, output, _ = cli(*command, tmp_path / "t", "--count", 20)
    assert (code, len(requests)) == (0, 12 + 8 + 6)
    assert "6 left out: a request failed" in output


def test_a_teacher_that_never_answered_binds_nothing_and_broken_text_is_mended(cli, tmp_path):
    with model_server(lambda r: 404 if r["model"] == "typo" else f"\ud83d {RIGHT}") as (server, _):
        options = "--style=plain", "--no-reflect", "--count", 8, *server, "--out", tmp_path / "t"
        assert "failures in a row" in cli("traces", *options, "--teacher", "typo")[2]
        assert list(tmp_path.iterdir()) == []
        cli("traces", *options, "--teacher", "big")
    assert [trace.messages[-1]["content"] for trace in read_traces(tmp_path / "t")] == [
        f"? {RIGHT}"
    ]


def test_a_call_that_is_not_valid_text_gives_no_trace(overshoot):
    (trace,) = taught(overshoot, "tools")
    trace.messages[2]["tool_calls"][0]["function"]["arguments"] = {"pci": "\ud83d"}
    with pytest.raises(Rejected, match="not valid text"):
        filters.check_text(trace)


@pytest.mark.parametrize(
    ("setting", "change"),
    [
        ("exclude", ("--seed", 1, "--out", "held.jsonl")),
        (
            "dataset",
            ("--minutes", 12, "--faults", len(CAUSES) + 1, "--cells", 200, "--out", "d.csv"),
        ),
    ],
)
def test_a_run_does_not_resume_over_files_that_changed(cli, tmp_path, monkeypatch, setting, change):
    monkeypatch.chdir(tmp_path)
    # Balancing leaves out the one repeated cause, and so the journal is kept.
    cli("simulate", "--minutes", 12, "--faults", len(CAUSES) + 1, "--out", "d.csv")
    cli("simulate", "--seed", 2, "--out", "held.jsonl")
    command = "traces", "d-labels.csv", "--exclude", "held.jsonl", "--balance", "--out", "t"
    assert "keeps every finished case" in cli(*command)[1]
    (tmp_path / "t").unlink()
    cli("simulate", *change, "--overwrite")
    assert f"other settings ({setting})" in cli(*command)[2]


@pytest.mark.parametrize(
    "options",
    [
        ("--intent", "ignore speed"),
        ("--targets", "t.csv"),
        ("--candidates", 3, "--questions"),
        ("--cause", "C1", "--style=chat"),
        ("--teacher", "big", "--student", "base"),
    ],
)
def test_an_option_that_would_change_nothing_is_refused(cli, tmp_path, options):
    assert f"Leave out {options[0]}." in cli("traces", *options, "--out", tmp_path / "t")[2]


def test_a_voter_that_wants_a_key_names_its_own_variable(cli, tmp_path):
    with canned_server(401, {}) as (url, _):
        options = "--style=plain", "--count", 1, "--voter", "second", "--voter-url", url
        assert "CELLSLEUTH_VOTER_API_KEY" in cli("traces", *options, "--out", tmp_path / "t")[2]


def test_the_voter_does_not_get_the_teachers_key(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CELLSLEUTH_API_KEY", "teacher")
    body = {"choices": [{"message": {"role": "assistant", "content": RIGHT}}]}
    with canned_server(200, body) as (url, requests):
        options = "--style=plain", "--count", 2, "--voter", "second", "--voter-url", url
        cli("traces", *options, "--out", tmp_path / "t")
    assert [trace.provenance.votes for trace in read_traces(tmp_path / "t")] == ["3/3"]
    assert {headers["Authorization"] for _, headers in requests} == {"Bearer none"}


def test_a_cause_that_the_intent_ignores_is_left_out(cli, tmp_path):
    options = "--questions", "--count", 7, "--intent", "ignore speed", "--out", tmp_path / "t"
    assert "1 left out: this chain does not find high_speed" in cli("traces", *options)[1]


def test_a_killed_run_resumes_to_the_same_file(cli, tmp_path):
    command = ["traces", "--questions", "--count", "60", "--out"]
    killed = subprocess.Popen([sys.executable, "-m", "cellsleuth", *command, tmp_path / "resumed"])
    journal = tmp_path / "resumed.cases" / "cases.jsonl"
    while killed.poll() is None and not (journal.exists() and journal.stat().st_size > 20_000):
        time.sleep(0.01)
    killed.kill()
    assert killed.wait() != 0
    journal.write_bytes(journal.read_bytes()[:-40])
    for name in ("resumed", "whole"):
        cli(*command, tmp_path / name)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_chat_traces_call_every_tool_that_has_questions_with_valid_arguments():
    called = set()
    for trace in (chat_trace(0, index) for index in range(400)):
        for question, reply in zip(trace.messages[::2], trace.messages[1::2], strict=True):
            assert not set("{}()|") & set(question["content"])
            for call in (call["function"] for call in reply.get("tool_calls", ())):
                given = {k: v for k, v in call["arguments"].items() if v not in DROP_WORDS}
                TOOLS[call["name"]].arguments.model_validate(given)
                called.add(call["name"])
    assert called == set(phrases()["questions"])


def test_a_drill_has_short_cases_of_the_named_causes(cli, tmp_path):
    options = "--cause", "C7", "low_prb", "--candidates", 2, "--count", 60
    cli("traces", *options, "--out", tmp_path / "t")
    traces = read_traces(tmp_path / "t")
    assert {trace.cause for trace in traces} == {"high_speed", "low_prb"}
    assert max(len(trace.tools) for trace in traces) == 2
