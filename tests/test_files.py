"""What the commands leave behind when they cannot finish, and the names that they can take."""

import json
import os
import subprocess
import sys
from errno import ENOSPC
from pathlib import Path

import pytest

import cellsleuth
from cellsleuth.files import read_text
from tests.conftest import ROOT
from tests.support.evaluation import cases, limited, write_dataset

EXAMPLES = ROOT / "examples"
COMMANDS = {
    "diagnose": ("diagnose", EXAMPLES / "drive.csv", "--mode", "rules", "--report", "out/r.csv"),
    "simulate": ("simulate", "--out", "out/drive.csv"),
    "learn": ("learn", EXAMPLES / "drive-labels.csv", "--out", "out/p.toml"),
    "eval": ("eval", "d.jsonl", "--mode", "rules", "--out", "out"),
}
# How many files each writes before its last.
EARLIER = {"diagnose": 0, "simulate": 3, "learn": 1, "eval": 0}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path, ["C7"] * 8)


def written():
    return [path.name for path in Path("out").rglob("*") if path.name != ".lock"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (OSError(ENOSPC, "No space left"), 2, "No space left. Free some space"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (MemoryError(), 2, "Out of memory"),
    ],
    ids=["a full disk", "ctrl-c", "no memory"],
)
def test_a_failure_while_writing_leaves_no_file(cli, monkeypatch, command, failure, code, message):
    write, drafts = Path.write_bytes, []

    def fail_halfway(path, data):
        drafts.append(path)
        if len(drafts) <= EARLIER[command]:
            return write(path, data)
        write(path, data[: len(data) // 2])
        raise failure

    monkeypatch.setattr(Path, "write_bytes", fail_halfway)
    exited, output, error = cli(*COMMANDS[command])
    assert (exited, output, written()) == (code, "", [])
    assert message in error


@pytest.mark.parametrize("command", COMMANDS)
def test_a_place_that_cannot_be_written_is_refused(cli, command):
    # Unlike a folder's permissions, a file in its place stops an administrator too.
    Path("out").touch()
    code, _, error = cli(*COMMANDS[command])
    assert code == 2
    assert "is not a writable folder" in error


def out_of_room(size, *command):
    stopped = limited(size)([sys.executable, "-m", "cellsleuth", *command], stderr=subprocess.PIPE)
    error = stopped.communicate()[1].decode()
    assert stopped.returncode == 2
    return error


def test_traces_that_run_out_of_room_resume_to_the_same_file(cli):
    command = "traces", "--style", "chat", "--count", "20", "--out"
    assert "Cannot write out" in out_of_room(12_000, *command, "out/t")
    assert sorted(written()) == ["cases.jsonl", "run.json", "t.cases"]
    cli(*command, "out/t")
    cli(*command, "whole")
    assert (written(), Path("out/t").read_bytes()) == (["t"], Path("whole").read_bytes())


def test_an_export_that_runs_out_of_room_leaves_nothing_even_of_a_killed_one():
    Path("out/model.unfinished/export/adapter").mkdir(parents=True)
    Path("out/model.unfinished/run.json").write_text("{}")
    error = out_of_room(10**6, "export", "--out", "out/model")
    assert f"Cannot write {Path('out/model')}: File too large" in error
    assert written() == []


@pytest.mark.parametrize("command", [["traces", "--style", "chat"], ["export"]])
def test_a_long_run_is_refused_a_place_that_cannot_be_written(cli, command):
    Path("out").touch()
    assert "is not a writable folder" in cli(*command, "--out", "out/new")[2]


def test_threads_in_the_model_do_not_abort_a_run_that_is_out_of_room():
    command = "eval", "d.jsonl", "--mode", "agent", "--concurrency", "2", "--out"
    # The model's own files must be cached before the room runs out.
    cellsleuth.diagnose(EXAMPLES / "question.txt")
    assert "Cannot write out" in out_of_room(12_000, *command, "out")


@pytest.mark.skipif(os.name == "nt", reason="has no such permissions")
def test_a_replaced_report_stays_private(cli):
    Path("out").mkdir()
    Path("out/r.csv").touch(mode=0o600)
    assert cli(*COMMANDS["diagnose"])[0] == 0
    assert Path("out/r.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="makes a named pipe")
def test_a_pipe_is_not_replaced_by_a_file(cli):
    os.mkfifo("pipe")
    assert "is a device or a pipe" in cli("simulate", "--out", "pipe", "--overwrite")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_text_comes_back_as_it_was_written(encoding):
    text = "Why is the throughput low?\n" * 9 + "→≥°±" * 20 * encoding.startswith("utf-8")
    Path("q.txt").write_bytes(text.encode(encoding))
    assert read_text(Path("q.txt"), limit_mb=1) == text


def test_an_eval_that_runs_out_of_room_keeps_whole_cases_and_resumes(cli):
    assert "Cannot write out" in out_of_room(12_000, *COMMANDS["eval"])
    assert 0 < len(cases(Path("out"))) < 8
    assert cli(*COMMANDS["eval"])[0] == 0
    assert len(cases(Path("out"))) == 8


def test_output_that_nobody_reads_ends_without_a_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "cellsleuth", "simulate"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert ended.returncode in (1, 2)
    assert "Error" not in ended.stderr


def test_names_may_have_spaces_accents_and_brackets(cli):
    folder = Path("Fahrt für Zoë [1]")
    log, profile = folder / "día 1.csv", folder / "réseau 5G.toml"
    assert cli("simulate", "--minutes", 4, "--faults", 5, "--seed", 5, "--out", log)[0] == 0
    assert cli("learn", folder / "día 1-labels.csv", "--out", profile)[0] == 0
    rules = "--mode", "rules", "--profile", profile
    found = json.loads(
        cli("diagnose", log, "--cells", folder / "día 1-cells.csv", *rules, "--json")[1]
    )
    assert len(found["drops"]) == 5
    assert cli("simulate", "--count", 2, "--out", folder / "ça va.jsonl")[0] == 0
    assert cli("eval", folder / "ça va.jsonl", *rules, "--out", folder / "é é")[0] == 0
    assert len(cases(folder / "é é")) == 2


def test_simulate_replaces_other_content_only_when_told_to(cli):
    Path("d-cells.csv").write_text("mine")
    code, _, error = cli("simulate", "--out", "d.csv")
    assert (code, Path("d.csv").exists(), Path("d-cells.csv").read_text()) == (2, False, "mine")
    assert "--overwrite" in error
    assert cli("simulate", "--out", "d.csv", "--overwrite")[0] == 0
    assert Path("d-cells.csv").read_text().startswith("gNodeB ID")
    assert cli("simulate", "--out", "d.csv")[0] == 0


@pytest.mark.parametrize("option", [["--highway"], ["--cells", "9"], ["--faults", "2"]])
def test_simulate_refuses_an_option_that_it_would_not_use(cli, option):
    code, output, error = cli("simulate", *option)
    assert (code, output) == (2, "")
    assert option[0] in error
