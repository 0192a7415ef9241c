import numpy as np
import pytest

import cellsleuth
from benchmarks.audit.__main__ import audited
from benchmarks.audit.networks import metres, read_case
from cellsleuth.audit.checks import audit_tables
from cellsleuth.drive.log import make_log
from cellsleuth.drive.network import Cell, Tables

OF_MASTS = {"crossed_feeders", "wrong_position", "wrong_azimuth", "weak_sector", "pci_collision"}


def busiest(case):
    """The row of the cell that serves longest."""
    return case.cells.index[case.cells["PCI"] == case.log["Serving PCI"].mode()[0]][0]


def test_a_sound_network_with_its_drive_has_no_finding(case):
    assert [finding.evidence for finding in audited(case)] == []


def test_crossed_feeders_are_found_from_the_serving_cell_alone(case):
    one, other = case.cells["PCI"][[busiest(case), busiest(case) - 1]]
    case.log["Serving PCI"] = case.log["Serving PCI"].replace({one: other, other: one})
    case.log = case.log.loc[:, ~case.log.columns.str.startswith("Neighbor")]
    assert [(f.kind, set(f.pcis)) for f in audited(case)] == [("crossed_feeders", {one, other})]


def test_the_proposed_azimuth_is_near_the_true_one(case):
    row = busiest(case)
    true = case.cells["Azimuth"][row]
    case.cells.loc[row, "Azimuth"] = (true + 70) % 360
    (finding,) = (finding for finding in audited(case) if finding.kind in OF_MASTS)
    assert (finding.kind, finding.pcis) == ("wrong_azimuth", [case.cells["PCI"][row]])
    assert abs((finding.changes[0].value - true + 180) % 360 - 180) <= 20


@pytest.mark.parametrize("error_deg", [0.02, 1])
def test_a_misplaced_site_is_put_back_on_all_its_bands(case, error_deg):
    row = busiest(case)
    true_m = metres(case.cells)[row]
    case.cells.loc[case.cells["Site ID"] == case.cells["Site ID"][row], "Latitude"] += error_deg
    (finding,) = (finding for finding in audited(case) if finding.kind in OF_MASTS)
    assert (finding.kind, len(finding.cells)) == ("wrong_position", 6)
    proposed = {change.setting.title(): np.array([change.value]) for change in finding.changes}
    assert np.hypot(*(metres(proposed)[0] - true_m)) < 200


def test_a_serving_cell_that_the_table_lacks_is_named(case):
    pci = case.cells["PCI"][busiest(case)]
    case.cells = case.cells[case.cells["PCI"] != pci]
    assert [(f.kind, f.pcis) for f in audited(case)] == [("missing_cell", [pci])]


def test_a_sector_that_is_off_the_air_is_not_taken_for_crossed_feeders(case):
    pci, log = case.cells["PCI"][busiest(case)], case.log
    lost = log["Serving PCI"] == pci
    log.loc[lost, ["Serving PCI", "Serving RSRP"]] = log[["Neighbor 1 PCI", "Neighbor 1 RSRP"]][
        lost
    ].values
    log.loc[lost, "Neighbor 1 PCI"] = np.nan
    columns = log.columns[log.columns.str.endswith("PCI")]
    log[columns] = log[columns].replace(pci, np.nan)
    assert {finding.kind for finding in audited(case)} <= {"weak_sector"}


def circled(azimuths, losses_db):
    """A drive around a mast that is listed at 0, 120 and 240 degrees, and really has these."""
    bearing = np.radians(np.arange(0, 360, 6.0))
    off = bearing[:, None] - np.radians(azimuths)
    rsrp = -75 + 10 * np.log10(np.cos(off).clip(0) ** 4 + 0.003) - losses_db
    pci = np.argsort(-rsrp, axis=1)
    rsrp = np.take_along_axis(rsrp, pci, axis=1)
    log = make_log(
        time_s=np.arange(60.0),
        longitude=0.004 * np.sin(bearing) + 9,
        latitude=0.004 * np.cos(bearing),
        pci=pci[:, 0] * 1.0,
        rsrp_dbm=rsrp[:, 0],
        neighbor_pci=pci[:, 1:] * 1.0,
        neighbor_rsrp_dbm=rsrp[:, 1:],
    )
    cells = tuple(Cell(pci, "a", 9, 0, 30, 120 * pci, 4) for pci in range(3))
    return [(f.kind, sorted(f.pcis)) for f in audit_tables(Tables(cells), [log]).findings]


def test_a_circle_around_a_mast_tells_its_faults_apart():
    assert circled([10, 115, 240], [0, 2, 0]) == []
    assert circled([0, 120, 240], [0, 20, 0]) == [("weak_sector", [1])]
    assert circled([0, 170, 240], [0, 0, 0]) == [("wrong_azimuth", [1])]
    assert circled([120, 240, 0], [0, 0, 0]) == [("crossed_feeders", [0, 1, 2])]


def test_both_faults_of_the_crossed_feeder_example_are_found(development_data):
    folder = development_data / "faults" / "verdicts"
    audit = cellsleuth.audit_network(
        folder / "crossed-feeders.csv", cells=folder / "crossed-feeders-cells.csv"
    )
    assert [(f.kind, f.pcis) for f in audit.findings] == [
        ("crossed_feeders", [10, 11]),
        ("pci_collision", [10]),
        ("pci_mod30", [10, 40]),
    ]


def test_sound_networks_from_ns3_have_no_fault_of_a_mast(development_data):
    folders = sorted((development_data / "ns3").glob("*-none"))
    assert folders
    for folder in folders:
        assert not {finding.kind for finding in audited(read_case(folder))} & OF_MASTS, folder
