"""No command changes a user's file unasked, and each replaces its own earlier result."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from io import BytesIO, TextIOWrapper
from pathlib import Path
from random import Random

import openpyxl
import pytest

from tests.conftest import ROOT
from tests.support.evaluation import write_dataset
from tests.support.logs import over, rows, write

# As commit e240e3a wrote them, but that the page's scripts and styles are cut.
FIRST_RELEASE = ROOT / "tests" / "report" / "first_release"
FORMATS = "html", "csv", "xlsx", "geojson", "kml"
DIAGNOSE = "diagnose", "log.csv", "--mode", "rules"
LEARN = "learn", ROOT / "examples" / "drive-labels.csv", "--out", "p.toml"
EVAL = "eval", "d.jsonl", "--mode", "rules", "--out", "run"
TRACES = "traces", "--style", "chat", "--count", "2", "--out"
RUN_FILES = "run.json", "cases.jsonl", "predictions.csv", "metrics.json", "report.html"

# Each command, and every name that it writes or deletes.
WRITERS = {
    **{kind: ((*DIAGNOSE, "--report", f"r.{kind}"), [f"r.{kind}"]) for kind in FORMATS},
    "simulate": (
        ("simulate", "--out", "s.csv"),
        ["s.csv", "s-cells.csv", "s-config.csv", "s-labels.csv"],
    ),
    "learn": (LEARN, ["p.toml", "p-steps.svg"]),
    "eval": (EVAL, ["run", "run/submissions/rules.csv", *(f"run/{name}" for name in RUN_FILES)]),
    "traces": ((*TRACES, "t"), ["t", "t.cases", "t.cases/run.json", "t.cases/cases.jsonl"]),
    "train": (
        ("train", "traces.jsonl", "--out", "a"),
        ["a", "a/loss.svg", "a/cellsleuth.json", "a/unfinished/run.json", "a/unfinished/notes"],
    ),
    "export": (
        ("export", "--out", "m"),
        ["m", "m/model.gguf", "m.unfinished/run.json", "m.unfinished/export/notes"],
    ),
    "chat": (("chat", "log.csv", "--mode", "rules", "--resume", "--chats", "c.db"), ["c.db"]),
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", TextIOWrapper(BytesIO(b"/diagnose\n")))
    write(tmp_path / "log.csv", rows(over(200, s20_30=20)))
    write_dataset(tmp_path, ["C7"] * 2)


def users_contents(random):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE TABLE sites (name); PRAGMA user_version = 1")
        sites = database.serialize()
    workbook = openpyxl.Workbook()
    workbook.active.title = "Drops"
    workbook.save(saved := BytesIO())
    return [
        *(b"x", random.randbytes(500), Path("log.csv").read_bytes(), sites, saved.getvalue()),
        *(b'{"seed": 1}', b"log,drop,start\n", b"<!doctype html><p>Mine", b"<svg></svg>"),
        b'{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": null}]}',
    ]


@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_changes_a_users_file_unasked(cli, writer):
    random, (command, names) = Random(writer), WRITERS[writer]
    assert cli(*TRACES, "traces.jsonl")[0] == 0
    for name in names:
        path = Path(name)
        for content in random.sample(users_contents(random), 10 if len(names) == 1 else 3):
            path.parent.mkdir(parents=True, exist_ok=True)
            linked = os.name != "nt" and random.random() < 0.3
            if linked:
                path.symlink_to(Path("elsewhere").absolute())
            path.write_bytes(content)
            code, _, error = cli(*command)
            assert (code, path.read_bytes(), path.is_symlink()) == (2, content, linked), name
            assert path.parts[0] in error
            path.unlink()
            shutil.rmtree(path.parts[0], ignore_errors=True)


def write_another_log():
    write(Path("log.csv"), rows(over(200, s5_15=20, s40_45=10)))


@pytest.mark.parametrize("mbps", [over(200, s20_30=20), over(200)], ids=["drops", "no drop"])
@pytest.mark.parametrize("kind", FORMATS)
def test_an_earlier_report_is_replaced_even_after_a_move(cli, kind, mbps):
    write(Path("log.csv"), rows(mbps))
    cli(*DIAGNOSE, "--report", f"first.{kind}")
    report = Path(f"first.{kind}").rename(f"R.{kind.upper()}")
    earlier = report.read_bytes()
    write_another_log()
    assert cli(*DIAGNOSE, "--report", report)[0] == 0
    assert report.read_bytes() != earlier


@pytest.mark.parametrize("earlier", sorted(FIRST_RELEASE.iterdir()), ids=lambda path: path.name)
def test_a_file_of_the_first_release_is_replaced_unless_it_was_added_to(cli, earlier):
    path = Path(shutil.copy(earlier, earlier.name))
    command = LEARN if path.suffix == ".svg" else (*DIAGNOSE, "--report", path)
    if path.suffix == ".xlsx":
        openpyxl.load_workbook(path).save(path)
    else:
        path.write_bytes(earlier.read_bytes() + b"Checked on site.\n")
    assert cli(*command)[0] == 2
    shutil.copy(earlier, path)
    assert cli(*command)[0] == 0
    assert path.read_bytes() != earlier.read_bytes()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((WRITERS[kind][0], f"r.{kind}") for kind in FORMATS),
        ((*LEARN, "--profile", "p.toml"), "p-steps.svg"),
        (EVAL, "run/predictions.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_result_with_one_byte_edited_is_replaced_only_with_overwrite(cli, command, name):
    assert cli(*(LEARN if name.endswith(".svg") else command))[0] == 0
    assert cli(*command)[0] == 0
    path = Path(name)
    edited = bytearray(path.read_bytes())
    edited[Random(name).randrange(len(edited) // 2)] ^= 1
    path.write_bytes(edited)
    code, _, error = cli(*command)
    assert (code, path.read_bytes()) == (2, edited)
    assert "--overwrite" in error
    assert cli(*command, "--overwrite")[0] == 0
    assert path.read_bytes() != edited


def test_a_wildcard_after_report_costs_no_log(cli):
    """The shell makes `--report day1.csv day2.csv` of `--report day*.csv`."""
    shutil.copy("log.csv", "day1.csv")
    assert cli("diagnose", "--mode", "rules", "--report", "day1.csv", "log.csv")[:2] == (2, "")
    assert Path("day1.csv").read_bytes() == Path("log.csv").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")
def test_a_link_stays_a_link(cli):
    link = Path("latest.csv")
    link.symlink_to("r.csv")
    assert cli(*DIAGNOSE, "--report", link)[0] == 2
    cli(*DIAGNOSE, "--report", "r.csv")
    write_another_log()
    assert cli(*DIAGNOSE, "--report", link)[0] == 0
    assert (link.is_symlink(), Path("r.csv").read_text().count("log.csv")) == (True, 2)


@pytest.mark.parametrize("name", ["log.csv", "LOG.CSV"])
def test_an_input_is_never_replaced_under_any_of_its_names(cli, name):
    log = Path("log.csv").read_bytes()
    # Where letter case counts, a second name for the file stands in for a system where it does not.
    if not Path(name).exists():
        Path(name).hardlink_to("log.csv")
    code, _, error = cli(*DIAGNOSE, "--report", name, "--overwrite")
    assert (code, Path(name).read_bytes()) == (2, log)
    assert "would overwrite the input" in error
