"""Each feature that needs no model, through each interface, on a small and a large input."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from typing import Any

import pandas as pd

import cellsleuth
from benchmarks.inputs import Export, Inputs
from benchmarks.timing import COMMAND, Row, compare, medians, process
from cellsleuth.cli import main
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.eval.dataset import read_dataset
from cellsleuth.graphs.chat.conversation import Conversation
from cellsleuth.graphs.chat.store import open_store
from cellsleuth.report.drives import Drive, Report
from cellsleuth.report.output import FORMATS, write_report
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import TOOLS, call

Ask = Callable[[str, dict[str, Any]], object]
"""Calls the tool of this name with these arguments, and raises if that fails."""

DATASET_SIZES = 16, 200


def tool_rows(interface: str, export: Export, ask: Ask) -> Iterator[Row]:
    """Every tool of a loaded log, beside the same calls with no interface between."""
    analysis = Analysis(export.load(), default_profile())
    drop = analysis.subject(None).verdict.drop
    calls: dict[str, dict[str, Any]] = {name: {} for name in TOOLS}
    calls["value_at"] = {"time": f"{drop.start:%H:%M:%S}"}
    change = calls.pop("what_if") | {"setting": "downtilt", "by": 1}

    def run(through: Ask, chosen: dict[str, dict[str, Any]]) -> None:
        for name, arguments in chosen.items():
            through(name, arguments)

    for feature, chosen in ("a tool", calls), ("a what-if", {"what_if": change}):
        ours, theirs = partial(run, ask, chosen), partial(run, partial(call, analysis), chosen)
        path = f"{interface}, {feature}, {export.name}"
        yield compare(path, ours, "The function itself", theirs, per=len(chosen))


def python(inputs: Inputs) -> Iterator[Row]:
    for export in inputs.small, inputs.large:
        read = partial(pd.read_csv, export.log)
        yield compare(
            f"Python, diagnose, {export.name}", export.diagnose, "`pandas.read_csv`", read
        )
        tools = {tool.name: tool for tool in cellsleuth.langchain_tools(export.load())}
        yield from tool_rows("LangChain", export, partial(_invoke, tools))


def _invoke(tools: dict[str, Any], name: str, arguments: dict[str, Any]) -> None:
    tools[name].invoke(arguments)


def command_line(inputs: Inputs) -> Iterator[Row]:
    script = "import pandas, sys; pandas.read_csv(sys.argv[1])"
    for export in inputs.small, inputs.large:
        yield compare(
            f"`diagnose --json` from a cold start, {export.name}",
            process(*COMMAND, "diagnose", *export.arguments, "--json"),
            "A script that runs `pandas.read_csv`",
            process(sys.executable, "-c", script, export.log),
        )


def chat(inputs: Inputs) -> Iterator[Row]:
    for export in inputs.small, inputs.large:
        with open_store(inputs.folder / "chats.sqlite") as store:
            conversation = Conversation(Analysis(export.load(), default_profile()), None, store)
            yield from tool_rows("Chat command", export, partial(_type, conversation))


def _type(conversation: Conversation, name: str, arguments: dict[str, Any]) -> None:
    conversation.ask(" ".join([f"/{name}", *(f"{k}={v}" for k, v in arguments.items())]))


def report(inputs: Inputs) -> Iterator[Row]:
    def write(suffix: str, drive: Drive) -> None:
        # A new Drive has none of its views worked out yet.
        write_report(
            inputs.folder / f"report.{suffix}", Report([drive.diagnosis], [drive.scenario])
        )

    for export in inputs.small, inputs.large:
        drive = Drive(export.load(), export.diagnose())
        theirs, *ours = medians(export.diagnose, *(partial(write, s, drive) for s in FORMATS))
        for suffix, seconds in zip(FORMATS, ours, strict=True):
            yield Row(
                f"Report as `.{suffix}`, {export.name}", seconds, "Diagnosing the log", theirs
            )


def datasets(inputs: Inputs) -> Iterator[Row]:
    """`simulate`, `learn` and `eval`, without their imports."""
    names = (inputs.folder / f"out-{number}" for number in range(10**6))

    def run(*arguments: object, suffix: str = "") -> str:
        out = f"{next(names)}{suffix}"
        with redirect_stdout(StringIO()), redirect_stderr(said := StringIO()):
            if main([*map(str, arguments), "--out", out]):
                raise RuntimeError(said.getvalue())
        return out

    def diagnose(dataset: str) -> None:
        for item in read_dataset(dataset):
            cellsleuth.diagnose(item.question, mode="rules")

    for count in DATASET_SIZES:
        write = partial(run, "simulate", "--count", count, "--seed", inputs.seed, suffix=".jsonl")
        dataset = write()
        jobs = {
            "simulate": write,
            "learn": partial(run, "learn", dataset, suffix=".toml"),
            "eval --mode rules": partial(run, "eval", dataset, "--mode", "rules"),
        }
        theirs, *ours = medians(partial(diagnose, dataset), *jobs.values())
        for name, seconds in zip(jobs, ours, strict=True):
            yield Row(f"`{name}`, {count} questions", seconds, "Diagnosing them", theirs)
