"""Accuracy on the development questions, which are not part of the project."""

from itertools import product

import pytest

import cellsleuth
from cellsleuth.eval.dataset import read_dataset
from tests.support.questions import verdict

STATED_LIMITS = "cells may reach 1 km, speed limit 40 km/h, at least 160 PRBs"


@pytest.fixture(scope="module")
def reworded(development_data):
    return read_dataset(development_data / "telelogs" / "reworded.json")


@pytest.mark.parametrize(("name", "count"), [("telelogs", 432), ("reworded", 332)])
def test_the_rules_miss_at_most_one_question(request, name, count):
    items = request.getfixturevalue(name)
    assert len(items) == count
    assert sum(verdict(item.question).label != item.answer for item in items) <= 1


def test_the_shipped_models_first_answer_is_right(telelogs, reworded):
    items = telelogs[::18] + reworded[::14]
    verdicts = [verdict(item.question, mode="agent") for item in items]
    assert [v.first_label for v in verdicts] == [item.answer for item in items]
    assert {v.decided_by for v in verdicts} == {"model"}


def test_the_rules_agree_with_the_public_entries_on_the_configuration_questions(development_data):
    items = read_dataset(development_data / "telelogs" / "configuration.jsonl")
    assert sum(verdict(item.question).label == item.answer for item in items) >= 40


def test_questions_rewritten_as_sparse_logs_keep_their_cause(telelogs, tmp_path):
    kept = 0
    for item in telelogs:
        log, cells = as_sparse_log(item.question, tmp_path)
        scenario = cellsleuth.load(log, cells=cells, threshold_mbps=600)
        drops = cellsleuth.diagnose(scenario, mode="rules", intent=STATED_LIMITS).drops
        kept += [drop.label for drop in drops] == [item.answer]
    assert kept >= 0.98 * len(telelogs), kept


def as_sparse_log(question, folder):
    """As XCAL exports: a 100 ms grid, on which each group of columns has its own rows."""
    lines = [line.split("|") for line in question.splitlines() if "|" in line]
    header, *samples = (line for line in lines if len(line) == len(lines[0]))
    groups = {0: range(1, 4), 2: range(4, 7), 3: range(8, 18), 6: (7, 18)}
    rows = [header]
    for sample, tenth in product(samples, range(10)):
        filled = groups.get(tenth, ())
        values = [v if i in filled and v != "-" else "" for i, v in enumerate(sample)]
        rows.append([f"{sample[0][:19]}.{tenth}00", *values[1:]])
    tables = {"log.csv": rows, "cells.csv": [x for x in lines if len(x) != len(header)]}
    for name, table in tables.items():
        (folder / name).write_text("\n".join(",".join(row) for row in table))
    return [folder / name for name in tables]
