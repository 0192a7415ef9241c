"""A refusal's hint, pasted, gives the right result, in each interface's own words."""

import ast
import json
import os
import re
import subprocess

import pytest

import cellsleuth
from cellsleuth import InputError
from tests.support.logs import START, over, rows, write

NO_RATE = {"DL_Throughput_(Mbps)": None}
TIMES = [f"{START}{second:02}" for second in range(60)]


def renamed(tmp_path, **headers):
    table = rows(**NO_RATE, Time=None, rating=over(4.1, s30_60=4.5), sent=0.3, got=50, at=TIMES)
    table[0] = [headers.get(name, name) for name in table[0]]
    return write(tmp_path / "log.csv", table)


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("received", ["wwanRx_Mbps", "Rx $rate `x` (Mbps)"])
def test_the_command_lines_hint_can_be_pasted(tmp_path, cli, received):
    path = renamed(tmp_path, sent="wwanTx_Mbps", got=received, at="logged")
    code, _, error = cli("diagnose", path)
    hint = error[error.index("--column") :].strip().removesuffix(".")
    pasted = subprocess.check_output(f"printf '%s\\n' {hint}", shell=True, text=True).splitlines()
    assert code == 2
    output = cli("diagnose", path, "--mode", "rules", "--json", *pasted)[1]
    (log,) = json.loads(output)["logs"]
    assert (log["mean_mbps"], log["start"]) == (50, "2026-03-14T09:30:00")


def test_pythons_hint_can_be_pasted(tmp_path):
    path = renamed(tmp_path, sent="wwanTx_Mbps", got="wwanRx_Mbps", at="logged")
    with pytest.raises(InputError) as refusal:
        cellsleuth.load(path)
    columns = ast.literal_eval(re.search(r"columns=(\{.*\})", str(refusal.value))[1])
    assert cellsleuth.load(path, columns=columns).source.mean_mbps == 50


@pytest.mark.parametrize(
    "headers",
    [
        {"sent": "wwanTx_Mbps", "at": "Time"},
        {"sent": "linkDownKbps", "at": "Time"},
        {"got": "Session Avg DL Rate (Mbps)", "at": "Time"},
        {"got": "cumulativeRx_Mbps", "at": "Time"},
        {"sent": "wifiRx_Mbps", "got": "wwanRx_Mbps", "at": "Time"},
    ],
)
def test_no_header_is_offered_that_may_be_another_quantity(tmp_path, headers):
    with pytest.raises(InputError, match='no "DL Throughput') as refusal:
        cellsleuth.load(renamed(tmp_path, **headers))
    assert "columns={" not in str(refusal.value)


def test_a_header_without_a_unit_is_not_offered_as_mbps(tmp_path):
    with pytest.raises(InputError, match=r"Rx rate \[UNIT\].*kbps"):
        cellsleuth.load(renamed(tmp_path, got="Rx rate", at="Time"))


def test_a_batch_words_a_skipped_logs_hint_for_the_command_line(tmp_path, cli):
    dated = rows(Time=[time.replace("2026-03-14", "03/04/2026") for time in TIMES])
    logs = write(tmp_path / "a.csv", rows()), write(tmp_path / "b.csv", dated)
    assert "--date-order dmy" in cli("diagnose", *logs, "--mode", "rules")[2]
