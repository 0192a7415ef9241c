import httpx
import pytest

from tests.support.servers import dead_url
from tests.support.serving import QUESTION, refusal, serving

TOKEN = "a-token-for-this-test"
FRIEND = "https://chat.example"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    file = tmp_path_factory.mktemp("token") / "token"
    file.write_text(f"{TOKEN}\n")
    allowed = "--allow-host", "rca.example", "--allow-origin", FRIEND
    limits = "--max-upload-mb", 1, "--max-scenarios", 3, "--max-stored-mb", 3
    with serving("--token-file", file, *allowed, *limits) as running:
        running.http.headers["Authorization"] = f"Bearer {TOKEN}"
        yield running


@pytest.mark.parametrize("path", ["/scenarios", "/mcp", "/v1/chat/completions", "/openapi.json"])
@pytest.mark.parametrize(
    "given", ["", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"Bearer \xe9"]
)
def test_a_request_without_the_token_is_refused(server, path, given):
    reply = server.http.post(path, headers={"Authorization": given})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_health_needs_no_token(server):
    assert httpx.get(f"{server.url}/health", trust_env=False).json()["status"] == "ok"


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:8000", 200),
        ("Host", "[::1]:8000", 200),
        ("Host", "RCA.example", 200),
        ("Host", "other.example", 421),
        ("Host", "localhost.other.example", 421),
        ("Host", "localhost:80@other.example", 421),
        ("Origin", FRIEND, 200),
        ("Origin", "https://other.example", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_only_known_hosts_and_origins_are_served(server, header, value, status):
    assert server.http.get("/v1/models", headers={header: value}).status_code == status
    if status != 200:
        assert server.http.post("/mcp", headers={header: value}, json={}).status_code == status


def test_its_own_page_may_call_it(server):
    assert server.http.get("/v1/models", headers={"Origin": server.url}).status_code == 200


def test_a_browser_is_told_that_an_allowed_site_may_send_the_token(server):
    asked = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    reply = server.http.options("/mcp", headers={"Origin": FRIEND, "Authorization": "", **asked})
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, FRIEND)


@pytest.mark.parametrize(
    ("host", "token", "message"),
    [
        ("0.0.0.0", "", "needs a token"),
        ("", "", "needs a token"),
        ("127.0.0.1", "short", "16 or more"),
        ("127.0.0.1", "", "another --host or --port"),
    ],
)
def test_a_server_that_cannot_be_safe_does_not_start(cli, monkeypatch, host, token, message):
    monkeypatch.setenv("CELLSLEUTH_TOKEN", token)
    # The port is taken, so nothing listens even if a check is broken.
    with dead_url() as taken:
        code, _, error = cli("serve", "--host", host, "--port", taken.rpartition(":")[2])
    assert code == 2
    assert message in error


def test_an_upload_over_the_limit_is_refused(server):
    reply = server.http.post("/scenarios", files={"file": ("a.csv", b"0" * 1_000_001)})
    assert refusal(reply) == (413, "The request is larger than the limit of 1 MB.")


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/mcp"])
def test_a_body_of_unstated_length_is_cut_off_at_the_limit(server, path):
    chunks = (b" " * 500_000 for _ in range(9))
    reply = server.http.post(path, content=chunks, headers={"Content-Type": "application/json"})
    assert refusal(reply) == (413, "The request is larger than the limit of 4 MB.")


def test_the_scenario_that_was_used_longest_ago_makes_room(server):
    def status(scenario):
        return server.http.post(f"/scenarios/{scenario}/tools/prb_stats").status_code

    first, second, third = (server.load(QUESTION) for _ in range(3))
    assert status(first) == 200
    fourth = server.load(QUESTION)
    assert list(map(status, (first, second, third, fourth))) == [200, 404, 200, 200]


def test_a_scenario_larger_than_the_store_is_refused(server):
    rows = (f"10:{i // 60:02}:{i % 60:02},{900 if i % 30 < 20 else 100}" for i in range(1800))
    log = "\n".join(["Time,DL Throughput (Mbps)", *rows])
    status, message = refusal(server.http.post("/scenarios", files={"file": ("a.csv", log)}))
    assert status == 413
    assert "--max-stored-mb" in message
