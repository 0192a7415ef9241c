import json
import os
import subprocess
import sys

import pytest

from cellsleuth.agent.checkpoint import SHIPPED_ADAPTER, open_checkpoint
from tests.conftest import ROOT
from tests.support.servers import canned_server, dead_url

EXAMPLE = ROOT / "examples" / "question.txt"


def test_a_prompt_too_long_for_the_server_is_reported(llama_url, cli):
    code, _, error = cli("diagnose", EXAMPLE, "--mode", "plain", "--base-url", llama_url)
    assert code == 2
    assert "context" in error


@pytest.mark.parametrize("named", [[], ["--model", "m"]])
def test_a_dead_server_gets_one_message(cli, named):
    with dead_url() as url:
        code, output, error = cli("diagnose", EXAMPLE, "--base-url", url, *named)
    assert (code, output, error.count("\n")) == (2, "", 1)
    assert f"{url} does not answer" in error


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, {}, "CELLSLEUTH_API_KEY"),
        (404, {"error": {"message": "no such model"}}, "no such model"),
        (200, {"choices": []}, "not in the OpenAI format"),
        (200, "<html>", "not in the OpenAI format"),
    ],
)
def test_a_failing_server_gets_one_message(cli, status, body, message):
    with canned_server(status, body) as (url, _):
        code, _, error = cli("diagnose", EXAMPLE, "--base-url", url, "--model", "m")
    assert code == 2
    assert message in error


def test_a_named_server_gets_our_key_and_not_another_services(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    for ours, sent in (("", "Bearer none"), ("ours", "Bearer ours")):
        monkeypatch.setenv("CELLSLEUTH_API_KEY", ours)
        with canned_server(401, {}) as (url, requests):
            cli("diagnose", EXAMPLE, "--base-url", url, "--model", f"model{ours}")
        assert requests[0][1]["Authorization"] == sent


def diagnose_with(**variables):
    command = [sys.executable, "-m", "cellsleuth", "diagnose", EXAMPLE, "--json"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_keys_and_tracing_settings_in_the_environment_send_nothing_anywhere():
    open_checkpoint(SHIPPED_ADAPTER)
    with canned_server(200, {}) as (url, requests):
        done = diagnose_with(
            OPENAI_API_KEY="key",
            CELLSLEUTH_API_KEY="key",
            OPENAI_BASE_URL=url,
            LANGSMITH_TRACING="true",
            LANGSMITH_API_KEY="key",
            LANGSMITH_ENDPOINT=url,
            HF_ENDPOINT=url,
        )
    assert json.loads(done.stdout)["drops"][0]["decided_by"] == "model"
    assert requests == []


def test_no_network_for_the_first_download_gets_one_message(tmp_path):
    with dead_url() as url:
        done = diagnose_with(HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=url)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "--mode rules" in done.stderr


@pytest.mark.parametrize("variable", ["OPENAI_PROXY", "HTTP_PROXY", "ALL_PROXY"])
def test_a_server_on_this_machine_is_reached_with_no_proxy_or_account(cli, monkeypatch, variable):
    with canned_server(401, {}) as (url, requests), canned_server(401, {}) as (proxy, proxied):
        for name, value in {variable: proxy, "NO_PROXY": "", "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("OPENAI_ORG_ID", "ours")
        for named in ([], ["--model", variable]):
            cli("diagnose", EXAMPLE, "--base-url", url, *named)
    assert (len(requests), proxied) == (2, [])
    assert not any("ours" in str(headers) for _, headers in requests)
