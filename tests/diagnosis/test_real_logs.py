"""The real development logs, which are not part of the project."""

from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest

import cellsleuth

PHONE_TOTAL = "Smart Phone Smart Throughput Mobile Network DL Throughput [Mbps]"

# The time column, how pandas reads it, the throughput column, and its factor to Mbps.
LOGS = {
    "xcal_downlink_drive.csv": ("TIME_STAMP", {"unit": "s"}, PHONE_TOTAL, 1),
    "xcal_highway_gaming.csv": ("TIME_STAMP", {"format": "ISO8601"}, PHONE_TOTAL, 1),
    "nemo_indoor_5g.csv": ("Time", {}, "throughput_DL", 1e-6),
    "gnettrack_download.csv": ("Timestamp", {"format": "%Y.%m.%d_%H.%M.%S"}, "DL_bitrate", 1e-3),
    "tems_lte.xlsx": ("Time", {"format": "%H:%M:%S.%f"}, "RLC Throughput DL (kbps)", 1e-3),
}


@pytest.fixture(scope="module")
def diagnosed(development_data):
    return cache(lambda name: cellsleuth.diagnose(development_data / "logs" / name, mode="rules"))


def seconds_by_cause(diagnosis):
    return sum((Counter({v.cause: v.drop.seconds}) for v in diagnosis.drops), Counter())


@pytest.mark.parametrize("name", LOGS)
def test_span_and_mean_match_a_plain_pandas_reading(development_data, diagnosed, name):
    path, (time, spelling, rate, factor) = development_data / "logs" / name, LOGS[name]
    frame = (
        pd.read_excel(path, engine="openpyxl")
        if path.suffix == ".xlsx"
        else pd.read_csv(path, low_memory=False)
    )
    times = pd.to_datetime(frame[time], errors="coerce", **spelling).dropna()
    source = diagnosed(name).source
    span_s = (times.max() - times.min()).total_seconds()
    assert source.end_s - source.start_s == pytest.approx(span_s, rel=0.01)
    assert source.mean_mbps == pytest.approx(factor * frame[rate][times.index].mean(), rel=0.01)


@pytest.mark.parametrize("name", LOGS)
def test_at_most_a_quarter_of_the_lost_time_is_undetermined(diagnosed, name):
    seconds = seconds_by_cause(diagnosed(name))
    assert seconds["undetermined"] <= seconds.total() / 4


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gnettrack_download.csv", "technology_fallback"),
        ("tems_lte.xlsx", "interference"),
        ("nemo_indoor_5g.csv", "weak_coverage"),
    ],
)
def test_the_cause_that_costs_most(diagnosed, name, cause):
    assert seconds_by_cause(diagnosed(name)).most_common(1)[0][0] == cause


def test_the_highway_log_has_its_dropped_bearer_and_blames_neither_speed_nor_prbs(diagnosed):
    drops = diagnosed("xcal_highway_gaming.csv").drops
    assert {f"{v.drop.start:%H:%M:%S}": v.cause for v in drops}["13:06:18"] == "connection_loss"
    assert not {"high_speed", "low_prb"} & {c for v in drops for c in (v.cause, *v.contributing)}


def test_the_anchor_handover_is_found(diagnosed):
    verdict = diagnosed("xcal_downlink_drive.csv").drops[-1]
    assert (verdict.cause, verdict.drop.seconds) == ("handover_interruption", 1)
    assert "the lte anchor hands over at 18:08:49" in verdict.explanation.lower()


def anomaly_f1(path, drops):
    """Each labelled row counts as found if it lies between the start and end of a drop."""
    frame = pd.read_csv(path, parse_dates=["Time"])
    found = np.any([frame.Time.between(v.drop.start, v.drop.end) for v in drops], axis=0)
    return 2 * np.sum(found & (frame.lab_anom == 1)) / (found.sum() + frame.lab_anom.sum())


def test_drops_match_the_anomalies_that_the_authors_labelled(development_data, diagnosed):
    name = "nemo_indoor_5g.csv"
    assert not any("lab" in header.lower() for header in diagnosed(name).source.columns.values())
    assert anomaly_f1(development_data / "logs" / name, diagnosed(name).drops) >= 0.85


def test_interference_is_named_where_the_authors_switched_it_on(development_data, diagnosed):
    name = "nemo_indoor_5g.csv"
    frame = pd.read_csv(development_data / "logs" / name, parse_dates=["Time"])
    rows = pd.concat(
        frame[frame.Time.between(v.drop.start, v.drop.end)].assign(
            named="interference" in (v.cause, *v.contributing)
        )
        for v in diagnosed(name).drops
    )
    shares = rows.groupby("lab_inf").named.mean()
    assert shares[1] >= 0.55
    assert shares[0] <= 0.3
