"""Accuracy on the development questions, which are not part of the project."""

import pytest

from cellsleuth.eval.dataset import read_dataset
from tests.support.questions import verdict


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
