import re

import pytest

from cellsleuth.eval.randomize import randomized
from cellsleuth.readers.question import read_question
from tests.support.evaluation import FAST, cases, metrics, model_server, write_dataset
from tests.support.questions import question


def test_labels_places_and_tables_vary_and_nothing_else_does():
    scenario = read_question(FAST)
    texts = [randomized(scenario, str(seed))[0].question for seed in range(30)]

    def content(text):
        return sorted(re.sub(r"^\w{1,2}: ", "", line) for line in text.splitlines())

    assert all(content(text) == content(FAST) for text in texts)
    assert all("Drive:\nTime|" in text and "Cells:\ngNodeB" in text for text in texts)
    assert {text.index("Drive:") < text.index("Cells:") for text in texts} == {True, False}
    assert len({re.search(r"(\w+): The vehicle", text)[1] for text in texts}) > 12
    assert len({text.splitlines()[2].partition(": ")[2] for text in texts}) > 5
    assert randomized(scenario, "0")[0].question == texts[0]


@pytest.mark.parametrize(
    "options",
    [
        "- **A**: The vehicle speed is\n  over 40 km/h.\n- **B**: Few RBs, under 160.",
        "(1) The vehicle speed is over 40 km/h.\r\n(2) Few RBs, under 160.",
    ],
)
def test_options_may_be_bulleted_or_wrapped(options):
    scenario = read_question(question(options))
    for seed in range(6):
        shuffled, labels = randomized(scenario, str(seed))
        texts = {option.label: option.text for option in shuffled.options}
        assert texts[labels[scenario.options[0].label]] == "The vehicle speed is over 40 km/h."


def test_a_model_that_reads_keeps_its_score_and_one_that_memorised_labels_loses_it(cli, tmp_path):
    def reply(request):
        read = re.search(r"(\w+): The vehicle", request["messages"][0]["content"])[1]
        return f"\\boxed{{{read if request['model'] == 'reads' else 'C7'}}}"

    with model_server(reply) as (server, _):
        options = "--mode", "plain", "--model", "reads", "recalls", "--randomize", *server
        cli("eval", write_dataset(tmp_path, ["C7"] * 10), *options, "--out", tmp_path / "o")
    reads, recalls = (row["accuracy"]["right"] for row in metrics(tmp_path / "o")["rows"])
    assert reads == 10
    assert recalls < 4
    submitted = (tmp_path / "o" / "submissions" / "plain-reads-randomized.csv").read_text()
    assert submitted.count(",C7\n") == 40


def test_the_rules_keep_their_score_on_simulated_questions(cli, tmp_path):
    cli("simulate", "--count", 16, "--out", tmp_path / "d.jsonl")
    cli("eval", tmp_path / "d.jsonl", "--mode", "rules", "--randomize", "--out", tmp_path / "o")
    assert metrics(tmp_path / "o")["rows"][0]["accuracy"]["right"] == 16


@pytest.mark.parametrize("name", ["questions.csv", "reworded.json", "configuration.jsonl"])
def test_the_rules_keep_each_cause_on_the_development_data(cli, tmp_path, development_data, name):
    command = "eval", development_data / "telelogs" / name, "--mode", "rules", "--limit", 40
    for options in ([], ["--randomize"]):
        cli(*command, *options, "--out", tmp_path)
    found = cases(tmp_path)
    assert len(found) == 80
    for plain, shuffled in zip(found[:40], found[40:], strict=True):
        assert shuffled["question"] != plain["question"]
        assert shuffled["offers"][shuffled["label"]]["dataset_label"] == plain["label"]
