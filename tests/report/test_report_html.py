"""The HTML report, in a real browser."""

import re
from statistics import median

import pytest
from playwright.sync_api import expect

from cellsleuth.causes.catalogue import CAUSES
from tests.conftest import ROOT
from tests.support.browser import browser, watched  # noqa: F401
from tests.support.logs import over, rows, write

EXAMPLES = ROOT / "examples"


def with_tables(log):
    stem = log.with_suffix("")
    return log, "--cells", f"{stem}-cells.csv", "--config", f"{stem}-config.csv"


@pytest.fixture
def report(cli, browser, tmp_path):  # noqa: F811
    def opened(*arguments, mode="rules", **options):
        path = tmp_path / "report.html"
        code, _, err = cli("diagnose", *arguments, "--mode", mode, "--report", path)
        assert code == 0, err
        return watched(browser, path.as_uri(), **options)

    return opened


def test_a_drop_is_chosen_from_the_actions_the_map_and_the_chart(report):
    with report(*with_tables(EXAMPLES / "drive.csv")) as page:
        detail, shown = page.locator(".detail"), page.locator(".range")
        expect(page.locator(".headline")).to_contain_text("cost 31 s of 4 min 18 s, or 12%")
        page.locator(".actions").get_by_role("button", name="Drop 4").click()
        expect(detail).to_contain_text("Drop 4: PCI mod 30 conflict")
        expect(detail).to_contain_text("Renumber PCI 401")
        expect(detail).to_contain_text("colliding reference signals")
        expect(detail).to_contain_text(re.compile(r"Ruled out.*High speed\. .* km/h \(limit 42"))
        expect(shown).to_contain_text("15:24:03 to 15:24:39")
        expect(page.locator(".pci.active")).to_have_text("41")
        page.get_by_role("button", name="Whole drive").click()
        page.get_by_title("Drop 5: Weak coverage").locator("span").click()
        expect(detail).to_contain_text("Drop 5: Weak coverage")
        page.get_by_role("button", name="Whole drive").click()
        chart = page.locator(".u-over").first
        width = chart.bounding_box()["width"]
        # Drop 2 is 100 s into the 258.
        chart.click(position={"x": width * 100.5 / 258, "y": 30})
        expect(detail).to_contain_text("Drop 2: Too few PRBs")


def test_the_charts_and_the_map_share_a_cursor_and_a_range(report):
    with report(*with_tables(EXAMPLES / "drive.csv")) as page:
        chart = page.locator(".u-over").nth(2)
        second = chart.bounding_box()["width"] / 258
        chart.hover(position={"x": 13.5 * second, "y": 20})
        expect(page.locator(".readout").first).to_contain_text("at 15:21:30")
        expect(page.locator(".readout").last).to_contain_text("PCI 479")
        expect(page.locator(".phone")).to_have_count(1)
        page.mouse.down()
        chart.hover(position={"x": 73.5 * second, "y": 20})
        page.mouse.up()
        expect(page.locator(".range")).to_contain_text(
            re.compile(r"15:21:(29|30) to 15:22:(29|30)")
        )


def test_every_cause_has_a_picture_that_fits_a_phone(report, cli, tmp_path):
    log = tmp_path / "all.csv"
    cli("simulate", "--minutes", 12, "--faults", len(CAUSES), "--seed", 7, "--out", log)
    pictures = {}
    with report(*with_tables(log), width=360) as page:
        for _ in CAUSES:
            page.get_by_role("button", name="Next drop").dispatch_event("click")
            code = re.search(r"C\d+", page.locator(".detail h2").inner_text())[0]
            pictures[code] = page.locator("figure h3").inner_text()
            assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="See why").click()
        expect(page.locator(".detail h2")).to_be_in_viewport()
    assert pictures.keys() == {cause.code for cause in CAUSES}
    assert pictures["C1"].startswith("Side view") and pictures["C5"] == "Serving cell"
    assert (pictures["C6"], pictures["C7"]) == ("RSRP by cell, dBm", "Speed, km/h")


def test_ten_hours_with_300_drops_stay_small_and_can_be_browsed(report, cli, tmp_path):
    log = tmp_path / "long.csv"
    cli("simulate", "--minutes", 600, "--faults", 300, "--seed", 4, "--out", log)
    # From the event to the end of the frame that shows its result.
    timed = """async (node, type) => {
        const start = performance.now(), { x, y } = node.getBoundingClientRect();
        node.dispatchEvent(new MouseEvent(type, { clientX: x + 99, clientY: y + 9 }));
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        return Math.round(performance.now() - start);
    }"""
    with report(*with_tables(log)) as page:
        open_ms = page.evaluate("new Promise(requestAnimationFrame).then(() => performance.now())")
        steps = {
            "next drop": (page.get_by_role("button", name="Next drop"), "click"),
            "whole drive": (page.get_by_role("button", name="Whole drive"), "click"),
            "hover": (page.locator(".u-over").first, "mousemove"),
        }
        rounds = [[node.evaluate(timed, kind) for node, kind in steps.values()] for _ in range(3)]
        assert page.locator(".drops tbody tr").count() >= 300
    medians_ms = dict(zip(steps, map(median, zip(*rounds, strict=True)), strict=True))
    size_mb = (tmp_path / "report.html").stat().st_size / 1e6
    print(f"{size_mb:.1f} MB, opens in {open_ms:.0f} ms, then in ms: {medians_ms}")
    assert size_mb < 15


def test_a_question_shows_its_answer_and_the_models_calls(report):
    with report(EXAMPLES / "question.txt", mode="agent") as page:
        expect(page.locator(".headline")).to_contain_text("PCI mod 30 conflict. Answer C6")
        calls = page.locator(".transcript")
        expect(calls).to_contain_text(re.compile(r"pci_mod30_check\(\)mod30_gap_db .*: crossed"))


def test_several_logs_without_gps_share_a_summary(report, tmp_path):
    weak = rows(over(200, s20_30=20), RSRP=over(-80, s20_30=-118), SINR=over(20, s20_30=-3))
    bare = rows(PCI=None, RSRP=None, SINR=None)
    with report(write(tmp_path / "good.csv", bare), write(tmp_path / "weak.csv", weak)) as page:
        expect(page.locator(".headline")).to_contain_text("cost 10 s of 2 min")
        expect(page.locator(".overview")).to_contain_text("no GPS")
        expect(page.locator(".detail")).to_have_count(0)
        page.get_by_role("button", name="weak.csv, drop 1").click()
        expect(page.locator(".detail")).to_contain_text("RSRP is -118 dBm")


def test_the_headline_names_no_cause_where_none_was_found(report, tmp_path):
    log = write(tmp_path / "bare.csv", rows(over(200, s20_30=90), PCI=None, RSRP=None, SINR=None))
    with report(log) as page:
        expect(page.locator(".headline")).to_contain_text("time. No cause was found for 100%")
        expect(page.locator(".detail")).to_contain_text("Could not be checked")


def test_names_stay_text(report, tmp_path):
    site = "</script><!--<img src=x>$body"
    log = tmp_path / "a&amp;b.csv"
    write(log, rows(over(200, s20_30=20), Longitude=8, Latitude=50))
    cells = [["PCI", "Site", "Longitude", "Latitude"], [100, site, 8.001, 50.001]]
    with report(log, "--cells", write(tmp_path / "cells.csv", cells)) as page:
        expect(page).to_have_title("a&amp;b.csv: throughput drops")
        expect(page.locator(".actions")).to_contain_text(site)
        label = page.locator(".pci.active span")
        label.scroll_into_view_if_needed()
        box = label.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 36)
        expect(page.locator(".leaflet-tooltip")).to_contain_text(site)
        expect(page.locator("img")).to_have_count(0)


def test_tiles_load_only_once_the_reader_asks(report, monkeypatch):
    monkeypatch.setenv("CELLSLEUTH_TILES", "http://127.0.0.1:8123/{z}/{x}/{y}.png")
    tile = {"content_type": "image/svg+xml", "body": "<svg xmlns='http://www.w3.org/2000/svg'/>"}
    with report(EXAMPLES / "drive.csv") as page:
        expect(page.locator(".leaflet-tile")).to_have_count(0)
        page.route("http://127.0.0.1:8123/**", lambda route: route.fulfill(**tile))
        page.get_by_label("Load streets from 127.0.0.1:8123").check()
        expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()


def test_the_real_logs_draw_without_an_error(report, development_data):
    # The uploads have no second drop to go to.
    logs = sorted((development_data / "logs").iterdir())
    with report(*logs) as page:
        for number, log in enumerate(logs):
            page.locator(".chooser select").select_option(index=number)
            expect(page.locator("canvas").first).to_be_visible()
            if "uplink" not in log.name:
                page.get_by_role("button", name="Next drop").click()
                expect(page.locator("figure canvas")).to_be_visible()


def test_the_plan_and_a_what_if_are_shown_with_their_seconds(report):
    with report(*with_tables(EXAMPLES / "drive.csv"), "--what-if", "479:add=456") as page:
        expect(page.locator(".plan li").first).to_contain_text("add PCI 456 to the neighbour list")
        expect(page.locator(".plan")).to_contain_text("from 31 to")
        expect(page.locator(".what-if")).to_contain_text("In drop 1: time lost 7 to")


def test_a_what_if_and_a_skipped_log_are_announced_above_the_headline(cli, browser, tmp_path):  # noqa: F811
    path, inputs = tmp_path / "r.html", ("<b>absent.csv", *with_tables(EXAMPLES / "drive.csv"))
    cli("diagnose", *inputs, "--what-if", "479:tilt=4", "--mode", "rules", "--report", path)
    with watched(browser, path.as_uri()) as page:
        expect(page).to_have_title(re.compile("hypothetical"))
        expect(page.locator("header .warning")).to_contain_text(
            ["Hypothetical: what if 479:downtilt_deg=4.", "Skipped <b>absent.csv: Cannot read"]
        )
