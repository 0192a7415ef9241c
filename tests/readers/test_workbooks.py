import time
import tracemalloc
import zipfile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import Font

import cellsleuth
from cellsleuth import InputError
from tests.support.logs import rows


def test_an_empty_row_with_a_style_far_below_the_log_is_no_data(tmp_path):
    book = openpyxl.Workbook()
    for row in rows():
        book.active.append(row)
    book.active["XFD1000000"].font = Font(bold=True)
    book.save(tmp_path / "log.xlsx")
    assert cellsleuth.load(tmp_path / "log.xlsx").log.time_s.size == 60


def test_one_long_shared_string_in_many_cells_is_refused_before_it_is_copied(tmp_path):
    with xlsxwriter.Workbook(small := tmp_path / "small.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["x" * 30_000, "Time", "DL Throughput (Mbps)"])
    cells = b"".join(
        b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (row, row) for row in range(2, 200_002)
    )
    with zipfile.ZipFile(small) as parts, zipfile.ZipFile(tmp_path / "log.xlsx", "w") as large:
        for name in parts.namelist():
            large.writestr(name, parts.read(name).replace(b"</sheetData>", cells + b"</sheetData>"))
    started = time.process_time()
    tracemalloc.start()
    with pytest.raises(InputError, match="MB of text"):
        cellsleuth.load(tmp_path / "log.xlsx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (time.process_time() - started < 5, peak < 10**8) == (True, True)
