"""The model is a server of the test's own, which answers only when the test lets it."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from threading import Event

import httpx
import pytest

from cellsleuth.server.workers import Job, Workers
from tests.support.servers import canned_server
from tests.support.serving import QUESTION, events, refusal, serving, until

STALL_S = 3


@pytest.fixture(scope="module")
def parts():
    gate = Event()

    class Held(dict):
        def items(self):
            """The canned server calls this as it writes the body."""
            gate.wait(60)
            return super().items()

    with (
        canned_server(404, Held(error={"message": "no such model"})) as (url, requests),
        canned_server(200, {}) as (collector, reports),
    ):
        options = "--base-url", url, "--model", "m", "--workers", 2, "--max-waiting", 1
        tracing = {
            "LANGSMITH_TRACING": "true",
            "LANGSMITH_ENDPOINT": collector,
            "FASTAPI_OTEL_AUTO_CONFIGURE": "true",
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector,
        }
        limits = "--max-upload-mb", 1, "--max-stall-s", STALL_S
        with serving(*options, *limits, mode="agent", env=tracing) as server:
            yield server, gate, requests
        assert reports == []


@contextmanager
def occupied(server, gate, requests):
    """Both workers are in a call to the model. Yields a pool for further requests."""
    gate.clear()
    requests.clear()
    with ThreadPoolExecutor(4) as pool, ExitStack() as stack:
        stack.callback(gate.set)
        for _ in range(2):
            pool.submit(server.http.post, "/diagnose", data={"text": QUESTION})
        until(lambda: len(requests) == 2)
        yield pool


def test_while_the_model_is_busy_tools_answer_and_a_full_queue_refuses(parts):
    http, path = parts[0].http, f"/scenarios/{parts[0].load(QUESTION)}"
    with occupied(*parts) as pool:
        waiting = [pool.submit(http.post, f"{path}/diagnose") for _ in range(2)]
        refused = next(as_completed(waiting)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert http.get("/health", timeout=5).status_code == 200
        assert http.post(f"{path}/tools/show_drop", timeout=5).status_code == 200
        command = http.post(f"{path}/chat", json={"question": "/diagnose"}, timeout=20)
        assert "PCI mod 30" in command.json()["reply"]
    assert sorted(future.result().status_code for future in waiting) == [429, 502]


def test_a_request_that_has_arrived_may_wait_longer_than_a_body_may_stall(parts):
    with occupied(*parts) as pool:
        waiting = pool.submit(parts[0].http.post, "/diagnose", data={"text": QUESTION})
        time.sleep(STALL_S + 0.5)
        assert not waiting.done()


def test_a_client_that_gives_up_leaves_the_queue(parts):
    http, path = parts[0].http, f"/scenarios/{parts[0].load(QUESTION)}/diagnose"
    with occupied(*parts):
        # The queue has one place. If the first kept it, the second would get a 429 at once.
        for _ in range(2):
            with pytest.raises(httpx.ReadTimeout):
                http.post(path, timeout=0.3)
            # Each reply takes the server's event loop round, so that it sees the client leave.
            for _ in range(3):
                http.get("/health")


def test_a_failing_model_ends_a_stream_with_its_reason(parts):
    server, gate, _ = parts
    gate.set()
    stream = server.http.post(f"/scenarios/{server.load(QUESTION)}/diagnose/stream")
    name, value = events(stream.text)[-1]
    assert (name, value["error"]["code"]) == ("error", 502)
    assert "no such model" in value["error"]["message"]


def test_bodies_that_are_still_arriving_are_bounded_and_give_their_room_back(parts):
    server, *_ = parts
    head = (
        "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        "Content-Type: application/json\r\nContent-Length: 3000000\r\n\r\n"
    )

    def upload():
        return server.http.post("/scenarios", data={"text": QUESTION})

    with ExitStack() as stack:
        # The room is two uploads of 1 MB and one request of 4 MB.
        for _ in range(2):
            slow = socket.create_connection(("127.0.0.1", server.http.base_url.port))
            stack.enter_context(slow).sendall(head.encode())
            assert b"100 Continue" in slow.recv(100)
        assert refusal(upload()) == (
            429,
            "The server is busy with other uploads. Try again shortly.",
        )
        assert server.http.get("/health").status_code == 200
    assert until(lambda: upload().status_code == 201)


def test_work_stops_at_its_next_step_once_nobody_waits():
    left, reached = Event(), []

    def work(tell):
        for step in (1, 2, 3):
            tell(step)
            reached.append(step)
            left.wait(60)

    async def leave_early():
        workers = Workers(threads=1, waiting=1)
        steps = Job(workers, work).steps()
        await anext(steps)
        await asyncio.to_thread(until, lambda: reached)
        await steps.aclose()
        left.set()
        return await workers.run(lambda: reached)

    assert asyncio.run(leave_early()) == [1]
