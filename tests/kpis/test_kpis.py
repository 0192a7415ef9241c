import json

import numpy as np
import pandas as pd
import pytest
from geographiclib.geodesic import Geodesic
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsleuth
from cellsleuth.kpis.bands import band_name
from cellsleuth.kpis.pool import Weighed
from tests.support.logs import diagnose, over, rows, write
from tests.support.roads import WEAK, drive

XCAL = "TIME_STAMP", "Smart Phone Smart Throughput Mobile Network DL Throughput [Mbps]", 1
XCAL_UPLINK = "TIME_STAMP", XCAL[1].replace("DL", "UL"), 1
LTE_RSRP = "LTE KPI PCell Serving RSRP[dBm]"
NR_RSRP, NR_SINR = "5G KPI PCell RF Serving SS-RSRP [dBm]", "5G KPI PCell RF Serving SS-SINR [dB]"
# The headers of the time and the throughput, the Mbps in its unit, and those of RSRP and SINR.
LOGS = {
    "xcal_downlink_drive.csv": (*XCAL, NR_RSRP, None),
    "xcal_highway_gaming.csv": (*XCAL, NR_RSRP, NR_SINR),
    "xcal_uplink_1.csv": (*XCAL_UPLINK, LTE_RSRP, None),
    "xcal_uplink_2.csv": (*XCAL_UPLINK, LTE_RSRP, None),
    "nemo_indoor_5g.csv": ("Time", "throughput_DL", 1e-6, "RSRP", "SINR"),
    "gnettrack_download.csv": ("Timestamp", "DL_bitrate", 1e-3, "RSRP", "SNR"),
    "gnettrack_native.txt": ("Timestamp", "DL_bitrate", 1e-3, "Level", "SNR"),
    "tems_lte.xlsx": (
        *("Time", "RLC Throughput DL (kbps)", 1e-3),
        *("Serving Cell RSRP (dBm)", "RS SINR Carrier 1 (dB)"),
    ),
}


def table(path):
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="openpyxl")
    return pd.read_csv(path, sep="\t" if path.suffix == ".txt" else ",", dtype=str, index_col=False)


def seconds(texts):
    """Since midnight, unless they are numbers already."""
    parts = texts.astype(str).str.extract(r"(\d\d)[:.](\d\d)[:.](\d\d(?:\.\d+)?)$").astype(float)
    return (parts @ [3600, 60, 1]).fillna(pd.to_numeric(texts, errors="coerce"))


def by_time(times_s, values):
    """Each value lasts until the next, unless the recording stopped. One entry for each 0.1 s."""
    series = values.groupby(times_s).mean().dropna()
    steps_s = series.index.to_series().diff().shift(-1)
    return series.repeat(
        (10 * steps_s.where(steps_s <= 5).fillna(steps_s.median())).round().astype(int)
    )


@pytest.mark.parametrize("name", LOGS)
def test_the_kpis_of_a_real_log_agree_with_pandas(development_data, name):
    time, rate, mbps, rsrp, sinr = LOGS[name]
    path = development_data / "logs" / name
    frame, kpis = table(path), diagnose(path).kpis
    for measure, header in {"throughput_mbps": rate, "rsrp_dbm": rsrp, "sinr_db": sinr}.items():
        if header is None:
            assert measure not in kpis.measures
            continue
        values = pd.to_numeric(frame[header], errors="coerce") * (mbps if header == rate else 1)
        timed = by_time(seconds(frame[time]), values.where(values.between(-199, 1e6)))
        found = kpis.measures[measure]
        assert found.mean == pytest.approx(timed.mean(), rel=0.01, abs=0.2)
        # A sample is the mean of the rows in half a second or more, which trims the tails a little.
        for share, value in {0.05: found.p5, 0.5: found.p50, 0.95: found.p95}.items():
            low, high = timed.quantile([share - 0.015, share + 0.015])
            assert low - 0.1 <= value <= high + 0.1


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(-200, 5000), min_size=1, max_size=30), st.integers(0, 100))
def test_a_percentile_with_equal_weights_is_the_usual_one(values, percent):
    samples = Weighed(np.array(values), np.full(len(values), 0.5))
    assert samples.percentile(percent) == pytest.approx(np.percentile(values, percent), abs=1e-6)


@pytest.mark.parametrize(
    ("arfcn", "band"),
    [(1300, "B3"), (6300, "B20"), (66586, "B66"), (126270, "n71"), (640000, "n48/n77/n78")],
)
def test_a_channel_names_its_bands(arfcn, band):
    assert band_name(arfcn) == band


def test_a_red_light_counts_by_time_and_hardly_by_distance(tmp_path):
    header, *moving = drive(tmp_path / "moving.csv", end=1500).read_text().splitlines()
    stopped = drive(tmp_path / "stopped.csv", start=1500, end=1501, speed=0.01, RSRP=-110)
    places = [line.partition(",")[2] for line in moving + stopped.read_text().splitlines()[1:]]
    lines = [f"2026-03-14 09:{n // 60:02}:{n % 60:02},{rest}" for n, rest in enumerate(places)]
    (log := tmp_path / "log.csv").write_text("\n".join([header, *lines]))
    timed, binned = (
        cellsleuth.diagnose(log, mode="rules", intent=i).kpis for i in ("", "50 m bins")
    )
    assert timed.measures["rsrp_dbm"].mean == pytest.approx(-95, abs=0.3)
    assert binned.measures["rsrp_dbm"].mean == pytest.approx(-81, abs=1)
    assert timed.distance_km == pytest.approx(1.5, abs=0.06)


def test_distance_follows_the_geodesic_and_leaves_out_a_jump(tmp_path):
    north = [48 + second / 5000 + (second >= 30) for second in range(60)]
    kpis = diagnose(write(tmp_path / "log.csv", rows(Lat=north, Lon=11))).kpis
    step_m = Geodesic.WGS84.Inverse(48, 11, 48 + 1 / 5000, 11)["s12"]
    assert kpis.distance_km == pytest.approx(58 * step_m / 1000, rel=0.005)


def test_a_pause_lowers_the_throughput_but_not_that_in_tests(tmp_path):
    kpis = diagnose(write(tmp_path / "log.csv", rows(over(200, s0_15=0)))).kpis
    assert (kpis.measures["throughput_mbps"].mean, kpis.test_seconds) == (150, 45)
    assert (kpis.measures["test_throughput_mbps"].p5, kpis.share_at_target) == (200, 1)


def test_time_without_service_is_under_every_level(tmp_path):
    out = {"RSRP": over(-80, s30_45=""), "SINR": over(20, s30_45=""), "PCI": over(1, s30_45="")}
    technology = over("NR", s0_15="LTE", s30_45="No service")
    log = write(tmp_path / "log.csv", rows(over(200, s30_45=0), Technology=technology, **out))
    kpis = diagnose(log).kpis
    assert kpis.technology_share == {"5G": 0.5, "4G": 0.25, "no service": 0.25}
    assert kpis.share_at_least["rsrp_dbm"][-110] == 0.75


@pytest.mark.parametrize(
    ("events", "counts"),
    [
        (
            ["Handover Attempt", "Handover Success", "Handover Attempt", "Handover Failure"],
            (2, 1, 1),
        ),
        (["Handover Success; Handover Success", "NR SCG Addition Failure"], (2, 2, 0)),
        (["Handover Request", "Handover Command", "Handover Complete"], (1, 1, 0)),
        (["NRHandoverAttempt", "Radio Link Failure", "RRC Reestablishment"], (1, None, 1)),
    ],
)
def test_handovers_and_failures_are_counted_once(tmp_path, events, counts):
    log = write(tmp_path / "log.csv", rows(Event=events + [""] * (60 - len(events))))
    found = diagnose(log).kpis.counts
    assert (
        found["handover_attempts"],
        found["handover_successes"],
        found["link_failures"],
    ) == counts


def test_logs_together_are_weighed_by_their_length(tmp_path):
    logs = drive(tmp_path / "a.csv", (0, 750, WEAK), end=750), drive(tmp_path / "b.csv", end=2250)
    kpis = cellsleuth.diagnose_campaign(logs, mode="rules").kpis
    assert (kpis.seconds, kpis.share_at_least["rsrp_dbm"][-110]) == (200, 0.75)


def test_uploads_have_kpis_and_targets_of_their_own(cli, tmp_path):
    down = drive(tmp_path / "down.csv")
    up = drive(tmp_path / "up.csv", **{"DL Throughput (Mbps)": None, "UL Throughput (Mbps)": 20})
    intent = "mean DL throughput over 100 Mbps, mean uplink throughput over 30 Mbps"
    record = json.loads(cli("diagnose", up, down, "--mode=rules", "--json", "--intent", intent)[1])
    found = [record[key]["targets"] for key in ("kpis", "uplink_kpis")]
    assert [(each["value"], each["result"]) for (each,) in found] == [
        (pytest.approx(200, abs=2), "pass"),
        (20, "fail"),
    ]
    with pytest.raises(cellsleuth.InputError, match="uploads"):
        cellsleuth.compare(down, up, mode="rules")
