import tracemalloc
import zipfile
from contextlib import suppress
from datetime import datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsleuth
from cellsleuth import InputError
from cellsleuth.drive import drops
from cellsleuth.readers.formats import blocks, sheets
from cellsleuth.report.document import as_json
from tests.conftest import ROOT
from tests.support.logs import START, diagnose, over, rows, write

TABLE = rows(over(200.5, s20_26=30.25), RSRP=over(-80.5, s20_26=-115.5))
TEXT = "".join(",".join(map(str, row)) + "\n" for row in TABLE)
START_S = 1_773_480_600


def outcome(path, **reading):
    diagnosis = diagnose(path, **reading)
    (verdict,) = diagnosis.drops
    return verdict.drop.start, verdict.drop.mean_mbps, verdict.cause, diagnosis.threshold_mbps


CLEAN = datetime(2026, 3, 14, 9, 30, 20), 30.25, "weak_coverage", 100


def timed(spell):
    header, *body = TEXT.splitlines(keepends=True)
    return header + "".join(f"{spell(s)},{line.partition(',')[2]}" for s, line in enumerate(body))


SPELLINGS = {
    "clean": TEXT,
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "one column with points": TEXT.replace(",", ";")
    .replace("00.5", "00,5")
    .replace("0.25", "0,25"),
    "old Mac": TEXT.replace("\n", "\r"),
    "wide brackets": TEXT.replace("(", "\uff08").replace(")", "\uff09"),
    "wide figures": TEXT.replace("-115.5", "\uff0d\uff11\uff11\uff15\uff0e\uff15"),
    "three decimals": TEXT.replace(",", ";").replace(".5", ",500").replace(".25", ",250"),
    "inch marks": TEXT.replace("SINR", "SINR,Note").replace("-80.5,20\n", '-80.5,20,5" mast\n', 3),
    "bytes": TEXT.replace("Mbps", "kB/s").replace("200.5", "25062.5").replace("30.25", "3781.25"),
    "uplink column": TEXT.replace("SINR", "Throughput (UL) (Mbps)"),
    "compact": timed(lambda s: f"20260314_0930{s:02}"),
    "ctime": timed(lambda s: f"Sat Mar 14 09:30:{s:02} 2026"),
    "clock change": timed(lambda s: f"2026-03-14T{9 + (s > 22):02}:30:{s:02}+0{1 + (s > 22)}:00"),
    "day zero": timed(lambda s: f"2026-03-14,1899-12-30 09:30:{s:02}").replace("Time", "Date,Time"),
    "placeholder time": f"{TEXT}9999-12-31 23:59:59.999999,1,1,-80,1\n",
    "typed units": TEXT.replace("0.5,100", "0.5 Mbps,100").replace("-115.5", "-115.5dBm"),
    "accounting": TEXT.replace("-80.5", "(80.5)").replace("-115.5", "115.5-"),
    "tabs": TEXT.replace(",", "\t"),
    "title rows": f'Route 7, "north\n\nExported by a tool\n{TEXT}',
    "upper case": TEXT.upper(),
    "empty rows": TEXT.replace("\n", "\r\n,,,,\r\n\r\n"),
    "footer": f"{TEXT}Count,60,60,60,60\n5%-tile,1,1,1,1\n",
    "repeated header": TEXT + TEXT.partition("\n")[0],
    "reversed": "\n".join([TEXT.splitlines()[0], *TEXT.splitlines()[:0:-1]]),
    "placeholder": TEXT.replace("-80.5", "2147483647", 2),
    "day first": TEXT.replace("2026-03-14", "14/03/2026"),
    "month first": TEXT.replace("2026-03-14", "3/14/26"),
    "month name": TEXT.replace("2026-03-14", "14-Mar-2026"),
    "dots": timed(lambda s: f"2026.03.14_09.30.{s:02}"),
    "twelve hours": timed(lambda s: f"3/14/2026 9:30:{s:02} AM"),
    "offset": timed(lambda s: f"2026-03-14T09:30:{s:02}+02:00"),
    "epoch": timed(lambda s: START_S + s),
    "epoch ms": timed(lambda s: 1000 * (START_S + s)),
    "day number": timed(lambda s: f"{25_569 + (START_S + s) / 86_400:.10f}"),
    "date column": timed(lambda s: f"14.03.2026,09:30:{s:02}.000").replace("Time", "Date,Time"),
    "kbps": TEXT.replace("(Mbps)", "[kbps]").replace("200.5", "200500").replace("30.25", "30250"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_log_as_users_save_it_gives_the_clean_result(tmp_path, spelling):
    (path := tmp_path / "route [7].csv").write_bytes(SPELLINGS[spelling].encode())
    assert outcome(path) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["log.csv", "log.txt"])
def test_any_usual_encoding_gives_the_clean_result(tmp_path, name, encoding):
    (tmp_path / name).write_text(f"Près du café\n{TEXT}", encoding=encoding)
    assert outcome(tmp_path / name) == CLEAN


def test_a_workbook_is_read_from_the_sheet_that_holds_the_log(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "PCI"])
    sheet = book.create_sheet()
    for row in [["Title"], [], [None, *TABLE[0]]]:
        sheet.append(row)
    for time, *values in TABLE[1:]:
        sheet.append([None, datetime.fromisoformat(time), *values])
    book.save(tmp_path / "log.xlsx")
    assert outcome(tmp_path / "log.xlsx") == CLEAN


def test_parquet_gives_the_clean_result(tmp_path):
    frame = pl.read_csv(TEXT.encode(), try_parse_dates=True)
    frame.write_parquet(tmp_path / "log.parquet")
    assert outcome(tmp_path / "log.parquet") == CLEAN


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            TEXT.replace("DL Throughput (Mbps)", "Rx rate"),
            "Name it with columns=..throughput': 'Rx rate .UNIT.",
            {"columns": {"throughput": "Rx rate [Mbps]"}},
        ),
        (
            TEXT.replace(" (Mbps)", ""),
            '"DL Throughput" has no known unit',
            {"columns": {"throughput": "DL Throughput [Mbps]"}},
        ),
        (
            TEXT.replace("SINR", "Serving RSRP"),
            '"RSRP" and "Serving RSRP" mean the same',
            {"columns": {"rsrp": "RSRP", "sinr": "Serving RSRP"}},
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unclear_column_is_refused_until_the_user_names_it(tmp_path, text, message, remedy):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        cellsleuth.load(path)
    assert outcome(path, **remedy) == CLEAN


def test_an_ambiguous_date_is_refused_until_the_user_gives_the_order(tmp_path):
    (path := tmp_path / "log.csv").write_text(TEXT.replace("2026-03-14", "03/04/2026"))
    with pytest.raises(InputError, match=r'"Time" has the date .* date_order='):
        cellsleuth.load(path)
    assert [outcome(path, date_order=order)[0].month for order in ("dmy", "mdy")] == [4, 3]


def test_a_named_column_that_no_file_has_is_refused(tmp_path):
    with pytest.raises(InputError, match='No file has a column "Level"'):
        cellsleuth.load(write(tmp_path / "log.csv", TABLE), columns={"rsrp": "Level"})


@pytest.mark.parametrize("date", [None, "2026-03-14"])
def test_times_of_day_run_on_past_midnight(tmp_path, date):
    times = [f"23:59:{s}" for s in range(30, 60)] + [f"00:00:{s:02}" for s in range(30)]
    log = cellsleuth.load(write(tmp_path / "log.csv", rows(Time=times, Date=date))).log
    assert set(np.diff(log.time_s)) == {1}


def test_carriers_add_up_where_there_is_no_total(tmp_path):
    table = rows(
        **{f"{cell}_DL_Throughput_[Mbps]": 40 for cell in ("PCell", "SCell[1]", "SCell[2]")}
    )
    without_total = [row[:1] + row[2:] for row in table]
    logs = [cellsleuth.load(write(tmp_path / "log.csv", t)).log for t in (table, without_total)]
    assert [(log.throughput_mbps[0], log.carriers[0]) for log in logs] == [(200.5, 3), (120, 3)]


def test_the_nr_and_lte_legs_add_up_where_there_is_no_total(tmp_path):
    legs = {"NR_PDSCH_Throughput_(Mbps)": over(400, s20_40=""), "LTE_MAC_DL_Throughput_(Mbps)": 20}
    table = [row[:1] + row[2:] for row in rows(**legs)]
    rates = cellsleuth.load(write(tmp_path / "log.csv", table)).log.throughput_mbps
    assert rates.tolist() == over(420, s20_40=20)


def save_sheets(path, *tables):
    book = openpyxl.Workbook()
    for table in tables:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(path)
    return path


def test_a_log_that_runs_over_two_sheets_is_read_whole(tmp_path):
    path = save_sheets(tmp_path / "log.xlsx", TABLE[:10], [TABLE[0], *TABLE[10:]])
    assert outcome(path) == CLEAN


def test_cells_on_one_mast_with_one_pci_give_only_what_they_share(tmp_path):
    lte = [["PCI", "Lon", "Lat", "Height (feet)", "Tilt"], [100, 8, 50.001, 100, 28]]
    nr = [["PCI", "Lon", "Lat", "Height", "Tilt (0.1 deg)"], [100, 8, 50.001, 30.48, 20]]
    log = write(tmp_path / "log.csv", rows(Longitude=8, Latitude=50))
    scenario = cellsleuth.load(log, cells=save_sheets(tmp_path / "cells.xlsx", lte, nr))
    assert [cell.downtilt_deg for cell in scenario.cells] == [28, 2]
    assert scenario.cell(100, 0).height_m == 30.48
    assert np.isnan(scenario.cell(100, 0).downtilt_deg)


def test_a_tilt_that_could_be_the_total_or_a_part_is_refused(tmp_path):
    cells = [["PCI", "Lon", "Lat", "Tilt", "Electrical Tilt"], [100, 8, 50, 2, 12]]
    files = write(tmp_path / "log.csv", rows()), write(tmp_path / "cells.csv", cells)
    with pytest.raises(InputError, match="total tilt or only one part"):
        cellsleuth.load(files[0], cells=files[1])
    named = cellsleuth.load(files[0], cells=files[1], columns={"mechanical_tilt_deg": "Tilt"})
    assert named.cells[0].downtilt_deg == 14


def test_a_value_is_not_carried_across_a_long_gap_or_a_change_of_cell(tmp_path):
    table = rows(PCI=over(100, s31_60=200), RSRP=over("", s10_11=-70, s30_31=-90))
    rsrp = cellsleuth.load(write(tmp_path / "log.csv", table)).log.rsrp_dbm
    assert np.flatnonzero(~np.isnan(rsrp)).tolist() == [10, 11, 12, 13, 30]


def test_the_lte_leg_serves_where_nr_does_not(tmp_path):
    table = rows(PCI=over(100, s20_60=""), RSRP=None, SINR=None, LTE_PCI=7, LTE_RSRP=-99)
    log = cellsleuth.load(write(tmp_path / "log.csv", table)).log
    assert (log.generation[0], log.pci[0], log.anchor_pci[0]) == (5, 100, 7)
    assert (log.generation[40], log.pci[40], log.rsrp_dbm[40]) == (4, 7, -99)


def test_frozen_gps_and_a_jump_count_as_missing_but_standing_still_does_not(tmp_path):
    north = [round(0.0001 * min(second, 30), 4) + 50 for second in range(60)]
    north[10] = 51
    for speed, missing in ((40, [10, *range(30, 60)]), (over(40, s30_60=0), [10])):
        table = rows(Longitude=8, Latitude=north, **{"Speed_(km/h)": speed})
        log = cellsleuth.load(write(tmp_path / "log.csv", table)).log
        assert np.flatnonzero(np.isnan(log.latitude)).tolist() == missing


def test_a_reused_pci_is_the_nearest_cell_on_the_serving_frequency(tmp_path):
    log = write(tmp_path / "log.csv", rows(Longitude=8, Latitude=50, ARFCN=633984))
    cells = [["Site", "PCI", "ARFCN", "Lon", "Lat"], ["other band", 100, 428000, 8, 50.001]]
    cells += [["far", 100, 633984, 8, 50.05], ["near", 100, 633984, 8, 50.01]]
    cells += [["out of reach", 5, 633984, 8, 51]]
    scenario = cellsleuth.load(log, cells=write(tmp_path / "cells.csv", cells))
    assert (scenario.cell(100, 0).site, scenario.cell(5, 0)) == ("near", None)


@pytest.mark.parametrize("site", ["5003", "005003", "5003.0", "5003,00", "5.003", "5 003"])
def test_a_site_id_saved_as_a_number_still_finds_its_settings(tmp_path, site):
    log = write(tmp_path / "log.csv", rows(Longitude=8, Latitude=50))
    cells = write(tmp_path / "cells.csv", [["G NB ID", "PCI", "Lon", "Lat"], [5003, 100, 8, 50]])
    config = [["Site", "PCI", "A3 Offset (dB)"], [site, 100, 3], [50030, 100, 9]]
    scenario = cellsleuth.load(log, cells=cells, config=write(tmp_path / "c.csv", config, ";"))
    assert scenario.settings_of(100, 0).a3_offset_db == 3


@pytest.mark.parametrize(
    ("separator", "first", "rest", "other", "mbps"),
    [
        (";", "1.250", "1.250", {"RSRP": "-80,5"}, 1250),
        (";", "1.250", "1.250", {"RSRP": "-80.5"}, 1.25),
        (";", "1,250", "1,250", {"RSRP": "-80.5"}, 1250),
        (";", "1.250", "1.250", {"RSRP": "-80.5", "Event": "Handover, success"}, 1.25),
        (";", "1,250", "1,250", {}, 1.25),
        (";", "1.250", "640", {}, 1250),
        ("\t", "1.250", "1.250", {}, 1.25),
        ("\t", "1,250", "640", {}, 1250),
        (";", "1.250", "1.250", {}, None),
        (";", "k.A.", "1.250", {}, None),
        (";", "1,250", "640", {}, None),
        ("\t", "1.250", "640", {}, None),
        ("\t", "1,250", "1,250", {}, None),
    ],
)
def test_a_mark_before_three_digits_is_read_as_the_file_shows_or_refused(
    tmp_path, separator, first, rest, other, mbps
):
    table = rows(over(rest, s0_1=first), **{"RSRP": -80} | other)
    path = write(tmp_path / "log.csv", table, separator)
    if mbps is None:
        with pytest.raises(InputError, match="decimals or thousands"):
            cellsleuth.load(path)
    else:
        assert cellsleuth.load(path).log.throughput_mbps[0] == mbps


@pytest.mark.parametrize("arfcn", ["633.984", "633,984"])
def test_a_channel_number_has_no_decimals(tmp_path, arfcn):
    path = write(tmp_path / "log.csv", rows(200, RSRP=-80, ARFCN=arfcn), ";")
    assert cellsleuth.load(path).log.arfcn[0] == 633_984


def test_a_workbook_with_one_far_cell_is_refused_before_it_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="spans over"):
        cellsleuth.load(tmp_path / "log.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.csv", b"", "empty"),
        ("log.csv", b"a," * 6000, "limit of 5000 columns"),
        ("log.csv", TEXT.partition("\n")[0].encode(), "no samples"),
        ("log.csv", timed(lambda s: f"30:{s:02}.5").encode(), "is not a time"),
        ("log.csv", TEXT.replace(",20\n", ',"20\n', 1).encode(), "damaged"),
        ("log.csv", TEXT.replace("2026-03-14", "26-03-14").encode(), "date_order='ymd'"),
        ("log.csv", timed(lambda s: f"2026-03-14 09:3{s // 30}").encode(), "no seconds"),
        (
            "log.csv",
            timed(lambda s: f"{START_S + s},MS{s % 2}").replace("Time", "Time,UE").encode(),
            "several phones",
        ),
        ("log.xlsx", TEXT.encode(), "damaged"),
        ("log.parquet", TEXT.encode(), "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        cellsleuth.load(tmp_path / name)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "log.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = 2 * 10**9
    with pytest.raises(InputError, match="unpacks to over"):
        cellsleuth.load(tmp_path / "log.xlsx")


junk = st.sampled_from([",", "\n", '"', "-", "", "1e9", "9" * 12, ":", ";", "\x00", "é", "nan"])


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.integers(0, 99), junk), max_size=4))
def test_a_damaged_log_gives_a_result_or_a_refusal(tmp_path_factory, edits):
    text, path = TEXT, tmp_path_factory.getbasetemp() / "damaged.csv"
    for position, cut, inserted in edits:
        text = text[:position] + inserted + text[position + cut :]
    path.write_text(text, encoding="utf-8")
    with suppress(InputError):
        assert '"schema": 1' in as_json([diagnose(path)])


def test_a_signalling_table_without_a_known_event_gets_a_note(tmp_path):
    events = write(tmp_path / "s.csv", [["Time", "Event Name"], [f"{START}21", "Zellwechsel"]])
    notes = diagnose(write(tmp_path / "log.csv", rows()), signaling=events).notes
    assert "s.csv names no known event, such as a handover or a failure." in notes


@pytest.mark.parametrize("remark", ["-", '"two\nlines, ""quoted"""', '5" mast'])
def test_a_log_reads_the_same_wherever_its_blocks_end(tmp_path, monkeypatch, remark):
    table = [[*TABLE[0], "Remark"], *([*row, remark] for row in TABLE[1:])]
    table[30] = table[30][:2]
    path = write(tmp_path / "log.csv", [['Route 7" north'], *table])
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    log = cellsleuth.load(path).log
    assert log.throughput_mbps.tolist() == over(200.5, s20_26=30.25)
    assert log.rsrp_dbm.tolist() == over(-80.5, s20_26=-115.5)


def test_a_header_that_starts_like_a_packed_file_is_text(tmp_path):
    table = [["x^2", *TABLE[0]], *([1, *row] for row in TABLE[1:])]
    assert len(diagnose(write(tmp_path / "log.csv", table)).drops) == 1


@pytest.mark.parametrize(
    ("offset", "value"), [(6, 99), (8, 1), (10, 99)], ids=["version", "locked", "packing"]
)
def test_a_workbook_that_cannot_be_unpacked_is_refused(tmp_path, offset, value):
    openpyxl.Workbook().save(path := tmp_path / "log.xlsx")
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\x01\x02") + offset] = value
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        cellsleuth.load(path)


def test_parquet_that_claims_more_memory_than_exists_is_refused(tmp_path):
    frame = pl.DataFrame({"Time": range(START_S, START_S + 60), "DL Throughput (Mbps)": 200.5})
    frame.write_parquet(path := tmp_path / "log.parquet")
    # In Thrift, each data page's count of 60 values becomes -22.
    path.write_bytes(path.read_bytes().replace(b"\x2c\x15\x78", b"\x2c\x15\x2b"))
    with pytest.raises(InputError, match="damaged"):
        cellsleuth.load(path)


def test_a_workbook_without_sheets_is_refused(tmp_path):
    openpyxl.Workbook().save(whole := tmp_path / "whole.xlsx")
    with zipfile.ZipFile(whole) as parts, zipfile.ZipFile(tmp_path / "log.xlsx", "w") as book:
        for name in parts.namelist():
            book.writestr(name, parts.read(name).replace(b"<sheet ", b"<other "))
    with pytest.raises(InputError, match="no sheets"):
        cellsleuth.load(tmp_path / "log.xlsx")


@pytest.mark.parametrize("name", ["a\0.csv", "a\0.txt", "a" * 5000], ids=len)
def test_a_name_that_no_file_can_have_is_refused(name):
    with pytest.raises(InputError, match="Cannot read"):
        cellsleuth.load(name)


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (sheets, "MAX_KNOWN_COLUMNS", 4, "4 known columns"),
        (sheets, "MAX_VALUES", 5 * 59, "59 rows"),
        (drops, "MAX_DROPS", 0, "0 drops"),
    ],
)
def test_a_log_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match=f"limit of {message}"):
        diagnose(write(tmp_path / "log.csv", TABLE))


def test_blocks_of_empty_lines_stay_small_however_many_columns_are_read():
    scans = blocks.scan_blocks(b"Time\n" + b"\n" * 50_000, ",", [], list(range(500)))
    heights = [block.select(pl.len()).collect().item() for block in scans]
    assert (sum(heights), max(heights) <= 10_001) == (50_000, True)


def test_a_long_drop_past_many_neighbors_takes_little_memory(tmp_path):
    header = ["Time", "DL Throughput (Mbps)", "PCI", "RSRP", "N1 PCI", "N1 RSRP"]
    table = [[START_S + second, 50, 5000, -80, second, -81] for second in range(3000)]
    scenario = cellsleuth.load(write(tmp_path / "log.csv", [header, *table]), threshold_mbps=100)
    cellsleuth.diagnose(ROOT / "examples" / "question.txt", mode="rules")
    tracemalloc.start()
    (verdict,) = cellsleuth.diagnose(scenario, mode="rules").drops
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # A gap for each neighbour on each sample would take 72 MB.
    assert (verdict.drop.rows.size, peak < 10**7) == (3000, True)


def test_a_cell_table_that_gives_every_cell_one_pci_is_refused(tmp_path):
    cells = [["PCI", "Lon", "Lat"], *([100, 8, 50 + number / 1e5] for number in range(10_001))]
    with pytest.raises(InputError, match="10,000 cells have PCI 100"):
        diagnose(write(tmp_path / "log.csv", TABLE), cells=write(tmp_path / "cells.csv", cells))
