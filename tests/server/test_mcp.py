"""The official client, on a real process over each transport."""

import os
import shutil
import sys
from contextlib import ExitStack
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from cellsleuth.errors import InputError
from cellsleuth.server.inputs.root import Root
from cellsleuth.tools.registry import TOOLS
from tests.support.serving import DRIVE, EXAMPLES, QUESTION, serving


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    root = outside / "root"
    shutil.copytree(EXAMPLES, root)
    (outside / "root-too").mkdir()
    for path in ("private.txt", "root-too/private.txt"):
        (outside / path).write_text(QUESTION)
    (root / "large.csv").write_bytes(b"0" * 1_000_001)
    if os.name == "posix":
        (root / "link.txt").symlink_to(outside / "private.txt")
        (root / "folder").symlink_to(outside)
        (root / "inner.txt").symlink_to("question.txt")
        (root / "loop").symlink_to("loop")
        os.mkfifo(root / "pipe")
    return root


@pytest.fixture(scope="module")
def options(root):
    return "--root", str(root), "--max-upload-mb", "1"


@pytest.fixture(scope="module")
def url(options):
    with serving(*options, mode="agent") as server:
        yield f"{server.url}/mcp"


@pytest.fixture(scope="module", params=["stdio", "http", "http with the older handshake"])
def mcp(request, options, url):
    """Calls one of the client's methods, and waits for it."""
    command = ["-m", "cellsleuth", "mcp", *options]
    stdio = StdioServerParameters(command=sys.executable, args=command)
    mode = "legacy" if "older" in request.param else "auto"
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        unopened = Client(stdio if request.param == "stdio" else url, mode=mode)
        client = stack.enter_context(portal.wrap_async_context_manager(unopened))
        yield lambda name, *given, **named: portal.call(
            partial(getattr(client, name), *given, **named)
        )


def load(mcp, **arguments):
    return mcp("call_tool", "load_scenario", arguments).structured_content["scenario_id"]


def error(mcp, name, **arguments):
    result = mcp("call_tool", name, arguments)
    assert result.is_error
    return result.content[0].text


def test_every_action_is_a_read_only_tool_with_schemas(mcp):
    tools = mcp("list_tools").tools
    assert [tool.name for tool in tools] == ["load_scenario", *TOOLS]
    assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
    assert all("scenario_id" in tool.input_schema["required"] for tool in tools[1:])


def test_a_question_is_diagnosed_and_a_what_if_does_not_change_it(mcp):
    scenario = {"scenario_id": load(mcp, text=QUESTION)}
    changed = mcp("call_tool", "what_if", scenario | {"setting": "pci", "value": 853})
    assert changed.structured_content["data"]["cause"] != "pci_mod30_conflict"
    result = mcp("call_tool", "diagnose", scenario)
    assert result.structured_content["data"]["drops"][0]["label"] == "C6"
    assert "PCI mod 30" in result.content[0].text


def test_files_under_the_root_are_diagnosed_with_progress(mcp):
    seen = []

    async def note(done, total, _):
        seen.append((done, total))

    scenario = {"scenario_id": load(mcp, **DRIVE)}
    result = mcp("call_tool", "diagnose", scenario, progress_callback=note)
    assert result.structured_content["data"]["drops"][0]["cause"] == "missing_neighbor"
    assert seen[0] == (0, 5)


def test_a_long_drive_is_listed_a_page_at_a_time(mcp):
    rows = (f"10:{i // 60:02}:{i % 60:02},{900 if i % 30 < 20 else 100}" for i in range(660))
    scenario = {"scenario_id": load(mcp, text="\n".join(["Time,DL Throughput (Mbps)", *rows]))}
    result = mcp("call_tool", "diagnose", scenario)
    assert result.structured_content["data"]["drop_count"] == 22
    assert "first=21" in result.content[0].text
    assert len(result.model_dump_json()) < 20_000


def test_a_wrong_call_is_told_how_to_mend_it(mcp):
    scenario = load(mcp, text=QUESTION)
    assert "that load_scenario returns" in error(mcp, "diagnose")
    assert "Load the scenario again" in error(mcp, "diagnose", scenario_id="1")
    assert "The tools are diagnose, " in error(mcp, "explain", scenario_id=scenario)
    assert "from 1 to 1" in error(mcp, "show_drop", scenario_id=scenario, drop=9)
    assert "'downtilt'" in error(mcp, "what_if", scenario_id=scenario, setting="colour")
    assert "Give either text" in error(mcp, "load_scenario")
    assert "takes text, " in error(mcp, "load_scenario", path="drive.csv")
    assert "drive.csv" in error(mcp, "load_scenario", file="drove.csv")
    assert "limit of 1 MB" in error(mcp, "load_scenario", file="large.csv")


def test_nothing_outside_the_root_is_read(mcp, root):
    private = root.parent / "private.txt"
    names = "../private.txt", "../root-too/private.txt", "link.txt", "folder/private.txt"
    for name in (*names, str(private), "loop", "pipe", ".", "a\0b", "a" * 5000):
        assert "not a file under" in error(mcp, "load_scenario", file=name)
        assert "not a file under" in error(mcp, "load_scenario", text=QUESTION, cells=name)
    assert "No drive-test table" in error(mcp, "load_scenario", text=str(private))
    assert load(mcp, file=str(root / "question.txt"))
    assert os.name != "posix" or load(mcp, file="inner.txt")


def test_without_a_root_no_file_is_read():
    with pytest.raises(InputError, match="reads no files"), Root(None, 1).open("pyproject.toml"):
        pass


def test_a_root_that_is_no_folder_stops_the_command(cli, tmp_path):
    code, _, message = cli("mcp", "--root", tmp_path / "absent")
    assert (code, message[-17:]) == (2, "is not a folder.\n")
