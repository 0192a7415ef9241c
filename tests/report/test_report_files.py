"""`diagnose --report`: the tables, the map files, the guards and the thinning."""

import csv
import html
import json
import shutil
import sys
from collections import Counter
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from geographiclib.geodesic import Geodesic

import cellsleuth
from cellsleuth.drive.log import make_log
from cellsleuth.drive.scenario import Scenario
from cellsleuth.report.drives import Report
from cellsleuth.report.series import thinned_rows
from cellsleuth.report.webpage import as_html
from tests.conftest import ROOT
from tests.support.logs import over, rows, write

EXAMPLES = ROOT / "examples"
DRIVE = EXAMPLES / "drive.csv", "--cells", EXAMPLES / "drive-cells.csv", "--mode", "rules"
KML = "{http://www.opengis.net/kml/2.2}"


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_tables_have_a_row_for_each_drop_of_the_json(cli, tmp_path):
    reports = "--report", tmp_path / "r.csv", "--report", tmp_path / "new" / "r.XLSX"
    code, out, _ = cli("diagnose", EXAMPLES / "question.txt", *DRIVE, "--json", *reports)
    drops = [(d["start"], d["seconds"], d["cause"]) for d in json.loads(out)["drops"]]
    assert code == 0 and len(drops) == 6
    table = read_csv(tmp_path / "r.csv")
    assert [(r["start"].replace(" ", "T"), float(r["seconds"]), r["cause"]) for r in table] == drops
    assert Counter(row["log"] for row in table) == {"question.txt": 1, "drive.csv": 5}
    header, *sheet = openpyxl.load_workbook(tmp_path / "new" / "r.XLSX")["Drops"].values
    sheet = [dict(zip(header, row, strict=True)) for row in sheet]
    assert [(datetime.isoformat(r["start"]), r["seconds"], r["cause"]) for r in sheet] == drops


def test_the_map_files_place_drops_and_point_sectors_as_the_inputs_do(cli, tmp_path):
    reports = "--report", tmp_path / "r.geojson", "--report", tmp_path / "r.kml"
    drops = json.loads(cli("diagnose", *DRIVE, "--json", *reports)[1])["drops"]
    places = [[drop["place"]["longitude"], drop["place"]["latitude"]] for drop in drops]
    features = json.loads((tmp_path / "r.geojson").read_text())["features"]

    def layer(name):
        own = (feature for feature in features if feature["properties"]["layer"] == name)
        return [(feature["properties"], feature["geometry"]["coordinates"]) for feature in own]

    assert [point for _, point in layer("drop")] == places
    masts = {about["pci"]: ring[0] for about, (ring,) in layer("sector")}
    lines = [[place, masts[drop["pci"]]] for place, drop in zip(places, drops, strict=True)]
    assert [line for _, line in layer("serving_line")] == lines
    for about, (ring,) in layer("sector"):
        bearing = Geodesic.WGS84.Inverse(*ring[0][::-1], *ring[len(ring) // 2][::-1])["azi1"]
        assert abs((bearing - about["azimuth_deg"] + 180) % 360 - 180) < 1
    assert sum(len(line) - 1 for _, line in layer("route")) == len(read_csv(DRIVE[0])) - 1
    points = ElementTree.parse(tmp_path / "r.kml").iterfind(f".//{KML}Point/{KML}coordinates")
    assert [list(map(float, point.text.split(","))) for point in points] == places


@pytest.mark.parametrize("site", ["=1+1", "{=1+1}", "<r><t>x</t></r>", "<img src=x> & \x01]]>"])
def test_a_site_name_stays_text(cli, tmp_path, site):
    gps = {"Longitude": [8 + n / 1e4 for n in range(60)], "Latitude": 50}
    log = write(tmp_path / "log.csv", rows(over(200, s20_30=20), **gps))
    cells = [["PCI", "Site", "Longitude", "Latitude"], [100, site, 8.001, 50.001]]
    options = [part for kind in ("csv", "xlsx", "kml") for part in ("--report", f"{log}.{kind}")]
    cli("diagnose", log, "--cells", write(tmp_path / "c.csv", cells), "--mode", "rules", *options)
    assert read_csv(tmp_path / "log.csv.csv")[0]["site"] == "'" * site.startswith("=") + site
    cell = openpyxl.load_workbook(f"{log}.xlsx")["Drops"]["J2"]
    assert (cell.data_type, cell.value.replace("_x0001_", "\x01")) == ("s", site)
    balloon = next(ElementTree.parse(f"{log}.kml").iter(f"{KML}description")).text
    assert html.escape(site).replace("\x01", " ") in balloon


@pytest.mark.parametrize("mbps", [over(200, s20_30=20), over(200)])
def test_every_format_takes_a_log_without_gps_or_without_drops(cli, tmp_path, mbps):
    log = write(tmp_path / "log.csv", rows(mbps))
    kinds = "html", "csv", "xlsx", "kml", "geojson"
    options = [part for kind in kinds for part in ("--report", tmp_path / f"r.{kind}")]
    code, _, err = cli("diagnose", log, "--mode", "rules", *options)
    assert code == 0 and "No GPS in log.csv" in err
    features = json.loads((tmp_path / "r.geojson").read_text())["features"]
    assert [feature["geometry"] for feature in features] == [None] * (20 in mbps)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("r.pdf", ".html, .csv, .xlsx, .geojson, .kml"),
        ("log.csv", "would overwrite"),
        ("folder.html/../cells.csv", "would overwrite"),
        ("folder.html", "is a folder"),
        ("log.csv/r.html", "not a writable folder"),
    ],
)
def test_a_bad_destination_is_refused_before_any_input_is_read(cli, tmp_path, name, message):
    (tmp_path / "folder.html").mkdir()
    log, cells = tmp_path / "log.csv", tmp_path / "cells.csv"
    log.write_text("no log")
    shutil.copy(log, cells)
    code, out, err = cli("diagnose", log, "--cells", cells, "--report", tmp_path / name)
    assert (code, out) == (2, "") and message in err
    assert log.read_text() == cells.read_text() == "no log"


def test_ctrl_c_while_a_kml_is_made_is_reported_as_such(cli, tmp_path):
    def interrupt(frame, *_):
        if frame.f_code.co_name == "_placemark":
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        result = cli("diagnose", *DRIVE, "--report", tmp_path / "r.kml")
    finally:
        sys.setprofile(None)
    assert result[:2] == (130, "")
    assert not any(tmp_path.iterdir())


def test_ten_hours_at_2_hz_are_thinned_without_losing_any_of_300_drops():
    random, size = np.random.default_rng(0), 72_000
    mbps = random.uniform(400, 900, size)
    lows = np.arange(300) * 240 + random.integers(10, 200, 300)
    # One sample far down and one just under the target: the least that counts as a drop.
    mbps[lows], mbps[lows + 1] = random.uniform(50, 100, 300), 299
    noise = {name: random.uniform(1, 99, size) for name in ("rsrp_dbm", "sinr_db", "prb", "grants")}
    neighbors = {f"neighbor_{n}": random.uniform(1, 99, (size, 6)) for n in ("pci", "rsrp_dbm")}
    gps = {name: np.linspace(8, 9, size) for name in ("longitude", "latitude")}
    log = make_log(time_s=np.arange(size) / 2, throughput_mbps=mbps, **noise, **neighbors, **gps)
    scenario = Scenario(log, (), 300)
    diagnosis = cellsleuth.diagnose(scenario, mode="rules")
    assert len(diagnosis.drops) == 300
    kept = thinned_rows(log, [verdict.drop for verdict in diagnosis.drops], 2_000)
    assert kept.size < 4_000 and np.isin([lows, lows + 1], kept).all()
    assert len(as_html(Report([diagnosis], [scenario])).encode()) < 15e6
