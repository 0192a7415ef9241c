import json
import select
import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from tests.support.serving import QUESTION, serving

STALL_S = 2
JSON = "Content-Type: application/json\r\nAccept: application/json, text/event-stream"
FORM = "Content-Type: multipart/form-data; boundary=b"
FILE_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'


@pytest.fixture(scope="module")
def server():
    """It has room for 5 MB of bodies: one upload, and one request in the queue."""
    limits = "--workers", 1, "--max-waiting", 1, "--max-upload-mb", 1, "--max-stall-s", STALL_S
    with serving(*limits) as running:
        yield running


def begin(server, path, *headers, body=b""):
    client = socket.create_connection(("127.0.0.1", server.http.base_url.port), timeout=30)
    head = "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""])
    client.sendall(head.encode() + body)
    return client


def assert_timed_out(client):
    with HTTPResponse(client) as reply:
        reply.begin()
        assert (reply.status, reply.headers["Connection"]) == (408, "close")
        assert "stalled for 2 s, or stayed under 10 kB/s" in json.load(reply)["error"]["message"]


def test_stalled_bodies_on_any_route_are_refused_and_give_their_room_back(server):
    def upload():
        return server.http.post("/scenarios", data={"text": QUESTION}).status_code

    started = time.monotonic()
    with ExitStack() as stack:
        # The first has sent what the slowest rate takes 50 s for, which must not buy it time.
        clients = [
            begin(
                server,
                "/scenarios",
                FORM,
                "Content-Length: 999000",
                body=FILE_PART + b"0" * 500_000,
            ),
            begin(server, "/mcp", JSON, "Content-Length: 2000000", body=b"{"),
            begin(server, "/v1/chat/completions", JSON, "Content-Length: 2000000"),
        ]
        for client in clients:
            stack.enter_context(client)
        server.http.get("/health")
        assert upload() == 429
        for client in clients:
            assert_timed_out(client)
        assert STALL_S <= time.monotonic() - started < 30
        assert upload() == 201


def test_a_body_of_unstated_length_that_trickles_is_refused(server):
    with begin(server, "/v1/chat/completions", JSON, "Transfer-Encoding: chunked") as client:
        for _ in range(100):
            if select.select([client], [], [], 0.3)[0]:
                return assert_timed_out(client)
            client.sendall(b"1\r\n \r\n")
    pytest.fail("The server was still waiting after 30 s.")


def test_a_slow_but_steady_body_may_take_longer_than_the_limit(server):
    def body():
        for _ in range(15):
            time.sleep(STALL_S / 10)
            yield b" " * 20_000
        yield b'{"model": "cellsleuth", "messages": [{"role": "user", "content": "hello"}]}'

    headers = {"Content-Type": "application/json"}
    reply = server.http.post("/v1/chat/completions", content=body(), headers=headers)
    assert reply.status_code == 200
