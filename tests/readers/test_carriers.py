"""Component carriers, and the settings that the twin changes."""

import numpy as np
import pytest

import cellsleuth


def write(path, columns, rows=3):
    lines = [",".join(columns)]
    lines += [",".join(map(str, columns.values())).replace("#", str(row)) for row in range(rows)]
    path.write_text("\n".join(lines))
    return path


def load(tmp_path, columns, **tables):
    paths = {name: write(tmp_path / f"{name}.csv", table, 1) for name, table in tables.items()}
    timed = {"Time": "2026-03-14 09:30:0#", "Throughput (Mbps)": 100}
    return cellsleuth.load(write(tmp_path / "log.csv", timed | columns), **paths)


def test_each_carrier_of_both_legs_keeps_its_own_values(tmp_path):
    log = load(
        tmp_path,
        {
            "5G KPI PCell RF Serving PCI": 7,
            "5G KPI PCell RF Frequency [MHz]": 3730.08,
            "5G KPI PCell RF BandWidth": 60,
            "5G KPI PCell Layer2 MAC DL Throughput [Mbps]": 50,
            "5G KPI SCell[2] Layer2 MAC DL Throughput [Mbps]": 30,
            "5G KPI SCell[2] RF CQI": 9,
            "LTE KPI PCell Serving RSRQ[dB]": -12,
            "LTE KPI PDSCH BLER[%]": 8,
            "LTE KPI MAC DL Throughput[Mbps]": 20,
        },
    ).log
    primary, secondary, anchor = log.take(slice(1, 2)).component_carriers
    assert [(c.generation, c.index) for c in log.component_carriers] == [(5, 0), (5, 2), (4, 0)]
    assert (primary.mbps, primary.arfcn, primary.bandwidth_mhz) == (50, 648672, 60)
    assert (secondary.mbps, secondary.cqi) == (30, 9)
    assert (anchor.mbps, anchor.rsrq_db, anchor.bler_percent) == (20, -12, 8)
    assert np.isnan(log.rsrq_db).all()


def test_a_plain_log_has_no_component_carriers(tmp_path):
    log = load(tmp_path, {"RSRQ": -11, "CQI": 12, "Bandwidth": "20 MHz"}).log
    assert log.component_carriers == ()
    assert (log.rsrq_db[0], log.cqi[0], log.bandwidth_mhz[0]) == (-11, 12, 20)


@pytest.mark.parametrize(
    ("header", "value", "dbm"),
    [
        ("Tx Power (dBm)", 40, 40),
        ("Max Transmit Power", 34.9, 34.9),
        ("Power (W)", 20, 43.01),
        ("ReferenceSignalPwr(0.1dBm)", 152, 15.2),
        ("Tx Power", 40, np.nan),
    ],
)
def test_power_is_read_in_dbm_unless_its_unit_is_in_doubt(tmp_path, header, value, dbm):
    cells = {"PCI": 7, "Lon": 10, "Lat": 50, "Horizontal Beamwidth": 65, header: value}
    [cell] = load(tmp_path, {"PCI": 7}, cells=cells).cells
    assert cell.power_dbm == pytest.approx(dbm, nan_ok=True)
    assert cell.horizontal_beamwidth_deg == 65


@pytest.mark.parametrize("value", ["320", "ms320", "320ms"])
def test_time_to_trigger_is_read_however_it_is_spelled(tmp_path, value):
    [settings] = load(tmp_path, {"PCI": 7}, config={"PCI": 7, "TimeToTrigger": value}).settings
    assert settings.time_to_trigger_ms == 320
