"""Fuzzes the readers: each input must give a diagnosis or a refusal, in 10 s and 2 GB.

Usage: pip install atheris; python -m tests.fuzz -max_total_time=240 [FILE_TO_REPLAY]
"""

import random
import re
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
import polars as pl

with atheris.instrument_imports(include=["cellsleuth"]):
    import cellsleuth
    from cellsleuth.report.document import as_json
    from cellsleuth.report.terminal import as_text
    from cellsleuth.simulate import write
    from cellsleuth.simulate.drives import simulate

# An input's first byte says which file the rest of it is.
KINDS = "q.txt", "log.csv", "cells.csv", "config.csv", "signaling.csv", "log.xlsx", "log.parquet"
# Random bytes seldom spell these.
WORDS = [
    *("", "0", "-1", "255", "1e-320", "1e308", "inf", "nan", "9" * 30, "1,5", "²", "٣", '"', "\0"),
    *("0001-01-01 00:00:00+14:00", "23:59:60", "1.7e9", "03/04/26", "4G", "No service", "RLF"),
    *("Date", "Time (s)", "State", "Cell ID", "LTE PCI", "PINGLOSS", "SCell 1 DL Thp (kbps)"),
]


def write_samples(folder, corpus):
    scenario = simulate(0, "missing_neighbor")
    tables = write.log_table, write.cell_table, write.settings_table, write.log_table
    texts = [write.as_question(scenario, full=True), *(table(scenario, ",") for table in tables)]
    for name, text in zip(KINDS, texts, strict=False):
        (folder / name).write_text(text, encoding="utf-8")
    pl.read_csv(folder / "log.csv").write_excel(folder / "log.xlsx")
    pl.read_csv(folder / "log.csv").write_parquet(folder / "log.parquet")
    for number, name in enumerate(KINDS):
        (corpus / name).write_bytes(bytes([number]) + (folder / name).read_bytes())


def mutate(data, most, seed):
    """Half of the time, puts a word in one field, or in that field of the lines below too."""
    draw, lines = random.Random(seed), data.split(b"\n")
    if draw.random() < 0.5:
        return atheris.Mutate(data, most)
    first, word = draw.randrange(len(lines)), draw.choice(WORDS).encode()
    field = re.compile(rb"^((?:[^|,]*[|,]){%d})[^|,]*" % draw.randrange(24))
    span = slice(first, first + draw.choice((1, 1, 8, 99)))
    lines[span] = [field.sub(lambda found: found[1] + word, line) for line in lines[span]]
    return b"\n".join(lines)[:most]


def check(folder, data):
    path = folder / "fuzzed" / KINDS[sum(data[:1]) % len(KINDS)]
    path.write_bytes(data[1:])
    files = {role: folder / f"{role}.csv" for role in ("log", "cells", "config")}
    files = ({} if path.stem == "q" else files) | {path.stem.replace("q", "log"): path}
    with suppress(cellsleuth.InputError), warnings.catch_warnings(action="error"):
        found = [cellsleuth.diagnose(cellsleuth.load(files.pop("log"), **files), mode="rules")]
        as_json(found).encode()
        as_text(found, True)


def main():
    with TemporaryDirectory() as scratch:
        folder, corpus = Path(scratch), Path(scratch, "corpus")
        corpus.mkdir()
        (folder / "fuzzed").mkdir()
        write_samples(folder, corpus)
        # The samples share most of their code, so without keep_seed some kinds would be dropped.
        options = ["-timeout=10", "-rss_limit_mb=2000", "-max_len=20000", "-keep_seed=1"]
        options += sys.argv[1:]
        options += [str(corpus)] * all(option.startswith("-") for option in options)
        atheris.Setup(
            [sys.argv[0], *options], lambda data: check(folder, data), custom_mutator=mutate
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
