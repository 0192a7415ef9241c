import json
import shutil

import pytest
from filelock import FileLock

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER
from cellsleuth.causes.catalogue import BY_NAME
from tests.support.evaluation import (
    FAST,
    cases,
    metrics,
    model_server,
    number,
    predictions,
    write_dataset,
)

PLAIN = "--row", "plain:m"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


def test_the_shipped_model_runs_without_labels_and_a_bad_question_is_recorded(cli, tmp_path, out):
    rows = [{"id": "=1+1", "question": FAST}, {"id": "b", "question": "Hello"}]
    (tmp_path / "d.json").write_text(json.dumps(rows))
    options = "--mode", "agent,rules", "--concurrency", 2
    code, output, _ = cli("eval", tmp_path / "d.json", *options, "--out", out)
    agent, bad, rules, _ = predictions(out)
    assert code == 0
    assert "Accuracy" not in output
    assert (agent["id"], agent["first_label"], agent["decided_by"]) == ("'=1+1", "C7", "model")
    assert (agent["row"], rules["mode"], rules["label"]) == ("agent:shipped", "rules", "C7")
    assert "No drive-test table" in bad["error"]
    assert "tool" in [turn["role"] for case in cases(out) for turn in case["trace"]]


def test_simulated_questions_go_straight_into_eval(cli, tmp_path, out):
    cli("simulate", "--count", 8, "--out", tmp_path / "d.jsonl")
    cli("eval", tmp_path / "d.jsonl", "--mode", "rules", "--out", out)
    rows = predictions(out)
    assert len({row["answer"] for row in rows}) == 8
    assert all(BY_NAME[row["cause"]].code == row["answer"] for row in rows)


def test_each_model_runs_in_each_mode_and_the_rules_once(cli, tmp_path, out):
    with model_server(lambda _: "\\boxed{C7}") as (server, requests):
        options = "--mode", "plain", "rules", "--model", "a", "b", "--max-tokens", 9
        cli("eval", write_dataset(tmp_path, ["C7"]), *options, *server, "--out", out)
    assert [row["row"] for row in predictions(out)] == ["plain:a", "rules", "plain:b"]
    assert [(r["model"], r["max_tokens"]) for r in requests] == [("a", 9), ("b", 9)]


def test_later_runs_add_rows_questions_and_samples_and_ask_nothing_twice(cli, tmp_path, out):
    with model_server(lambda _: "\\boxed{C7}") as (server, requests):
        command = "eval", write_dataset(tmp_path, ["C7"] * 3), "--out", out
        sampled = *command, *PLAIN, *server, "--temperature", 0.5
        cli(*sampled, "--limit", 2)
        cli(*command, "--row", "rules")
        cli(*sampled, "--samples", 2)
    asked = sorted((number(request), request["seed"]) for request in requests)
    assert asked == [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)]
    assert [row["row"] for row in predictions(out)] == ["plain:m"] * 6 + ["rules"] * 3


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (["C7"], ["--max-tokens", 5], "max_tokens was None, and is now 5"),
        (["C7"], ["--intent", "ignore speed"], "another profile or intent"),
        (["C8"], [], "other questions or answers"),
        (["C7"], ["--row", "plain:m", "x=rules", "x=plain:m"], 'Two rows are named "x"'),
        (["C7"], ["--samples", 2], "Add --temperature"),
    ],
)
def test_other_settings_are_refused_and_change_nothing(
    cli, tmp_path, out, answers, options, message
):
    with model_server(lambda _: "\\boxed{C7}") as (server, _):
        cli("eval", write_dataset(tmp_path, ["C7"]), *PLAIN, *server, "--out", out)
        before = snapshot(out)
        code, _, error = cli(
            "eval", write_dataset(tmp_path, answers), *PLAIN, *server, *options, "--out", out
        )
    assert (code, snapshot(out)) == (2, before)
    assert message in error


def test_a_model_whose_weights_changed_is_refused(cli, tmp_path, out):
    model = shutil.copytree(SHIPPED_ADAPTER, tmp_path / "model")
    command = "eval", write_dataset(tmp_path, ["C7"]), "--out", out, "--row"
    assert cli(*command, "mine=agent:shipped")[0] == 0
    # As if the copy had answered, which spares the test the building of its graph.
    run = out / "run.json"
    run.write_text(run.read_text().replace('"shipped"', json.dumps(str(model))))
    assert cli(*command, f"mine=agent:{model}")[0] == 0
    weights = model / "adapter_model.safetensors"
    data = weights.read_bytes()
    weights.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    code, _, error = cli(*command, f"mine=agent:{model}")
    assert code == 2
    assert "the model's files differ" in error


def test_a_folder_with_foreign_results_or_a_running_eval_is_refused(cli, tmp_path, out):
    command = "eval", write_dataset(tmp_path, ["C7"]), "--mode", "rules", "--out"
    (tmp_path / "predictions.csv").write_text("mine")
    assert "not an eval run" in cli(*command, tmp_path)[2]
    assert (tmp_path / "predictions.csv").read_text() == "mine"
    with FileLock(out / ".lock"):
        assert "Another run" in cli(*command, out)[2]


def test_a_failed_request_is_retried_then_counted_apart_and_a_rerun_mends_it(cli, tmp_path, out):
    failures = {0: 1, 1: 4, 2: 0}

    def reply(request):
        failures[number(request)] -= 1
        return 503 if failures[number(request)] >= 0 else "\\boxed{C7}"

    with model_server(reply) as (server, requests):
        command = "eval", write_dataset(tmp_path, ["C7", "C7", "C1"]), *PLAIN, *server, "--out", out
        assert cli(*command)[0] == 0
        (row,) = metrics(out)["rows"]
        assert (row["accuracy"]["right"], row["wrong"], row["errors"]) == (1, 1, 1)
        requests.clear()
        cli(*command)
    (row,) = metrics(out)["rows"]
    assert (row["accuracy"]["right"], row["wrong"], row["errors"]) == (2, 1, 0)
    assert (list(map(number, requests)), len(cases(out))) == ([1], 3)


def test_a_server_that_keeps_failing_stops_the_run_and_no_secret_is_stored(
    cli, tmp_path, out, monkeypatch
):
    monkeypatch.setenv("CELLSLEUTH_API_KEY", "secret-key")
    with model_server(lambda r: 404 if number(r) else "\\boxed{C7}") as ((flag, url), requests):
        command = "eval", write_dataset(tmp_path, ["C7"] * 20), *PLAIN, "--out", out, flag
        code, _, error = cli(*command, url)
        assert (code, len(requests)) == (2, 6)
        cli(*command, url.replace("//", "//me:secret-word@"))
    assert "5 failures in a row" in error
    assert list(map(number, requests)) == list(range(11))
    assert predictions(out)[0]["first_label"] == "C7"
    assert not any(b"secret" in content for content in snapshot(out).values())


def test_settings_that_never_gave_an_answer_do_not_bind_the_folder(cli, tmp_path, out):
    with model_server(lambda r: 404 if r["model"] == "typo" else "\\boxed{C7}") as (server, _):
        command = "eval", write_dataset(tmp_path, ["C7"]), *server, "--out", out, "--row"
        assert [cli(*command, f"plain:{name}")[0] for name in ("typo", "m")] == [2, 0]
    assert [row["row"] for row in predictions(out)] == ["plain:m"]
