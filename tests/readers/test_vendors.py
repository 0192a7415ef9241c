"""Each vendor's headers, over one drive: 6 s of weak coverage on PCI 100, with PCI 200 weaker."""

import json

import numpy as np
import pytest

import cellsleuth
from cellsleuth import InputError
from tests.support.logs import START, over, rows, write

MBPS = over(200.5, s20_26=30.25)
KBPS, BPS = ([round(rate * factor) for rate in MBPS] for factor in (1e3, 1e6))
RSRP = over(-80, s20_26=-118)
TIMES = [f"{START}{second:02}" for second in range(60)]
TIMES_OF_DAY = [f"{time[11:]}.250" for time in TIMES]

G_NETTRACK = {
    "Timestamp": [f"2026.03.14_09.30.{second:02}" for second in range(60)],
    "Operatorname": "Net",
    "Node": 7,
    "CellID": 2,
    "NetworkTech": "4G",
    "Level": RSRP,
    "DL_bitrate": KBPS,
    "UL_bitrate": 90,
    "PSC": 100,
    "NTech1": "4G",
    "NCell1": 200,
    "NRxLev1": -126,
}
EXPORTS = {
    "g-nettrack.txt": G_NETTRACK,
    "g-nettrack-trimmed.csv": {
        "Timestamp": TIMES,
        "PCI": 100,
        "RSRP": RSRP,
        "DL_bitrate": KBPS,
        "NCell1": 200,
        "NRxLev1": -126,
    },
    "nemo-lte.csv": {
        "Time": TIMES_OF_DAY,
        "RSRP (LTE detected) - 1": -126,
        "Physical cell identity (LTE detected) - 1": 200,
        "RSRP (LTE pcell)": RSRP,
        "Physical cell identity (LTE pcell)": 100,
        "App. rate UL": 9000,
        "App. rate DL": BPS,
    },
    "nemo-nsa.csv": {
        "Time": TIMES,
        "RSRP (LTE pcell)": -70,
        "Physical cell identity (LTE pcell)": 5,
        "RSRP (NR neighbor)": -126,
        "Physical cell identity (NR neighbor)": 200,
        "RSRP (NR SpCell)": RSRP,
        "Physical cell identity (NR SpCell)": 100,
        "Application throughput downlink": BPS,
    },
    "tems.FMT": {
        "Time": TIMES_OF_DAY,
        "MS": "MS1",
        "All-Serving Cell Identity[1]": 100,
        "All-Serving Cell RSRP (dBm)[1]": RSRP,
        "All-Neighbor Cell Identity[1]": 200,
        "All-Neighbor Cell RSRP (dBm)[1]": -126,
        "All-RLC DL Throughput (kbit/s)": KBPS,
    },
    "azenqos.csv": {
        "time": TIMES,
        "lte_physical_cell_id_1": 100,
        "lte_inst_rsrp_1": RSRP,
        "lte_inst_rsrp_2": -60,
        "lte_neigh_physical_cell_id_1": 200,
        "lte_neigh_rsrp_1": -126,
        "data_trafficstat_dl": KBPS,
    },
    "qualipoc.csv": {
        "MsgTime": TIMES,
        "PhyCellId": 100,
        "RSRP": RSRP,
        "N1 PCI": 200,
        "N1 RSRP": -126,
        "Scheduled PDSCH Throughput [kbit/s]": 900_000,
        "Net PDSCH Throughput [kbit/s]": KBPS,
    },
    "xcal.csv": {
        "TIME_STAMP": TIMES,
        "5G KPI PCell RF Serving PCI": 100,
        "5G KPI PCell RF Serving SS-RSRP [dBm]": RSRP,
        "5G KPI PCell RF Neighbor Top1 PCI": 200,
        "5G KPI PCell RF Neighbor Top1 SS-RSRP [dBm]": -126,
        "5G KPI Total Info Layer2 MAC DL Throughput [Mbps]": MBPS,
    },
}


def export(path, columns):
    full = [value if isinstance(value, list) else [value] * 60 for value in columns.values()]
    separator = "," if path.suffix == ".csv" else "\t"
    return write(path, [list(columns), *zip(*full, strict=True)], separator)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_with_no_options(tmp_path, name):
    scenario = cellsleuth.load(export(tmp_path / name, EXPORTS[name]))
    (verdict,) = cellsleuth.diagnose(scenario, mode="rules").drops
    log, drop = scenario.log, verdict.drop
    assert (verdict.cause, drop.pci, drop.start.second) == ("weak_coverage", 100, 20)
    assert log.throughput_mbps == pytest.approx(MBPS)
    assert log.rsrp_dbm.tolist() == RSRP
    assert (log.neighbor_pci[0, 0], log.neighbor_rsrp_dbm[0, 0]) == (200, -126)


@pytest.mark.parametrize("change", [{"Level": over(-80, s15_26=-200)}, {"NetworkTech": "3G"}])
def test_a_level_that_is_a_placeholder_or_of_3g_is_no_rsrp(tmp_path, change):
    scenario = cellsleuth.load(export(tmp_path / "log.txt", G_NETTRACK | change))
    assert np.isnan(scenario.log.rsrp_dbm[20:26]).all()


def test_one_sector_number_on_two_sites_is_two_cells(tmp_path):
    columns = G_NETTRACK | {"PSC": "", "Node": over(7, s30_60=8)}
    log = cellsleuth.load(export(tmp_path / "log.txt", columns)).log
    assert log.cell_id.tolist() == over(7 * 256 + 2, s30_60=8 * 256 + 2)


def test_a_neighbor_of_another_technology_is_no_rival(tmp_path):
    log = cellsleuth.load(export(tmp_path / "log.txt", G_NETTRACK | {"NTech1": "3G"})).log
    assert np.isnan(log.neighbor_rsrp_dbm).all()


@pytest.mark.parametrize("whose", ["LTE detected", "NR neighbor", "LTE scanner", "LTE scell 1"])
def test_another_cell_is_never_taken_for_the_serving_one(tmp_path, whose):
    other = {f"RSRP ({whose})": -120, f"Physical cell identity ({whose})": 200}
    log = cellsleuth.load(write(tmp_path / "log.csv", rows(PCI=None, RSRP=None, **other))).log
    assert np.isnan([log.pci, log.rsrp_dbm]).all()


def test_a_vendors_headers_over_values_in_mbps_are_not_read_in_its_unit(tmp_path):
    columns = {"Time": TIMES, "Throughput DL": MBPS, "PDSCH PRBs": 200, "PDSCH MCS": 20}
    with pytest.raises(InputError, match='"Throughput DL" has no known unit'):
        cellsleuth.load(export(tmp_path / "log.csv", columns))


@pytest.mark.parametrize(
    ("name", "tool"), [("a.nmf", "Nemo"), ("a.TRP", "TEMS"), ("a.drm", "XCAL")]
)
def test_a_tools_own_recording_is_named_with_how_to_export_it(tmp_path, name, tool):
    (tmp_path / name).write_text("#PRODUCT,,,1\n")
    with pytest.raises(InputError, match=f"{tool}'s own .* Export it as"):
        cellsleuth.load(tmp_path / name)


@pytest.mark.parametrize(
    "header", ["DL RLC Throughput (kbps)", "Throughput_Downlink_kbps", "Download Speed [kbit/s]"]
)
def test_a_throughput_is_known_in_any_order_of_its_words(tmp_path, header):
    path = export(tmp_path / "log.csv", {"Time": TIMES, header: KBPS})
    assert cellsleuth.load(path).log.throughput_mbps == pytest.approx(MBPS)


def test_the_columns_that_were_not_read_are_listed(tmp_path, cli):
    table = rows(MBPS, Battery=90, Serving_RSRP=-80.5, Operator="Net")
    command = "diagnose", write(tmp_path / "log.csv", table), "--mode", "rules"
    assert "Not read: Battery; Operator\n" in cli(*command)[1]
    assert json.loads(cli(*command, "--json")[1])["logs"][0]["unread"] == ["Battery", "Operator"]


def test_a_latitude_without_a_longitude_gets_a_note_with_the_closest_header(tmp_path):
    (note,) = cellsleuth.load(write(tmp_path / "log.csv", rows(Lat=50, Longtiude=8))).notes
    assert "a latitude and no longitude" in note
    assert '"Longtiude"' in note


def test_a_log_without_dates_is_given_none(tmp_path, cli):
    log = write(tmp_path / "log.csv", rows(MBPS, Time=TIMES_OF_DAY, Lon=8, Lat=50))
    reports = tmp_path / "drops.csv", tmp_path / "drops.geojson"
    command = "diagnose", log, "--mode", "rules"
    outputs = [cli(*command, "--report", reports[0], "--report", reports[1])[1]]
    outputs += [cli(*command, "--json")[1], *(report.read_text() for report in reports)]
    assert all("09:30:20" in text and "1970-" not in text for text in outputs)


def test_the_heading_of_a_log_of_several_days_has_the_last_day(tmp_path, cli):
    times = TIMES[:30] + [time.replace("-14", "-16") for time in TIMES[30:]]
    output = cli("diagnose", write(tmp_path / "log.csv", rows(Time=times)), "--mode", "rules")[1]
    assert "2026-03-14 09:30:00 to 2026-03-16 09:30:59" in output
