import json

import pandas as pd
import pytest

import cellsleuth
from tests.conftest import ROOT

CELLS = """Site,PCI,ARFCN,Latitude,Longitude,Azimuth
=1+1,10,633984,45,9,0
<b>x</b>,10,633984,45.004,9,180
"""


@pytest.fixture
def cells(tmp_path):
    (path := tmp_path / "cells.csv").write_text(CELLS)
    return path


def test_the_command_prints_findings_as_text_or_json(cli, cells):
    code, text, _ = cli("audit", "--cells", cells)
    assert code == 0
    assert "440 m apart" in text
    (finding,) = json.loads(cli("audit", "--cells", cells, "--json")[1])["findings"]
    assert (finding["kind"], finding["pcis"]) == ("pci_collision", [10])
    assert finding["changes"][0]["setting"] == "pci"


def test_reports_keep_a_sites_name_as_text_and_replace_only_themselves(cli, cells, tmp_path):
    page, table, workbook = (tmp_path / f"audit.{end}" for end in ("html", "csv", "xlsx"))
    reports = "--report", page, "--report", table, "--report", workbook
    for _ in range(2):
        assert cli("audit", "--cells", cells, *reports)[0] == 0
    assert "site &lt;b&gt;x&lt;/b&gt;" in page.read_text()
    assert pd.read_csv(table)["sites"][0].startswith("'=1+1")
    sheets = pd.read_excel(workbook, sheet_name=None, engine="openpyxl")
    assert sheets["Findings"]["sites"][0].startswith("=1+1")
    assert sheets["Changes"]["setting"].tolist() == ["pci"]
    assert cli("audit", "--cells", cells, "--report", cells)[0] == 2
    assert cells.read_text() == CELLS


def test_the_tool_finds_the_relation_that_the_example_drive_needed():
    drive = ROOT / "examples" / "drive"
    scenario = cellsleuth.load(
        f"{drive}.csv", cells=f"{drive}-cells.csv", config=f"{drive}-config.csv"
    )
    (tool,) = (tool for tool in cellsleuth.langchain_tools(scenario) if tool.name == "audit")
    assert "Add PCI 456 to the neighbours of PCI 479" in tool.invoke({"pci": 479})
