"""Lists what a program can rely on, one fact a line, by using the product as its manual shows.

interface.txt is this list for commit e240e3a. It was written in a checkout of that commit, with:

    PYTHONPATH=. python PATH/TO/interface.py > interface.txt
"""

import csv
import inspect
import io
import json
import re
import shutil
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import openpyxl

import cellsleuth
from cellsleuth.causes.catalogue import CAUSES
from cellsleuth.cli import main
from tests.support.serving import events, serving

STORED = Path(__file__).parent / "stored"
DRIVE = "drive.csv", "--cells", "drive-cells.csv", "--config", "drive-config.csv"
# The manual names these objects, and not their keys.
OPAQUE = "evidence", "data", "arguments", "posterior", "columns", "classes", "confusion"
TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def run(*arguments):
    """What the command prints. It must succeed."""
    with redirect_stdout(io.StringIO()) as output:
        try:
            code = main(list(arguments))
        except SystemExit as stop:
            code = stop.code
    assert code == 0, arguments
    return output.getvalue()


def shape(name, value):
    """Each key of a JSON value, and its type wherever it is not null."""
    yield name
    if value is not None:
        yield f"{name}: {TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from shape(f"{name}[]", item)
    elif isinstance(value, dict) and not name.endswith(OPAQUE):
        for key, item in value.items():
            yield from shape(f"{name}.{key}", item)


def parameters(name, schema):
    """Each argument in a JSON schema, with the types and words that it takes."""
    for key, argument in schema.get("properties", {}).items():
        yield f"{name}({key})"
        if key not in schema.get("required", ()):
            yield f"{name}({key}) is optional"
        for kind in argument.get("anyOf", [argument]):
            types = ["integer", "number"] if kind.get("type") == "number" else [kind.get("type")]
            for accepted in filter(None, [*types, *kind.get("enum", ())]):
                yield f"{name}({key}) takes {accepted}"


def commands():
    for command in re.findall(r"^    (\w+)  ", run("--help"), re.MULTILINE):
        usage = " ".join(run(command, "--help").partition("\n\n")[0].split())
        for bracket, option, value in re.findall(r"(\[|\| )?(--[\w-]+)( [A-Z{[][^\s|]*)?", usage):
            takes_value = re.match(r" (?!\[-)", value)
            yield f"cellsleuth {command} {option}{' VALUE' if takes_value else ''}"
            if bracket:
                yield f"cellsleuth {command} {option} is optional"
            for choices in re.findall(r"{(.*)}", value):
                yield from (f"cellsleuth {command} {option} {word}" for word in choices.split(","))


def diagnoses():
    log = json.loads(run("diagnose", *DRIVE, "--mode", "rules", "--json"))
    question = json.loads(run("diagnose", "question.txt", "--json"))
    for document in log, question:
        yield f"diagnose.schema = {document['schema']}"
        yield from shape("diagnose", document)
    for check in log["drops"][0]["checks"]:
        yield f"cause {check['cause']} is checked by {check['tool']}"
    settings = "downtilt_deg=4", "height_m=20", "vertical_beamwidth_deg=12", "pci=1"
    settings += "a3_offset_db=2", "a2_threshold_dbm=-110", "pdcch_symbols=2", "add_neighbor=456"
    for setting in settings:
        run("diagnose", *DRIVE, "--mode", "rules", "--what-if", f"479:{setting}")
        yield f"--what-if {setting}"
    yield from (f"cause {cause.code} is {cause.name}" for cause in CAUSES)


def table(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def reports():
    endings = "html", "csv", "xlsx", "geojson", "kml"
    run("diagnose", *DRIVE, "--mode", "rules", *(f"--report=out.{ending}" for ending in endings))
    yield from (f"report {path.suffix}" for path in Path().glob("out.*"))
    yield from (f"report .csv has {column}" for column in table("out.csv")[0])
    for sheet in openpyxl.load_workbook("out.xlsx"):
        yield from (f"report .xlsx, sheet {sheet.title}, has {cell.value}" for cell in sheet[1])
    for feature in json.loads(Path("out.geojson").read_bytes())["features"]:
        layer = f"report .geojson, {feature['properties']['layer']}"
        yield from shape(layer, feature["properties"])
    for name in ElementTree.parse("out.kml").iterfind(".//{*}Folder/{*}name"):
        yield f"report .kml has the folder {name.text}"


def datasets():
    run("eval", "questions.jsonl", "--row", "rules", "again=rules", "--out", "scored")
    yield from (f"eval writes {path.as_posix()}" for path in Path("scored").rglob("[!.]*.*"))
    for name in "predictions.csv", "submissions/rules.csv":
        yield from (f"{name} has {column}" for column in table(f"scored/{name}")[0])
    metrics = json.loads(Path("scored/metrics.json").read_bytes())
    yield from shape("metrics.json", metrics)
    run("traces", "--count", "1", "--candidates", "2", "--out", "traces.jsonl")
    for name, path in ("cases.jsonl", "scored/cases.jsonl"), ("trace", "traces.jsonl"):
        first = json.loads(Path(path).read_bytes().splitlines()[0])
        for key, value in first.items():
            yield from shape(f"{name}.{key}", type(value)())


def python_api():
    for name in cellsleuth.__all__:
        member = getattr(cellsleuth, name)
        if isinstance(member, type):
            yield from (f"cellsleuth.{name} is a {base.__name__}" for base in member.__mro__)
            continue
        code = inspect.unwrap(member).__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        yield from (f"cellsleuth.{name}({keyword}=)" for keyword in names)
        yield from (f"cellsleuth.{name} takes {names[i]} at {i}" for i in range(code.co_argcount))
    scenario = cellsleuth.load("drive.csv", cells="drive-cells.csv", config="drive-config.csv")
    diagnosis = cellsleuth.diagnose(cellsleuth.what_if(scenario, "479:downtilt=4"), mode="rules")
    verdict = diagnosis.drops[0]
    yield f"verdict.drop.start: {type(verdict.drop.start).__name__}"
    for name, result in ("diagnosis", diagnosis), ("verdict", verdict), ("fix", verdict.fix):
        yield from (f"{name}.{field}" for field in dir(result) if not field.startswith("_"))
    for tool in cellsleuth.langchain_tools(scenario):
        yield from (f"langchain {tool.name}({argument})" for argument in ("", *tool.args))


def server():
    with serving() as running:
        http, api = running.http, running.http.get("/openapi.json").json()
        for path, methods in api["paths"].items():
            yield from (f"{method.upper()} {path}" for method in methods)
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        accepted = {"Accept": "application/json, text/event-stream"}
        listed = http.post("/mcp", json=call, headers=accepted).text.replace("\r\n", "\n")
        for tool in events(listed)[0][1]["result"]["tools"]:
            yield from parameters(f"tool {tool['name']}", tool["inputSchema"])

        files = {"file": "drive.csv", "cells": "drive-cells.csv"}
        form = {role: (name, Path(name).read_bytes()) for role, name in files.items()}
        loaded = http.post("/scenarios", files=form, data={"threshold_mbps": 600})
        scenario = f"/scenarios/{loaded.json()['scenario_id']}"
        message = {"role": "user", "content": Path("question.txt").read_text()}
        completion = {"model": "cellsleuth", "messages": [message]}
        replies = {
            "health": http.get("/health"),
            "scenarios": loaded,
            "tool": http.post(f"{scenario}/tools/what_if", json={"setting": "downtilt", "by": -2}),
            "chat": http.post(f"{scenario}/chat", json={"question": "/show_drop 2"}),
            "models": http.get("/v1/models"),
            "completion": http.post("/v1/chat/completions", json=completion),
            "bad input": http.post("/diagnose", data={"text": "no table"}),
            "unknown id": http.post("/scenarios/none/diagnose"),
        }
        for name, reply in replies.items():
            yield f"reply to {name} is {reply.status_code}"
            yield from shape(f"reply to {name}", reply.json())


PARTS = commands, diagnoses, reports, datasets, python_api, server


def facts(part):
    with TemporaryDirectory() as folder, chdir(folder):
        for path in (*STORED.glob("drive*.csv"), STORED / "questions.jsonl"):
            shutil.copy(path, folder)
        first = Path("questions.jsonl").read_bytes().splitlines()[0]
        Path("question.txt").write_text(json.loads(first)["question"], encoding="utf-8")
        return set(part())


if __name__ == "__main__":
    for part in PARTS:
        found = facts(part)
        implied = {fact.rpartition(": ")[0] for fact in found}
        print(f"[{part.__name__}]", *sorted(found - implied), "", sep="\n")
