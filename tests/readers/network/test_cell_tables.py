import ast
import re

import pytest

import cellsleuth
from cellsleuth.readers.network import companions
from tests.support.logs import over, rows, write

PLACE = {"Lon": 8, "Lat": 50}


def load(tmp_path, cells, name="cells.csv", separator=",", **log):
    path = write(tmp_path / "log.csv", rows(**PLACE | log))
    return cellsleuth.load(path, cells=write(tmp_path / name, cells, separator))


def sectors(header, *values):
    """Three sectors of a mast 100 m from the route. Each of `values` has a figure for each."""
    return [["PCI", "Lon", "Lat", *header]] + [
        [100 + sector, 8, 50.001, *(column[sector] for column in values)] for sector in range(3)
    ]


@pytest.mark.parametrize(
    ("name", "title", "header"),
    [
        ("tems.cel", "55 TEMS_-_Cell_names", "CELL PCI LON LAT ANT_DIRECTION ANT_HEIGHT ANT_TILT"),
        ("azenqos.txt", "", "SITE PCI LON LAT DIR HEIGHT TILT ANT_BW"),
        ("g-nettrack.txt", "", "CELLNAME PSC LONG LAT AZIMUTH HEIGHT TILT NODE"),
        ("chinese.txt", "", "基站名称 物理小区标识 经度 纬度 方位角 天线挂高 总下倾角"),
        ("planning.txt", "", "Site LTE_PCI Long. Lat. Sector_Azimuth Height_AGL Total_Tilt"),
    ],
)
def test_a_vendors_cell_file_is_read_with_no_options(tmp_path, name, title, header):
    cells = [[title], header.split(), ["A", 100, 8, 50.001, 120, 25, 7, 65][: len(header.split())]]
    cell = load(tmp_path, cells, name, "\t").cell(100, 0)
    assert (cell.azimuth_deg, cell.height_m, cell.downtilt_deg) == (120, 25, 7)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        (["Mech Tilt", "RET Angle"], [(2, 2, 2), (4, 6, 8)]),
        (["Mech Tilt", "RET Angle"], [(2, 2, 2), (40, 60, 80)]),
        (["Mech Tilt", "RET (0.1°)"], [(2, 2, 2), (40, 60, 80)]),
        (["Mech Tilt", "E-Tilt (0.1 degree)"], [(2, 2, 2), (40, 60, 80)]),
        (["Mech Tilt", "E-Tilt"], [(-2, -2, -2), (-4, -6, -8)]),
        (["Mech Tilt", "E-Tilt"], [(-2, -2, -2), (8, 10, 12)]),
        (["Tilt"], [(-6, -8, -10)]),
        (["Tilt"], [(60, 80, 100)]),
        (["Tilt"], [("6°", "8 deg", 10)]),
        (["Tilt"], [(-60, -80, -100)]),
    ],
)
def test_a_downtilt_is_read_however_it_is_written(tmp_path, header, values):
    cells = load(tmp_path, sectors(header, *values)).cells
    assert [cell.downtilt_deg for cell in cells] == [6, 8, 10]


def test_one_steep_tilt_among_usual_ones_is_in_degrees(tmp_path):
    cells = load(tmp_path, sectors(["Tilt"], (4, 6, 40))).cells
    assert [cell.downtilt_deg for cell in cells] == [4, 6, 40]


@pytest.mark.parametrize("figures", [(20, 10, 10), (16, 18, 15)])
def test_an_electrical_tilt_that_could_be_in_tenths_needs_its_unit(tmp_path, figures):
    with pytest.raises(cellsleuth.InputError, match="could be in tenths") as refusal:
        load(tmp_path, sectors(["Mech Tilt", "RET"], (0, 0, 0), figures))
    hints = re.findall(r"columns=(\{.*?\})", str(refusal.value))
    for hint, scale in zip(hints, (0.1, 1), strict=True):
        files = {"cells": tmp_path / "cells.csv", "columns": ast.literal_eval(hint)}
        cells = cellsleuth.load(tmp_path / "log.csv", **files).cells
        assert [cell.downtilt_deg / scale for cell in cells] == pytest.approx(figures)


def test_a_tilt_column_that_is_not_understood_gets_a_note(tmp_path):
    (note,) = load(tmp_path, sectors(["Tilt", "Tilt offset"], (4, 4, 4), (1, 1, 1))).notes
    assert '"Tilt offset" is not counted' in note


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ([100, 100.5, 13.5], "km from the route"),
        ([100, 50, 8], "swapped"),
        ([7, 8, 50.001], "none of their PCIs"),
    ],
)
def test_a_cell_table_without_a_serving_cell_gets_a_note(tmp_path, cell, reason):
    (note,) = load(tmp_path, [["PCI", "Lon", "Lat"], cell]).notes
    assert note.startswith("No serving cell is in the cell table")
    assert reason in note


@pytest.mark.parametrize("log", [{"EARFCN": 1300}, {"Technology": "LTE"}])
@pytest.mark.parametrize(("header", "value"), [("ARFCN", 633_984), ("Technology", "NR")])
def test_an_lte_pci_is_never_an_nr_cell(tmp_path, log, header, value):
    scenario = load(tmp_path, sectors([header], [value] * 3), **log)
    assert scenario.cell(100, 0) is None
    assert "another technology" in scenario.notes[0]


def test_a_table_with_a_pci_column_for_each_technology_gives_the_cells_of_both(tmp_path):
    cells = [["LTE PCI", "NR PCI", "Lon", "Lat", "Height"], [100, "", 8, 50, 20]]
    cells.append(["", 100, 8, 50, 35])
    scenario = load(tmp_path, cells, Technology=over("NR", s30_60="LTE"))
    assert [scenario.cell(100, row).height_m for row in (0, 40)] == [35, 20]


def test_a_batch_reads_its_cell_table_once_and_shares_its_cells(tmp_path, cli, monkeypatch):
    read = []
    read_cells = companions.read_cells
    monkeypatch.setattr(companions, "read_cells", lambda *a: read.append(1) or read_cells(*a))
    cells = write(tmp_path / "cells.csv", sectors(["Site"], [tmp_path.name] * 3))
    logs = [write(tmp_path / f"{name}.csv", rows(**PLACE)) for name in "abc"]
    report = "--report", tmp_path / "report.html"
    assert cli("diagnose", *logs, "--cells", cells, "--mode", "rules", *report)[0] == 0
    first, second = (cellsleuth.load(log, cells=cells) for log in logs[:2])
    assert (len(read), first.cells is second.cells) == (1, True)
    assert first.network is second.network


def test_a_cell_table_that_changed_is_read_again(tmp_path):
    tables = (sectors(["Height"], [height] * 3) for height in (20, 30))
    assert [load(tmp_path, table).cells[0].height_m for table in tables] == [20, 30]
