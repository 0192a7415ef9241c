import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

import cellsleuth
from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import default_profile, load_profile
from cellsleuth.diagnosis.profiles.writing import as_toml
from cellsleuth.kpis.targets import read_target
from tests.support.browser import browser, watched  # noqa: F401
from tests.support.logs import over, rows, write
from tests.support.roads import WEAK, passes

SHARE = "RSRP, share at least -100 dBm: at least 95%"


@pytest.mark.parametrize(
    ("clause", "meaning"),
    [
        ("mean throughput at least 100 Mbps", "Throughput in tests, mean: at least 100 Mbps"),
        ("Average throughput >= 1.2 Gbps", "Throughput in tests, mean: at least 1200 Mbps"),
        ("5th percentile of throughput > 500 kbps", "Throughput in tests, P5: over 0.5 Mbps"),
        ("median SINR must be above 8 dB", "SINR, P50: over 8 dB"),
        ("RSRP p5 ≥ \N{MINUS SIGN}105", "RSRP, P5: at least -105 dBm"),
        ("RSRP >= -100 dBm for 95% of the time", SHARE),
        ("95% of samples with RSRP at least -100 dBm", SHARE),
        ("SS-RSRP >= -100 dBm >= 95%", SHARE),
        ("SINR below 0 dB at most 5% of the time", "SINR, share under 0 dB: at most 5%"),
        ("BLER under 10% for 90% of the time", "BLER, share under 10%: at least 90%"),
        ("mean BLER under 10%", "BLER, mean: under 10%"),
        ("on 5G 90% of the time", "Share on 5G: at least 90%"),
        ("handover success rate of at least 98.5%", "Handover success: at least 98.5%"),
        ("no more than 2 link failures", "Link failures: at most 2"),
        ("no RLFs", "Link failures: at most 0"),
    ],
)
def test_a_target_is_understood_in_an_intent(clause, meaning):
    assert [str(each) for each in with_intent(default_profile(), clause).kpis.targets] == [meaning]


@pytest.mark.parametrize(
    "clause",
    [
        "mean throughput at least 100",
        "mean RSRP over 95 dBm",
        "RSRP under -110 dBm 5% of the time",
        "RSRP over -100 dBm 195% of the time",
        "mean SINR over 5 dB on LTE",
        "mean SINR not over 5 dB",
        "throughput at least 300 Mbps",
    ],
)
def test_a_clause_that_could_mean_something_else_is_no_kpi_target(clause):
    assert read_target(clause) is None


_WORDS = "mean p5 rsrp bler throughput 5g hosr rlf no over <= -100 5 95 1,2.3 % db mbps of time"


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=8))
def test_any_words_give_a_target_with_a_number_or_none(words):
    target = read_target(" ".join(words))
    assert target is None or "nan" not in str(target)


def test_targets_pass_fail_or_are_not_measured(cli, tmp_path):
    log = write(tmp_path / "log.csv", rows(RSRP=over(-80.5, s10_16=-115)))
    (profile := tmp_path / "p.toml").write_text(
        'version = 1\nkpi_targets = ["RSRP over -100 dBm 95% of the time", "mean SINR at least 20"]'
    )
    options = "--profile", profile, "--intent", "no link failures", "--mode", "rules"
    targets = json.loads(cli("diagnose", log, *options, "--json")[1])["logs"][0]["kpis"]["targets"]
    assert [(each["value"], each["result"]) for each in targets] == [
        (90, "fail"),
        (20, "pass"),
        (None, "not_measured"),
    ]


def test_an_intents_targets_and_bins_are_written_into_a_profile(tmp_path):
    profile = with_intent(default_profile(), "bins of 50 m, p5 RSRP over -105 dBm")
    (path := tmp_path / "p.toml").write_text(as_toml(profile))
    assert load_profile(path).kpis == profile.kpis
    assert (profile.kpis.bin_m, len(profile.kpis.targets)) == (50, 1)


@pytest.mark.parametrize("line", ['kpi_targets = ["fast"]', "kpi_targets = 3", "kpi_bin_m = 0"])
def test_a_profile_with_an_unusable_kpi_setting_is_refused(tmp_path, line):
    (path := tmp_path / "p.toml").write_text(f"version = 1\n{line}")
    with pytest.raises(cellsleuth.InputError, match=r"(?i)kpi"):
        load_profile(path)


def test_the_tool_takes_a_target_and_bins(tmp_path):
    (log,) = passes(tmp_path, "a", (0, 300, WEAK))
    tool = next(tool for tool in cellsleuth.langchain_tools(log) if tool.name == "kpis")
    text = tool.invoke({"bin_m": 100, "target": "RSRP over -100 dBm 95% of the route"})
    assert "bins of 100 m" in text
    assert text.endswith("fail")
    assert "not understood" in tool.invoke({"target": "fast"})


def test_the_workbook_and_the_page_have_the_kpis_and_the_passes(cli, tmp_path, browser):  # noqa: F811
    logs = passes(tmp_path, "a", (900, 1200, WEAK), None)
    book, html = tmp_path / "r.xlsx", tmp_path / "r.html"
    options = "--mode", "rules", "--intent", "RSRP over -100 dBm 99% of the time"
    assert cli("diagnose", *logs, *options, "--report", book, "--report", html)[0] == 0
    assert [(row[0], *row[2:]) for row in openpyxl.load_workbook(book)["KPI targets"].values][
        1:
    ] == [
        ("All logs", 95, "fail"),
        ("a0.csv", 90, "fail"),
        ("a1.csv", 100, "pass"),
    ]
    with watched(browser, html.as_uri()) as page:
        expect(page.locator(".targets tbody")).to_contain_text("95.0%fail")
        expect(page.locator(".logs tbody tr")).to_have_count(2)
        expect(page.locator(".places tbody")).to_contain_text("1 of 2")
