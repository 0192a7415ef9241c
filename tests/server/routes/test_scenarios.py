import json
import subprocess
import sys

import pytest

from cellsleuth.tools.registry import TOOLS
from tests.conftest import ROOT
from tests.support.serving import DRIVE, EXAMPLES, QUESTION, events, refusal, serving

LOG = (EXAMPLES / "drive.csv").read_text()


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def tool(server, scenario, name, **arguments):
    return server.http.post(f"/scenarios/{scenario}/tools/{name}", json=arguments)


def test_an_upload_gets_the_document_that_the_command_prints(server, cli):
    log, cells, config = (EXAMPLES / name for name in DRIVE.values())
    options = "--cells", cells, "--config", config, "--threshold", 500, "--mode", "rules", "--json"
    scenario = server.load(threshold_mbps=500)
    reply = server.http.post(f"/scenarios/{scenario}/diagnose")
    assert reply.json() == json.loads(cli("diagnose", log, *options)[1])


def test_one_request_diagnoses_a_question_from_a_browsers_form(server):
    form = {"text": (None, QUESTION), "threshold_mbps": (None, ""), "cells": ("", b"")}
    assert server.http.post("/diagnose", files=form).json()["drops"][0]["label"] == "C6"


def test_a_pasted_log_is_read_as_a_log(server):
    loaded = server.http.post("/scenarios", data={"text": LOG}).json()
    assert (loaded["samples"], loaded["drop_count"]) == (258, 5)


def test_a_stream_tells_each_drop_and_check_and_then_the_document():
    with serving(mode="agent") as server:
        path = f"/scenarios/{server.load()}/diagnose"
        *steps, last = events(server.http.post(f"{path}/stream").text)
        assert last == ("diagnosis", server.http.post(path).json())
    assert [step["drop"] for _, step in steps if not step["tool"]] == [1, 2, 3, 4, 5]
    assert {"neighbor_list_check", "prb_stats"} <= {step["tool"] for _, step in steps}


def test_the_rules_do_not_diagnose_again_what_they_did_as_it_loaded(server):
    stream = server.http.post(f"/scenarios/{server.load()}/diagnose/stream")
    ((name, document),) = events(stream.text)
    assert (name, len(document["drops"])) == ("diagnosis", 5)


@pytest.mark.parametrize("name", TOOLS)
def test_every_action_has_a_route(server, name):
    needed = {"what_if": {"setting": "downtilt", "by": 2}, "value_at": {"time": "15:21:30"}}
    reply = tool(server, server.load(), name, **needed.get(name, {}))
    assert reply.status_code == 200
    assert reply.json()["text"]


def test_a_what_if_leaves_the_scenario_as_it_was(server):
    scenario = server.load(QUESTION)
    before = tool(server, scenario, "show_drop").json()
    changed = tool(server, scenario, "what_if", setting="pci", value=853).json()["data"]
    assert changed["cause_before"] == "pci_mod30_conflict" != changed["cause"]
    assert tool(server, scenario, "show_drop").json() == before


def test_two_chats_about_one_scenario_each_keep_their_own_drop(server):
    path = f"/scenarios/{server.load()}/chat"
    ids = [
        server.http.post(path, json={"question": f"/show_drop {drop}"}).json()["chat_id"]
        for drop in (2, 4)
    ]
    turns = [server.http.post(path, json={"question": "/prb_stats", "chat_id": i}) for i in ids]
    assert [turn.json()["reply"][:6] for turn in turns] == ["Drop 2", "Drop 4"]
    elsewhere = {"question": "/help", "chat_id": ids[0]}
    assert server.http.post(f"/scenarios/{server.load()}/chat", json=elsewhere).status_code == 404


def test_a_deleted_scenario_is_gone(server):
    scenario = server.load(QUESTION)
    assert server.http.delete(f"/scenarios/{scenario}").status_code == 204
    status, message = refusal(tool(server, scenario, "diagnose"))
    assert status == 404
    assert "Load the scenario again" in message


def test_a_refusal_names_the_clients_file_and_the_field_that_mends_it(server):
    header = next(name for name in LOG.partition("\n")[0].split(",") if "Throughput" in name)
    file = {"file": ("route7.csv", LOG.replace(header, "Rx thing [Mbps]"))}
    status, message = refusal(server.http.post("/scenarios", files=file))
    assert (status, message[:11]) == (422, "route7.csv:")
    advice = message.partition("Name it with columns ")[2].removesuffix(".")
    assert server.http.post("/scenarios", files=file, data={"columns": advice}).status_code == 201


def test_a_full_disk_is_not_blamed_on_the_upload():
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux")
    with serving() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
        # The larger goes to disk as it arrives, and the smaller only when it is read.
        for content in LOG, 40 * LOG:
            reply = server.http.post("/scenarios", files={"file": ("a.csv", content)})
            assert refusal(reply)[0] == 429
            assert "temporary folder" in refusal(reply)[1]
        assert server.load(QUESTION)


def test_text_that_is_a_path_is_not_opened(server):
    reply = server.http.post("/diagnose", data={"text": str(EXAMPLES / "question.txt")})
    assert refusal(reply)[0] == 422


def test_an_uploads_name_is_not_a_place_to_write(server, tmp_path):
    reply = server.http.post("/scenarios", files={"file": (str(tmp_path / "a.csv"), LOG)})
    assert reply.json()["name"] == "a.csv"
    assert not any(tmp_path.iterdir())


def test_no_page_loads_scripts_from_elsewhere(server):
    assert [server.http.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_schemathesis_finds_no_fault(server, tmp_path):
    # With a real id, the generated calls reach the tools. Deleting it would end that.
    settings = f'[parameters]\n"path.scenario_id" = "{server.load()}"\n'
    (tmp_path / "schemathesis.toml").write_text(settings)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    options = "--phases examples,coverage,fuzzing --max-examples 4 --seed 1 --exclude-method DELETE"
    # A call can fit the schema and still name a drop or a cell that the drive lacks.
    options += " --checks all --exclude-checks positive_data_acceptance"
    run = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_32_clients_each_get_their_own_results(server):
    command = [sys.executable, ROOT / "benchmarks" / "load.py", server.url, "--requests", "320"]
    result = json.loads(subprocess.check_output(command))
    assert result["wrong"] == []
    assert set(result["statuses"]) <= {"200", "201", "422"}
    assert sum(result["statuses"].values()) == 320
