"""`diagnose` on several inputs: those that cannot be read, what-ifs, and what is kept of each."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

import cellsleuth
from cellsleuth.cli import with_wildcards_expanded
from cellsleuth.report.drives import Drive, Report, to_draw
from cellsleuth.report.output import rendered
from tests.conftest import ROOT
from tests.support.logs import over, rows, write

EXAMPLES = ROOT / "examples"
KML = "{http://www.opengis.net/kml/2.2}"
RULES = "--mode", "rules"
REPORTS = [f"--report=r.{kind}" for kind in ("html", "csv", "xlsx", "geojson", "kml")]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.csv", "b.csv":
        write(Path(name), rows(over(200, s20_30=20)))
    Path("bad.csv").write_text("Name,Age\nAda,36\n")


def csv_rows():
    return list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))


def test_an_unreadable_log_is_named_everywhere_and_the_others_are_diagnosed(cli):
    inputs = "a.csv", "bad.csv", "absent.csv", "b.csv"
    code, output, error = cli("diagnose", *inputs, *RULES, "--json", *REPORTS)
    document = json.loads(output)
    assert (code, [log["name"] for log in document["logs"]]) == (2, ["a.csv", "b.csv"])
    assert [drop["log"] for drop in document["drops"]] == [0, 1]
    skipped = [(entry["name"], entry["message"]) for entry in document["skipped"]]
    assert [name for name, _ in skipped] == ["bad.csv", "absent.csv"]
    assert all(f"Skipped {name}: {message}" in error for name, message in skipped)
    assert [(row["log"], row["skipped"]) for row in csv_rows() if not row["drop"]] == skipped
    assert list(openpyxl.load_workbook("r.xlsx")["Skipped"].values)[1:] == skipped
    assert json.loads(Path("r.geojson").read_text())["skipped"] == document["skipped"]
    assert "Skipped bad.csv" in ElementTree.parse("r.kml").findtext(f"*/{KML}description")


def test_with_nothing_read_an_earlier_report_stays(cli):
    cli("diagnose", "a.csv", *RULES, "--report", "r.csv")
    code, output, _ = cli("diagnose", "bad.csv", "absent.csv", *RULES, "--json", "--report=r.csv")
    assert (code, len(json.loads(output)["skipped"])) == (2, 2)
    assert [row["log"] for row in csv_rows()] == ["a.csv"]


@pytest.mark.parametrize(
    "options",
    [(*RULES, "--cells", "absent.csv"), (*RULES, "--what-if", "x"), ("--model", "absent")],
    ids=["a table", "a change", "the model"],
)
def test_a_fault_that_all_inputs_share_is_said_once(cli, options):
    code, output, error = cli("diagnose", "a.csv", "b.csv", *options)
    assert (code, output, error.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("changes", [[], ["479:downtilt_deg=4"]])
def test_every_export_of_a_what_if_and_of_nothing_else_is_marked_hypothetical(cli, changes):
    drive = EXAMPLES / "drive.csv", "--cells", EXAMPLES / "drive-cells.csv"
    options = [f"--what-if={change}" for change in changes]
    code, output, error = cli("diagnose", *drive, *RULES, *options, "--json", *REPORTS)
    assert (code, json.loads(output)["logs"][0]["hypothetical"]) == (0, changes), error
    features = json.loads(Path("r.geojson").read_text())["features"]
    records = [*csv_rows(), *(feature["properties"] for feature in features)]
    for sheet in openpyxl.load_workbook("r.xlsx"):
        header, *values = sheet.values
        records += [dict(zip(header, row, strict=True)) for row in values]
    assert {record.get("hypothetical") for record in records} == set(changes or [None])
    name = ElementTree.parse("r.kml").findtext(f"*/{KML}name")
    assert ("hypothetical" in name) == bool(changes)


def test_a_report_keeps_no_far_cells_and_draws_the_same(cli):
    cli("simulate", "--minutes", 4, "--faults", 5, "--seed", 5, "--cells", 3000, "--out", "d.csv")
    scenario = cellsleuth.load("d.csv", cells="d-cells.csv", config="d-config.csv")
    diagnosis = cellsleuth.diagnose(scenario, mode="rules")
    kept = to_draw(Drive(scenario, diagnosis))
    assert len(kept.cells) < len(scenario.cells) / 5
    for kind in "html", "geojson":
        assert rendered(kind, Report([diagnosis], [kept])) == rendered(
            kind, Report([diagnosis], [scenario])
        )


@pytest.mark.parametrize(
    ("name", "start"), [("Zoë.csv", b"\xef\xbb\xbflog,"), ("Zoe.csv", b"log,")]
)
def test_a_csv_tells_excel_that_it_is_utf_8_unless_it_is_ascii(cli, name, start):
    cli("diagnose", Path("a.csv").rename(name), *RULES, "--report", "r.csv")
    assert Path("r.csv").read_bytes().startswith(start)
    assert csv_rows()[0]["log"] == name


def test_wildcards_expand_as_windows_users_expect():
    Path("day [1]").mkdir()
    Path("day [1]/x.csv").touch()
    words = ["diagnose", "?.csv", "day [1]/*.csv", "none*.csv", "--intent", "ignore speed?"]
    expanded = ["diagnose", "a.csv", "b.csv", str(Path("day [1]/x.csv")), *words[3:]]
    assert with_wildcards_expanded(words) == expanded
