import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsleuth
from benchmarks.audit.networks import sound_tables
from cellsleuth.audit.checks import audit_tables
from cellsleuth.audit.findings import audit_record
from cellsleuth.drive.network import Cell, Settings, Tables

HEADER = "Site,PCI,EARFCN,Latitude,Longitude,Azimuth,Height"
# Site B is 1 km north of site A.
SITES = [
    *("A,0,1300,45,9,0,30", "A,1,1300,45,9,120,30", "A,2,1300,45,9,240,30"),
    *("B,9,1300,45.009,9,60,30", "B,10,1300,45.009,9,180,30", "B,11,1300,45.009,9,300,30"),
]


@pytest.fixture
def audit(tmp_path):
    def run(*rows, header=HEADER, config=None):
        (tmp_path / "cells.csv").write_text("\n".join([header, *rows]))
        if config:
            (tmp_path / "config.csv").write_text("\n".join(config))
        return cellsleuth.audit_network(
            cells=tmp_path / "cells.csv", config=config and tmp_path / "config.csv"
        )

    return run


def found(audit):
    return [(finding.kind, sorted(finding.pcis)) for finding in audit.findings]


def changes(audit):
    return [(c.cell.pci, c.setting, c.value) for f in audit.findings for c in f.changes]


def edited(old, new):
    return [row.replace(old, new) for row in SITES]


def of_table(table, folder):
    table.to_csv(folder / "cells.csv", index=False)
    return cellsleuth.audit_network(cells=folder / "cells.csv")


def test_one_pci_on_adjacent_masts_collides_only_on_one_frequency(audit):
    assert found(audit(*SITES)) == []
    assert found(audit(*edited("B,10,", "B,1,"))) == [("pci_collision", [1])]
    assert found(audit(*SITES, "B,1,6300,45.009,9,180,30")) == []


def test_the_sector_that_is_out_of_its_row_is_the_one_renumbered(audit):
    (change,) = audit(*edited("B,10,", "B,1,")).findings[0].changes
    assert (change.cell.site, change.value % 3) == ("b", 1)


def test_two_rows_of_one_named_cell_are_its_antennas(audit):
    header, rows = f"{HEADER},Cell Name", ["A,7,1300,45,9,0,30,north", "A,7,1300,45,9,180,30,{}"]
    assert found(audit(rows[0], rows[1].format("north"), header=header)) == []
    assert found(audit(rows[0], rows[1].format("south"), header=header)) == [("pci_collision", [7])]


def test_reuse_is_judged_in_tiers_of_sites_and_not_in_kilometres(audit):
    def row_of_sites(step_deg, *pcis):
        return [f"S{i},{pci},1300,{45 + i * step_deg},9,90,30" for i, pci in enumerate(pcis)]

    for step_deg in (0.003, 0.08):
        assert found(audit(*row_of_sites(step_deg, 5, 5, 7, 8))) == [("pci_collision", [5])]
        assert found(audit(*row_of_sites(step_deg, 5, 6, 5, 8))) == [("pci_confusion", [5])]
        assert found(audit(*row_of_sites(step_deg, 5, 6, 7, 5))) == []


def test_equal_remainders_count_only_between_sectors_that_face(audit):
    assert found(audit(*edited("B,10,", "B,60,"))).count(("pci_mod30", [0, 60])) == 1
    facing = [row.replace("B,9,", "B,13,").replace("B,10,", "B,12,") for row in SITES]
    assert found(audit(*facing)) == [("pci_mod3", [0, 12])]
    assert found(audit(*edited("B,9,", "B,60,"))) == []


def test_one_change_may_mend_two_conflicts_and_both_are_reported(audit):
    result = audit(*edited("B,10,", "B,21,"))
    assert found(result) == [("pci_mod3", [9, 21]), ("pci_mod3", [0, 21])]
    assert changes(result) == [(21, "pci", 22)] * 2


def test_applying_every_proposed_pci_makes_no_new_conflict(tmp_path):
    rng = np.random.default_rng(3)
    cells = sound_tables(rng, 8, 600).cells.query("Technology == 'NR'")
    cells = cells.assign(PCI=rng.integers(0, 150, len(cells)), Name=range(len(cells)))
    cells = cells.rename(columns={"Name": "Cell Name"}).reset_index(drop=True)
    before, old = of_table(cells, tmp_path), cells["PCI"].tolist()
    assert {"pci_collision", "pci_confusion", "pci_mod3", "pci_mod30"} <= set(before.counts)
    for finding in before.findings:
        for change in finding.changes:
            cells.loc[int(change.cell.name), "PCI"] = change.value

    after = of_table(cells, tmp_path)
    assert set(after.counts) <= {"pci_mod3"}
    # What is left is older than the changes, and could not be mended before them.
    for one, other in (finding.cells for finding in after.findings):
        assert (old[int(one.name)] - old[int(other.name)]) % 3 == 0


def test_a_sound_table_of_two_bands_with_indoor_cells_has_no_finding(case, tmp_path):
    assert found(of_table(case.cells, tmp_path)) == []
    assert found(of_table(case.cells.drop(columns="Site Type"), tmp_path)) == []


@pytest.mark.parametrize(
    "absent", [["ARFCN"], ["ARFCN", "Technology"], ["Azimuth"], ["Site ID"], ["Height (m)"]]
)
def test_a_missing_column_makes_no_finding(case, tmp_path, absent):
    case.cells.loc[case.cells["Technology"] == "LTE", "Downtilt"] += 1
    audit = of_table(case.cells.drop(columns=absent), tmp_path)
    assert found(audit) == []
    assert any("Add an ARFCN column" in note for note in audit.notes) == (len(absent) == 2)


def lists(**changed):
    pcis = [0, 1, 2, 9, 10, 11]
    rows = {f"p{pci}": " ".join(str(other) for other in pcis if other != pci) for pci in pcis}
    return ["PCI,Neighbors", *(f"{key[1:]},{row}" for key, row in (rows | changed).items())]


def test_relations_that_are_one_way_or_missing(audit):
    assert found(audit(*SITES, config=lists())) == []
    assert changes(audit(*SITES, config=lists(p10="1 2 9 11"))) == [(10, "add_neighbor", 0)]
    neither = audit(*SITES, config=lists(p10="1 2 9 11", p0="1 2 9 11"))
    assert found(neither) == [("missing_relation", [0, 10])]


def test_a_blank_list_is_unknown_and_sites_may_leave_their_own_sectors_out(audit):
    assert found(audit(*SITES, config=lists(p10=""))) == []
    outward = dict.fromkeys(("p0", "p1", "p2"), "9 10 11") | dict.fromkeys(
        ("p9", "p10", "p11"), "0 1 2"
    )
    assert found(audit(*SITES, config=lists(**outward))) == []


@pytest.mark.parametrize(
    ("row", "proposed"),
    [
        ("A,1,1300,45,9,480,30", [(1, "azimuth_deg", 120)]),
        ("A,1,1300,45,9,120,3000", [(1, "height_m", 30)]),
        ("A,1,1300,45,9,120,-30", [(1, "height_m", 30)]),
        ("A,1,1300,45,9,120,3O", [(1, "height_m", 30)]),
        ("A,1,1300,450,9,120,30", [(1, "latitude", 45), (1, "longitude", 9)]),
        ("A,1,1300,0,0,120,30", [(1, "latitude", 45), (1, "longitude", 9)]),
        ("A,601,1300,45,9,120,30", [(601, "pci", 502)]),
        ("A,-1,1300,45,9,120,30", []),
    ],
)
def test_a_value_that_cannot_be_right_is_a_finding(audit, row, proposed):
    result = audit(*edited(SITES[1], row))
    assert result.counts == {"impossible_value": 1}
    assert changes(result) == proposed


def test_settings_that_3gpp_lacks_are_findings(audit):
    rows = [f"{pci},3,320" for pci in (2, 9, 10, 11)]
    config = ["PCI,A3 Offset (dB),Time To Trigger (ms)", "0,30,320", "1,3,32", *rows]
    assert changes(audit(*SITES, config=config)) == [
        (0, "a3_offset_db", 3),
        (1, "time_to_trigger_ms", 40),
    ]


def test_the_word_omni_for_an_azimuth_is_no_mistake(audit):
    assert found(audit(*SITES, "C,31,1300,45.004,9.02,OMNI,30")) == []


def test_positions_that_the_rest_of_the_table_contradicts(audit):
    assert changes(audit(*edited(SITES[1], "A,1,1300,45.1,9,120,30"))) == [
        (1, "latitude", 45),
        (1, "longitude", 9),
    ]
    exchanged = audit(*SITES, "C,31,1300,9.02,45.004,90,30")
    assert changes(exchanged) == [(31, "latitude", 45.004), (31, "longitude", 9.02)]


def grid(**places):
    """Five rows of five masts, 800 m apart, whose cells list the first tier alone."""
    spots = {5 * r + c: 800 * complex(c + r % 2 / 2, r * 0.866) for r in range(5) for c in range(5)}
    rows, config = [], ["PCI,Neighbors"]
    for site, spot in spots.items():
        true = round(45 + spot.imag / 111_200, 6), round(9 + spot.real / 78_600, 6)
        place = places.get(f"s{site}", "{0},{1}").format(*true)
        near = [3 * s + k for s in spots if abs(spots[s] - spot) < 900 for k in range(3)]
        for pci in range(3 * site, 3 * site + 3):
            rows.append(f"S{site},{pci},1300,{place},{30 + pci % 3 * 120},30")
            config.append(f"{pci},{' '.join(str(other) for other in near if other != pci)}")
    return rows, config


@pytest.mark.parametrize("place", ["{1},{0}", "{0},-{1}", "{0},{0}", "{1},{1}", "{0},1{1}"])
def test_a_misplaced_site_is_found_and_the_hole_that_it_leaves_is_no_fault(audit, place):
    rows, config = grid(s12=place)
    assert found(audit(*rows, config=config)) == [("wrong_position", [36, 37, 38])]


def test_sites_with_a_pasted_coordinate_are_found_though_they_land_together(audit):
    rows, config = grid(s6="{0},{0}", s18="{0},{0}")
    assert audit(*rows, config=config).counts == {"wrong_position": 2}


def test_sectors_do_not_face_each_other_past_a_site_that_is_far_off(audit):
    rows, config = grid(s15="{0},{0}")
    # Site 15 stands between PCI 30 and PCI 61, which becomes 120: both are 0 mod 30.
    rows = [row.replace(",61,1300", ",120,1300") for row in rows]
    config = [re.sub(r"\b61\b", "120", row) for row in config]
    assert ("pci_mod30", [30, 120]) not in found(audit(*rows, config=config))
    others = [row for row in rows if not row.startswith("S15,")]
    assert ("pci_mod30", [30, 120]) in found(audit(*others, config=config))


def test_a_site_without_a_position_leaves_no_missing_relation(audit):
    rows, config = grid(s12="0,0")
    assert set(audit(*rows, config=config).counts) == {"impossible_value"}


def test_a_remote_site_of_a_wide_network_is_no_mistake(audit):
    far = ["C,20,1300,49,9,0,30", "D,31,1300,49.01,9,0,30", "E,40,1300,43,9,0,30"]
    assert found(audit(*SITES, *far)) == []


def test_a_list_that_holds_its_own_cell_or_a_pci_that_no_cell_has(audit):
    circular = lists(p10="0 1 2 9 10 11")
    assert changes(audit(*SITES, config=circular)) == [(10, "remove_neighbor", 10)]
    assert found(audit(*SITES, "B,10,6300,45.009,9,180,30", config=circular)) == []
    (finding,) = audit(*SITES, config=lists(p10="0 1 2 9 11 499")).findings
    assert (finding.kind, finding.pcis, "PCI 499" in finding.evidence) == (
        "missing_cell",
        [10],
        True,
    )


def test_lists_that_lead_out_of_the_table_s_area_get_a_note(audit):
    result = audit(*SITES, config=lists(p10="0 1 2 9 11 60 61 62 63"))
    assert found(result) == []
    assert any("4 PCIs that no cell has" in note for note in result.notes)


def test_of_two_sectors_that_point_the_same_way_one_is_turned_into_the_gap(audit):
    result = audit(*edited("45,9,120", "45,9,10")[:3])
    assert found(result) == [("sector_overlap", [0, 1])]
    assert changes(result) == [(1, "azimuth_deg", 125)]


def either(*values):
    return st.sampled_from([np.nan, *values])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(
            Cell,
            st.sampled_from([0, 1, 3, 30, 600, 2000]),
            st.sampled_from(["", "a", "b"]),
            either(9, 9.01, 179.999, -179.999),
            either(45, 45.01, 90),
            either(0, 30),
            either(0, 5, 180, 400),
            arfcn=either(1300, 633984),
            horizontal_beamwidth_deg=either(360),
            generation=either(4, 5),
        ),
        min_size=1,
        max_size=20,
    ).filter(lambda cells: any(cell.longitude + cell.latitude > 0 for cell in cells)),
    st.lists(st.builds(Settings, st.integers(0, 3), neighbors=st.frozensets(st.integers(0, 3)))),
)
def test_any_table_gives_findings_in_words_and_real_numbers(cells, entries):
    record = audit_record(audit_tables(Tables(tuple(cells), tuple(entries))))
    findings = pd.DataFrame(record["findings"], columns=["evidence", "action", "changes"])
    assert (
        not (findings["evidence"] + findings["action"]).astype(str).str.contains(r"\bnan\b").any()
    )
    assert all(change["value"] is not None for row in findings["changes"] for change in row)
