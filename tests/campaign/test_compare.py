import csv
import json
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

import cellsleuth
from tests.support.browser import browser, watched  # noqa: F401
from tests.support.roads import LOADED, WEAK, drive, passes

MENDED, KEPT, FRESH, MISSED = ((start, start + 150, WEAK) for start in (400, 1200, 2000, 3500))


def compare(before, after):
    return cellsleuth.compare(before, after, threshold_mbps=100, mode="rules")


def statuses(before, after):
    return [each.status for each in compare(before, after).places]


@pytest.fixture
def pair(tmp_path):
    before = drive(tmp_path / "before.csv", MENDED, KEPT, MISSED, end=4000)
    after = drive(tmp_path / "after <b>.csv", KEPT, FRESH, seed=1)
    return "compare", "--mode", "rules", "--before", before, "--after", after


@pytest.mark.parametrize(
    "driving",
    [{}, {"speed": 4}, {"speed": 36}, {"start": 3000, "end": 0, "beside": 20}, {"start": -2000}],
)
def test_each_spot_has_its_status_at_any_speed_and_either_way(tmp_path, driving):
    before = drive(tmp_path / "before.csv", MENDED, KEPT, MISSED, end=4000)
    after = drive(tmp_path / "after.csv", KEPT, FRESH, seed=1, **driving)
    north_m = {p.status: (p.place[0] - 48) * 111_195 for p in compare(before, after).places}
    expected = {"fixed": 475, "still_there": 1275, "new": 2075, "not_driven": 3575}
    assert north_m == pytest.approx(expected, abs=40)


def test_a_drive_that_ends_just_short_of_a_spot_or_inside_it_does_not_fix_it(tmp_path):
    short, long = (
        drive(tmp_path / f"{end}.csv", (1000, end, WEAK), speed=5) for end in (1020, 1400)
    )
    assert statuses(short, drive(tmp_path / "a.csv", end=980, speed=5)) == ["not_driven"]
    assert statuses(long, drive(tmp_path / "b.csv", end=1150)) == ["not_driven"]


def test_trouble_on_a_road_that_was_not_driven_before_is_not_new(tmp_path):
    (spot,) = compare(drive(tmp_path / "a.csv", end=1500), drive(tmp_path / "b.csv", FRESH)).places
    assert (spot.status, spot.before.passes) == ("not_driven", 0)


def test_a_late_handover_is_not_tested_by_the_way_back(tmp_path):
    held = {"RSRP": -100, "SINR": -3, "DL Throughput (Mbps)": 8, "Neighbor 1 RSRP": -85}
    heard = {"Neighbor 1 PCI": 101, "Neighbor 1 RSRP": -100}
    beyond = 1150, 9000, {"PCI": 101, "Neighbor 1 PCI": 100}
    before = drive(tmp_path / "before.csv", (1000, 1150, held), beyond, **heard)
    same_way = drive(tmp_path / "same.csv", beyond, **heard)
    back = drive(tmp_path / "back.csv", beyond, start=3000, end=0, **heard)
    assert statuses(before, same_way) == ["fixed"]
    assert statuses(before, back) == ["not_driven"]


def test_two_drives_of_a_sound_network_show_no_difference(tmp_path):
    dip = 1000, 1030, LOADED
    found = compare(drive(tmp_path / "a.csv", dip), drive(tmp_path / "b.csv", seed=1, end=9000))
    assert (found.places, found.differs, len(found.minor_places)) == ((), False, 1)


def test_load_that_went_away_is_noise_until_enough_passes_agree(tmp_path):
    busy = 1000, 1150, LOADED
    before, after = (
        passes(tmp_path, "a", *[busy] * 3),
        passes(tmp_path, "b", *[None] * 3, first_seed=5),
    )
    (once,), (thrice,) = compare(before[0], after[0]).places, compare(before, after).places
    assert (once.status, once.within_noise) == ("fixed", True)
    assert (thrice.status, thrice.within_noise) == ("fixed", False)


def test_a_longer_route_changes_the_kpis_but_not_the_shared_road(tmp_path):
    suburb = 3100, 9000, {"RSRP": -100}
    found = compare(drive(tmp_path / "a.csv"), drive(tmp_path / "b.csv", suburb, end=9000, seed=1))
    assert found.after.kpis.measures["rsrp_dbm"].mean < -90
    assert found.shared_road.km == pytest.approx(3, abs=0.1)
    assert not found.differs


def test_passes_that_differ_among_themselves_widen_the_noise(tmp_path):
    def rsrp(before, after):
        logs = [
            drive(tmp_path / f"{n}.csv", seed=n, RSRP=dbm) for n, dbm in enumerate(before + after)
        ]
        return compare(logs[:2], logs[2:]).shared_road.differences["rsrp_dbm"]

    assert not rsrp([-90, -90], [-85, -85]).within_noise
    assert rsrp([-95, -85], [-90, -80]).within_noise


def test_without_gps_drops_are_matched_by_cell_and_a_note_says_so(tmp_path):
    other = 2000, 3000, {"PCI": 200}
    before = drive(tmp_path / "a.csv", MENDED, other, (2400, 2550, WEAK))
    found = compare(before, drive(tmp_path / "b.csv", end=1900, Lat=None, Lon=None))
    assert {(p.name, p.status, p.within_noise) for p in found.places} == {
        ("PCI 100", "fixed", True),
        ("PCI 200", "not_driven", None),
    }
    assert "matched by serving cell" in found.notes[0]


def test_both_sets_take_the_target_of_the_drives_before(cli, tmp_path):
    slow = drive(tmp_path / "slow.csv", **LOADED)
    logs = "--before", drive(tmp_path / "fast.csv"), "--after", slow
    record = json.loads(cli("compare", "--mode", "rules", "--json", *logs)[1])
    assert record["threshold_mbps"] == pytest.approx(100, abs=5)
    assert (record["before"]["seconds_lost"], record["after"]["seconds_lost"]) == (0, 200)
    assert {each["status"] for each in record["places"]} == {"new"}


def test_an_unreadable_log_is_skipped_and_a_set_without_any_is_refused(cli, pair, tmp_path):
    code, out, err = cli(*pair, tmp_path / "lost.csv", "--json")
    assert (code, json.loads(out)["skipped"][0]["name"]) == (2, "lost.csv")
    code, out, err = cli(*pair[:-1], tmp_path / "lost.csv")
    assert (code, out) == (2, "")
    assert "lost.csv" in err


def test_every_format_has_the_spots(cli, pair, tmp_path):
    paths = {kind: tmp_path / f"report.{kind}" for kind in ("csv", "xlsx", "geojson", "kml")}
    reports = [word for path in paths.values() for word in ("--report", path)]
    assert cli(*pair, *reports)[0] == 0
    code, out, _ = cli(*pair, *reports, "--intent", "RSRP over -110 dBm 90% of the time")
    assert code == 0
    assert "1 new, 1 still there, 1 not driven, 1 fixed" in out
    expected = ["new", "still_there", "not_driven", "fixed"]
    assert [
        row["status"] for row in csv.DictReader(paths["csv"].read_text().splitlines())
    ] == expected
    features = json.loads(paths["geojson"].read_text())["features"]
    assert [each["properties"]["status"] for each in features] == expected
    assert len(ElementTree.parse(paths["kml"]).findall(".//{*}Point")) == 4
    book = openpyxl.load_workbook(paths["xlsx"])
    assert [row[2] for row in book["Spots"].values][1:] == expected
    assert [(row[0], row[-1]) for row in book["KPI targets"].values][1:] == [
        ("before", "fail"),
        ("after", "pass"),
    ]
    assert cli(*pair, "--report", pair[-1], "--overwrite")[0] == 2


def test_the_page_links_its_map_and_its_list(cli, pair, tmp_path, browser):  # noqa: F811
    report = tmp_path / "report.html"
    assert cli(*pair, "--report", report)[0] == 0
    with watched(browser, report.as_uri()) as page:
        expect(page.locator(".map .spot")).to_have_count(4)
        page.get_by_title("Spot 4: Fixed").locator("span").click()
        expect(page.locator(".spots tr[aria-current]")).to_contain_text("SINR here rose by")
        scale = page.locator(".leaflet-control-scale")
        whole = scale.inner_text()
        page.locator(".spots").get_by_role("button", name="1").click()
        expect(scale).not_to_have_text(whole)
        expect(page.locator(".shared")).to_contain_text("within noise")
        expect(page.locator(".notes")).to_contain_text("after <b>.csv")


def test_the_ns3_faults_are_fixed_in_their_sound_networks(development_data):
    outcomes = []
    for truth in sorted(development_data.glob("ns3/*/truth.json")):
        seed, fault = truth.parent.name.split("-")
        if fault != "none":
            logs = truth.with_name("log.csv"), truth.parents[1] / f"{seed}-none" / "log.csv"
            target = json.loads(truth.read_text())["target_mbps"]
            found = cellsleuth.compare(*logs, threshold_mbps=target, mode="rules")
            outcomes.append({each.status for each in found.places} == {"fixed"})
    assert sum(outcomes) >= 0.9 * len(outcomes) > 0


def test_drops_that_cannot_be_matched_are_not_reported_as_no_trouble(cli, tmp_path):
    log = drive(tmp_path / "bare.csv", KEPT, Lat=None, Lon=None, PCI=None)
    out = cli("compare", "--mode", "rules", "--before", log, "--after", log)[1]
    assert "none that could be matched" in out
    assert "20 s of drops have no serving cell" in out
