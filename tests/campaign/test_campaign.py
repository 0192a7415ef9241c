import json

import pytest

import cellsleuth
from tests.support.roads import LOADED, WEAK, drive, passes

HOLE, BUSY = (1000, 1150, WEAK), (1000, 1150, LOADED)


def campaign(paths):
    return cellsleuth.diagnose_campaign(paths, mode="rules", intent="target 100 Mbps")


def first_verdict(paths):
    return campaign(paths)[0].drops[0]


def test_one_pci_in_two_cities_is_two_cells(cli, development_data):
    logs = sorted(development_data.glob("faults/verdicts/same-pci-*.csv"))
    cells = json.loads(cli("diagnose", "--mode", "rules", "--json", *logs)[1])["summary"]["by_cell"]
    assert [(cell["name"], cell["drops"]) for cell in cells] == [
        ("PCI 428 (near 41.000, -76.400)", 1),
        ("PCI 428 (near 41.000, -111.800)", 1),
    ]


@pytest.mark.parametrize(
    ("other", "cells"),
    [
        ({}, 1),
        ({"start": 3000, "end": 0}, 1),
        ({"ARFCN": 632628}, 2),
        ({"Technology": "LTE", "ARFCN": 1300}, 2),
        ({"at": (48.2, 11)}, 2),
        ({"Lat": None, "Lon": None}, 2),
    ],
)
def test_a_cell_is_its_technology_channel_pci_and_place(tmp_path, other, cells):
    usual = {"Technology": "NR", "ARFCN": 640000}
    logs = (
        drive(tmp_path / "a.csv", HOLE, **usual),
        drive(tmp_path / "b.csv", HOLE, seed=1, **usual | other),
    )
    assert len({loss.name for loss in campaign(logs).losses["cell"]}) == cells


def test_cells_and_places_count_their_passes(tmp_path):
    logs = [
        *passes(tmp_path, "a", HOLE, HOLE, None),
        drive(tmp_path / "short.csv", end=900, seed=9),
    ]
    losses = campaign(logs).losses
    (place,), (cell,) = losses["place"], losses["cell"]
    assert (place.seconds, place.drops, place.passes, place.failed_passes) == (20, 2, 3, 2)
    assert (cell.passes, cell.failed_passes) == (4, 2)


def test_a_fault_on_every_pass_is_surer_and_one_on_a_single_pass_is_less_sure(tmp_path):
    always, once = passes(tmp_path, "a", HOLE, HOLE, HOLE), passes(tmp_path, "b", HOLE, None, None)
    alone, lasting, single = (first_verdict(logs) for logs in (always[:1], always, once))
    assert alone.cause == lasting.cause == single.cause == "weak_coverage"
    assert single.belief.confidence < alone.belief.confidence < lasting.belief.confidence
    assert lasting.fix == alone.fix
    assert single.fix.action.startswith("Change nothing yet")
    assert "failed on 1 of 3 passes" in single.explanation
    assert single.fix.action in single.explanation


def test_load_is_likelier_on_a_single_pass_than_on_all(tmp_path):
    always, once = passes(tmp_path, "a", BUSY, BUSY, BUSY), passes(tmp_path, "b", BUSY, None, None)
    alone, lasting, single = (first_verdict(logs) for logs in (always[:1], always, once))
    assert alone.cause == "insufficient_traffic"
    assert lasting.belief.confidence < alone.belief.confidence < single.belief.confidence


@pytest.mark.parametrize("other", [{"beside": 300}, {"end": 950}, {"ARFCN": 632628}])
def test_another_street_a_shorter_drive_or_another_operator_says_nothing(tmp_path, other):
    log = drive(tmp_path / "a.csv", HOLE, ARFCN=640000)
    others = passes(tmp_path, "b", None, None, first_seed=1, **{"ARFCN": 640000} | other)
    assert first_verdict([log, *others]).belief == first_verdict([log]).belief


def test_a_log_that_is_given_twice_is_one_pass(tmp_path):
    log = drive(tmp_path / "a.csv", HOLE)
    twice = campaign([log, log])
    assert [diagnosis.drops[0].belief for diagnosis in twice] == [first_verdict([log]).belief] * 2
    assert twice.losses["place"][0].passes == 1


def test_the_way_back_is_a_second_pass_but_leaves_one_logs_verdict_alone(tmp_path):
    log = drive(tmp_path / "out.csv", HOLE)
    back = drive(tmp_path / "back.csv", start=3000, end=0, seed=1).read_text().partition("\n")[2]
    (both := tmp_path / "both.csv").write_text(log.read_text() + back)
    found = campaign([both])
    assert (found.losses["place"][0].passes, found.losses["place"][0].failed_passes) == (2, 1)
    assert found[0].drops[0].belief.recurrence is None


def test_every_xcal_log_runs_in_one_campaign(cli, development_data):
    logs = sorted(development_data.glob("windows/logs/xcal-download-*.csv"))
    code, out, _ = cli("diagnose", "--mode", "rules", "--json", *logs)
    record = json.loads(out)
    assert (code, len(record["logs"])) == (0, len(logs))
    lost_s = sum(drop["seconds"] for drop in record["drops"])
    assert record["kpis"]["seconds_lost"] == pytest.approx(lost_s, abs=0.5)
    assert all(
        1 <= each["failed_passes"] <= each["passes"] for each in record["summary"]["by_place"]
    )


def test_a_drop_that_did_not_recur_calls_for_no_change(development_data, tmp_path):
    def loaded(case, day):
        folder = development_data / "ns3" / case
        text = (folder / "log.csv").read_text().replace("2026-03-20", f"2026-03-{day}")
        (log := tmp_path / f"{case}-{day}.csv").write_text(text)
        tables = {
            name: folder.with_name("11-late_handover") / f"{name}.csv"
            for name in ("cells", "config")
        }
        return cellsleuth.load(log, threshold_mbps=2.91, **tables)

    def changed_pcis(*cases):
        logs = [loaded(case, day) for day, case in enumerate(cases, start=21)]
        return {c.pci for c in cellsleuth.diagnose_campaign(logs, mode="rules")[0].plan.changes}

    assert changed_pcis("11-late_handover", "11-late_handover", "11-none") == {282}
    assert changed_pcis("11-late_handover", "11-none", "11-none") == set()
