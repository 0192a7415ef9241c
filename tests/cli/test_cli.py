import json
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.support.questions import during, question

FAST = question(speed=during(20, 70))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_diagnose_prints_the_checks_as_progress_and_the_verdict_as_output(cli, tmp_path):
    (tmp_path / "q.txt").write_text(FAST)
    code, output, progress = cli("diagnose", "q.txt")
    assert code == 0
    assert output.startswith(
        "Root cause: high speed (C7), decided by the rules, and the model agrees\n"
    )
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


def test_the_help_loads_no_library():
    script = (
        "import sys, cellsleuth.cli; before = set(sys.modules); cellsleuth.cli.parser();"
        "print({m.split('.')[0] for m in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.strip() == "{'cellsleuth'}"


def test_the_example_is_the_simulators(cli):
    assert cli("simulate", "--fault", "C6")[1] == (ROOT / "examples" / "question.txt").read_text()
