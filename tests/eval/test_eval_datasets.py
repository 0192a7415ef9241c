import csv
import io
import json
import os
import subprocess
from contextlib import contextmanager
from hashlib import sha1

import polars as pl
import pytest

from tests.support.evaluation import EVAL, FAST, STARVED, http_server, predictions


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
    if layout == "parquet":
        columns = {"ID": [1.0, 2.0], "question": [FAST, STARVED], "answer": [7, 1], "x": [[1], []]}
        pl.DataFrame(columns).write_parquet(folder / "d.parquet")
        return ["d.parquet"]
    with (folder / "d.csv").open("w", newline="") as file:
        rows = [["Week 3"], ["ID", "Question"], [1, FAST], [], [2, STARVED]]
        csv.writer(file, delimiter=layout).writerows(rows)
    (folder / "t.csv").write_text("ID,Target\n1_1,C7\n1_2,C7\n2_1,C1\n")
    return ["d.csv", "--targets", "t.csv"]


@pytest.mark.parametrize("layout", [",", ";", "json", "jsonl", "parquet"])
def test_eval_scores_each_layout(cli, tmp_path, layout):
    code, output, _ = cli("eval", *write_layout(tmp_path, layout), "--mode", "rules", "--out", "o")
    assert code == 0
    assert "1/2  50.00%" in output
    rows = [(row["id"], row["label"], row["first_label"]) for row in predictions(tmp_path / "o")]
    assert rows == [("1", "C7", ""), ("2", "C8", "")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.json", "[1]", "must be an object"),
        ("d.json", "[" * 100_000, "Cannot read"),
        ("d.jsonl", '{"question": "a"}\n{', "line 2 is not JSON"),
        ("d.jsonl", json.dumps({"question": FAST, "answer": "Z"}), "not one of the options"),
        ("d.csv", "ID,text\n1,a", '"question" field'),
        ("d.csv", 'ID,question\n1,"a\n2,b', "Cannot read"),
        ("d.csv", "ID,question\n1,a\n```", "does not fit the 2 columns"),
        ("d.csv", "ID,question\n1,why, and where", "does not fit the 2 columns"),
        ("d.csv", "ID,question\n1,a\n1,b", "ID 1 2 times"),
        ("d.csv", "ID,question\n1,a", "No question could be scored"),
        ("d.parquet", "ID,question\n1,a", "not a Parquet file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_dataset_is_refused(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    code, _, error = cli("eval", name, "--mode", "rules", "--out", "o")
    assert code == 2
    assert message in error


def test_a_small_parquet_file_that_unpacks_past_the_limit_is_refused(cli, tmp_path):
    pl.select(question=pl.repeat("x" * 10**5, 2001)).write_parquet(tmp_path / "d.parquet")
    assert "limit of 200 MB" in cli("eval", "d.parquet", "--mode", "rules", "--out", "o")[2]


def test_parquet_that_claims_more_memory_than_exists_is_refused(cli, tmp_path):
    pl.DataFrame({"id": range(60)}).write_parquet(path := tmp_path / "d.parquet")
    # In Thrift, the data page's count of 60 values becomes -22.
    path.write_bytes(path.read_bytes().replace(b"\x2c\x15\x78", b"\x2c\x15\x2b"))
    assert "it is damaged" in cli("eval", "d.parquet", "--mode", "rules", "--out", "o")[2]


def parquet(*questions):
    pl.DataFrame({"question": questions}).write_parquet(data := io.BytesIO())
    return data.getvalue()


@contextmanager
def mock_hub(files):
    """Serves the dataset lab/drives. Yields a function that runs eval, and the requests."""
    commit, requests = "a" * 40, []

    def respond(handler, _):
        requests.append(handler)
        path = handler.path.partition("?")[0]
        if path == "/api/datasets/lab/drives":
            listed = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
            info = {"id": "lab/drives", "sha": commit, "siblings": listed}
            return 200, {}, json.dumps(info).encode()
        if data := files.get(path.removeprefix(f"/datasets/lab/drives/resolve/{commit}/")):
            return 200, {"X-Repo-Commit": commit, "ETag": f'"{sha1(data).hexdigest()}"'}, data
        return 404, {"X-Error-Code": "RepoNotFound"}, b"{}"

    def run(name):
        variables = {"HF_ENDPOINT": url, "HF_HOME": "hub", "HF_HUB_CACHE": "hub"}
        ours = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        command = [*EVAL, name, "--mode", "rules", "--out", "o"]
        return subprocess.run(command, env=ours | variables, capture_output=True, text=True)

    with http_server(respond) as url:
        yield run, requests


def test_a_hub_datasets_test_split_is_read_from_its_shards_without_telemetry(tmp_path):
    files = {
        "README.md": b"Drives",
        "data/train-00000-of-00001.parquet": parquet(FAST),
        "data/test-00000-of-00002.parquet": parquet(STARVED),
        "data/test-00001-of-00002.parquet": parquet(FAST),
    }
    with mock_hub(files) as (run, requests):
        done = run("hf://datasets/lab/drives")
    assert done.returncode == 0, done.stderr
    assert [row["label"] for row in predictions(tmp_path / "o")] == ["C8", "C7"]
    assert not any("train" in r.path or "torch" in r.headers["User-Agent"] for r in requests)


def test_a_hub_dataset_with_several_tables_needs_a_path(tmp_path):
    files = {"a.parquet": parquet(FAST), "b/x.jsonl": json.dumps({"question": STARVED}).encode()}
    with mock_hub(files) as (run, _):
        assert "a.parquet, b/x.jsonl" in run("hf://datasets/lab/drives").stderr
        assert "Check the name" in run("hf://datasets/lab/absent").stderr
        run("hf://datasets/lab/drives/b")
    assert [row["label"] for row in predictions(tmp_path / "o")] == ["C8"]


def test_a_name_that_could_be_a_path_never_goes_to_the_hub():
    with mock_hub({"a.parquet": parquet(FAST)}) as (run, requests):
        done = run("lab/drives")
    assert (done.returncode, requests) == (2, [])
    assert "hf://datasets/lab/drives" in done.stderr
