import csv
import json
import subprocess
import sys

import pytest

from cellsleuth.causes.catalogue import BY_NAME
from tests.conftest import ROOT
from tests.support.questions import during, question

FAST = question(speed=during(20, 70))
STARVED = question(prb=during(200, 90))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predictions(folder):
    with (folder / "predictions.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_diagnose_prints_the_checks_as_progress_and_the_verdict_as_output(cli, tmp_path):
    (tmp_path / "q.txt").write_text(FAST)
    code, output, progress = cli("diagnose", "q.txt")
    assert code == 0
    assert output.startswith("Root cause: high speed (C7), decided by the model\n")
    assert output.endswith("\\boxed{C7}\n")
    assert ["speed_check", "holds"] in [line.split() for line in progress.splitlines()]


def test_json_has_the_documented_fields(cli, tmp_path):
    (tmp_path / "q.txt").write_text(FAST)
    document = json.loads(cli("diagnose", "q.txt", "--json", "--mode", "rules")[1])
    assert (document["schema"], document["threshold_mbps"], document["notes"]) == (1, 600, [])
    (drop,) = document["drops"]
    assert (drop["start"], drop["end"]) == ("2026-03-14T09:30:03", "2026-03-14T09:30:06")
    assert (drop["cause"], drop["label"], drop["decided_by"]) == ("high_speed", "C7", "rules")
    check = next(check for check in drop["checks"] if check["status"] == "holds")
    assert check["evidence"] == {"speed_kmh": 70, "limit": 40, "max_speed_kmh": 70}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "Cannot read q.txt"),
        (b"", [], "is empty"),
        (bytes(range(256)) * 9, [], "not a text file"),
        (b"Write me a poem.", [], "No drive-test table"),
        (question(mbps=None).encode(), [], "Throughput"),
        (b"x\n" * 1_000_001, [], 'no "Time" column'),
        (FAST.encode(), ["--model", "absent"], "does not exist"),
        (FAST.encode(), ["--model", "."], "not a model folder"),
        (FAST.encode(), ["--base-url", "nonsense"], "not a URL"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_message_and_exit_2(cli, tmp_path, content, options, message):
    if content is not None:
        (tmp_path / "q.txt").write_bytes(content)
    code, output, error = cli("diagnose", "q.txt", *options)
    assert (code, output, error.count("\n")) == (2, "", 1)
    assert message in error


def test_escape_codes_in_a_question_do_not_reach_the_terminal(cli, tmp_path):
    (tmp_path / "q.txt").write_text(question("A: Fog \x1b[2J\nB: Few RBs"))
    output = cli("diagnose", "q.txt", "--mode", "rules")[1]
    assert "Fog" in output
    assert "\x1b" not in output


def test_rules_mode_loads_no_model_library():
    script = (
        "import sys, cellsleuth; cellsleuth.diagnose(sys.argv[1], mode='rules');"
        "print({'langchain_core', 'onnxruntime', 'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, ROOT / "examples" / "question.txt"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def write_layout(folder, layout):
    if layout == "json":
        rows = [{"question": FAST, "answer": "high_speed"}, {"question": STARVED, "answer": "C1"}]
        (folder / "d.json").write_text(json.dumps(rows))
        return ["d.json"]
    if layout == "jsonl":
        rows = [(1, FAST, "\\boxed{C7}"), (2, STARVED, "excessive_downtilt")]
        lines = [json.dumps({"id": i, "question": q, "answer": a}) for i, q, a in rows]
        (folder / "d.jsonl").write_text("\n\n".join(lines))
        return ["d.jsonl"]
    with (folder / "d.csv").open("w", newline="") as file:
        rows = [["Week 3"], ["ID", "Question"], [1, FAST], [], [2, STARVED]]
        csv.writer(file, delimiter=layout).writerows(rows)
    (folder / "t.csv").write_text("ID,Target\n1_1,C7\n1_2,C7\n2_1,C1\n")
    return ["d.csv", "--targets", "t.csv"]


@pytest.mark.parametrize("layout", [",", ";", "json", "jsonl"])
def test_eval_scores_each_layout(cli, tmp_path, layout):
    code, output, _ = cli("eval", *write_layout(tmp_path, layout), "--mode", "rules", "--out", "o")
    assert code == 0
    assert "1/2   50.00%" in output
    rows = [(row["id"], row["label"], row["first_label"]) for row in predictions(tmp_path / "o")]
    assert rows == [("1", "C7", ""), ("2", "C8", "")]


def test_eval_runs_several_modes_without_labels_and_records_a_bad_question(cli, tmp_path):
    rows = [{"id": "=1+1", "question": FAST}, {"id": "b", "question": "Hello"}]
    (tmp_path / "d.json").write_text(json.dumps(rows))
    code, output, _ = cli("eval", "d.json", "--mode", "agent,rules", "--out", "o")
    agent, bad, rules, _ = predictions(tmp_path / "o")
    assert code == 0
    assert "right" not in output
    assert (agent["id"], agent["first_label"], agent["decided_by"]) == ("'=1+1", "C7", "model")
    assert (rules["mode"], rules["label"]) == ("rules", "C7")
    assert "No drive-test table" in bad["error"]


def test_eval_does_not_overwrite_a_run_with_other_settings(cli, tmp_path):
    command = "eval", *write_layout(tmp_path, "json"), "--out", "o", "--mode"
    assert [cli(*command, mode)[0] for mode in ("rules", "rules", "agent")] == [0, 0, 2]
    assert predictions(tmp_path / "o")[0]["mode"] == "rules"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.json", "[1]", "must be an object"),
        ("d.json", "[" * 100_000, "Cannot read"),
        ("d.jsonl", '{"question": "a"}\n{', "line 2 is not JSON"),
        ("d.csv", "ID,text\n1,a", '"question" field'),
        ("d.csv", 'ID,question\n1,"a\n2,b', "Cannot read"),
        ("d.csv", "ID,question\n1,a\n1,b", "ID 1 2 times"),
        ("d.csv", "ID,question\n1,a", "No question could be scored"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_dataset_is_refused(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    code, _, error = cli("eval", name, "--mode", "rules", "--out", "o")
    assert code == 2
    assert message in error


def test_simulated_questions_go_straight_into_eval(cli, tmp_path):
    cli("simulate", "--count", 8, "--out", "d.jsonl")
    cli("eval", "d.jsonl", "--mode", "rules", "--out", "o")
    rows = predictions(tmp_path / "o")
    assert len({row["answer"] for row in rows}) == 8
    assert all(BY_NAME[row["cause"]].code == row["answer"] for row in rows)


def test_the_example_is_the_simulators(cli):
    assert cli("simulate", "--fault", "C6")[1] == (ROOT / "examples" / "question.txt").read_text()
