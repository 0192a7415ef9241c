"""Real processes, stopped at a moment that the model server chooses."""

import signal
import subprocess
import time
from contextlib import contextmanager
from threading import Event

import pytest

from tests.conftest import ROOT, require
from tests.support.evaluation import (
    EVAL,
    cases,
    model_server,
    number,
    predictions,
    started,
    write_dataset,
)

QUESTIONS = 12
PATIENCE_S = 120


def said(request):
    return f"\\boxed{{C{number(request) % 8 + 1}}}"


@contextmanager
def stalling_server(on_stall):
    """Holds back its first reply to question 6 until the test ends."""
    stalled, ended = Event(), Event()

    def reply(request):
        if number(request) == 6 and not stalled.is_set():
            stalled.set()
            on_stall()
            ended.wait(PATIENCE_S)
        return said(request)

    with model_server(reply) as (server, requests):
        try:
            yield server, requests
        finally:
            ended.set()


def results(folder):
    return [{**row, "seconds": ""} for row in predictions(folder)]


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(cli, tmp_path):
    command = write_dataset(tmp_path, ["C7"] * QUESTIONS), "--row", "rules", "plain:m"
    with stalling_server(lambda: process.kill()) as (server, requests):
        process = subprocess.Popen([*EVAL, *command, *server, "--out", tmp_path / "o"])
        assert process.wait(PATIENCE_S) != 0
        before = cases(tmp_path / "o")
        with (tmp_path / "o" / "cases.jsonl").open("a") as file:
            file.write('{"row": "plain:m", "id": "q6", "sam')
        assert cli("eval", *command, *server, "--out", tmp_path / "o")[0] == 0
        asked = list(map(number, requests))
        cli("eval", *command, *server, "--out", tmp_path / "whole")
    after = cases(tmp_path / "o")
    assert asked == [*range(7), *range(6, QUESTIONS)]
    assert (len(before), len(after)) == (QUESTIONS + 6, 2 * QUESTIONS)
    assert after[: len(before)] == before
    assert results(tmp_path / "o") == results(tmp_path / "whole")


def interruptible(*arguments):
    return started([*EVAL, *arguments, "--concurrency", "2"], stderr=subprocess.PIPE)


def test_ctrl_c_ends_cleanly_while_threads_run_the_embedded_model(tmp_path):
    process = interruptible(write_dataset(tmp_path, ["C7"] * 100), "--out", tmp_path / "o")
    while not (tmp_path / "o" / "cases.jsonl").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 130


def test_ctrl_c_does_not_wait_for_requests_in_flight(tmp_path):
    command = write_dataset(tmp_path, ["C7"] * QUESTIONS), "--row", "plain:m"
    with stalling_server(lambda: process.send_signal(signal.SIGINT)) as (server, _):
        process = interruptible(*command, *server, "--out", tmp_path / "o")
        error = process.communicate(timeout=PATIENCE_S / 2)[1]
    assert (process.returncode, b"run the same command again" in error) == (130, True)
    assert "q6" not in [row["id"] for row in predictions(tmp_path / "o")]


@pytest.fixture(scope="module")
def cluster():
    try:
        from distributed import LocalCluster
    except ImportError:
        require(False, "the dask extra")
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as running:
        yield running


def test_logs_diagnosed_on_a_cluster_come_back_in_order_as_they_do_locally(
    cli, cluster, tmp_path, monkeypatch
):
    monkeypatch.chdir(ROOT / "examples")
    logs = "drive.csv", "question.txt", "drive.csv"
    command = "diagnose", *logs, "--cells", "drive-cells.csv", "--mode", "rules", "--json"
    on_dask = "--scheduler", cluster.scheduler_address
    code, output, error = cli(*command, *on_dask, "--report", tmp_path / "dask.geojson")
    assert code == 0, error
    assert output == cli(*command, "--report", tmp_path / "local.geojson")[1]
    assert (tmp_path / "dask.geojson").read_bytes() == (tmp_path / "local.geojson").read_bytes()
    code, output, error = cli("diagnose", "drive.csv", "absent.csv", "--mode", "rules", *on_dask)
    assert (code, output.startswith("drive.csv: ")) == (2, True)
    assert "absent.csv" in error


@pytest.mark.parametrize("kills", [False, True], ids=["whole", "a worker is killed"])
def test_two_workers_give_the_local_result(cli, tmp_path, cluster, kills):
    import psutil

    killed = []

    def kill_the_worker_that_asked():
        busy = next(
            worker
            for worker in cluster.scheduler.workers.values()
            if any(task.run_spec.args[0].item.id == "q6" for task in list(worker.processing))
        )
        killed.append(cluster.workers[busy.name].pid)
        psutil.Process(killed[0]).kill()

    serving = stalling_server(kill_the_worker_that_asked) if kills else model_server(said)
    with serving as (server, requests):
        dataset = write_dataset(tmp_path, ["C7"] * QUESTIONS)
        command = "eval", dataset, "--row", "rules", "plain:m", "--randomize", *server, "--out"
        code, _, error = cli(*command, tmp_path / "dask", "--scheduler", cluster.scheduler_address)
        asked = list(map(number, requests))
        cli(*command, tmp_path / "local")
    assert (code, len(killed)) == (0, kills), error
    assert (set(asked), asked.count(6)) == (set(range(QUESTIONS)), 1 + kills)
    assert len(cases(tmp_path / "dask")) == 2 * QUESTIONS
    assert results(tmp_path / "dask") == results(tmp_path / "local")


def test_an_address_that_is_not_a_schedulers_starts_no_cluster(cli, tmp_path):
    command = "eval", write_dataset(tmp_path, ["C7"]), "--mode", "rules", "--out", tmp_path / "o"
    code, _, error = cli(*command, "--scheduler", "")
    assert code == 2
    assert "not a scheduler address" in error
