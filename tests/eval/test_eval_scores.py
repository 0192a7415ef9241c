import json
from collections import Counter
from html.parser import HTMLParser
from itertools import product
from random import Random

import pytest

from cellsleuth.eval.scores.stats import paired_test, rate
from tests.support.evaluation import metrics, model_server, number, write_dataset


@pytest.fixture
def run(cli, tmp_path):
    """Runs eval against a scripted server, and returns metrics.json."""

    def scored(answers, reply, *options, per_segment=1):
        with model_server(reply) as (server, _):
            dataset = write_dataset(tmp_path, answers, per_segment=per_segment)
            code, _, error = cli("eval", dataset, *server, "--out", tmp_path / "o", *options)
        assert code == 0, error
        return metrics(tmp_path / "o")

    return scored


def clustered(scores, per_segment):
    return rate(dict(enumerate(scores)), {n: n // per_segment for n in range(len(scores))})


@pytest.mark.parametrize("copies", [1, 8])
@pytest.mark.parametrize(
    ("right", "count", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611)],
)
def test_the_interval_is_wilsons_as_tabulated_by_newcombe(right, count, low, high, copies):
    """Copies of a question within its segment add nothing."""
    found = clustered([1] * right * copies + [0] * (count - right) * copies, copies)
    assert (found.low, found.high) == pytest.approx((low, high), abs=5e-5)


def test_the_interval_covers_the_truth_when_segments_differ_in_difficulty():
    random, covered = Random(0), Counter()
    for _ in range(300):
        chances = [random.betavariate(0.8, 0.2) for _ in range(54)]
        scores = [float(random.random() < chance) for chance in chances for _ in range(8)]
        for per_segment in 1, 8:
            found = clustered(scores, per_segment)
            covered[per_segment] += (found.low < 0.8 < found.high) / 300
    assert covered[1] < 0.75 < 0.92 < covered[8] < 0.98


def test_telelogs_has_54_road_segments(telelogs):
    assert list(Counter(item.segment for item in telelogs).values()) == [8] * 54


def test_a_lead_on_few_segments_is_no_proof_however_many_questions_they_have(run):
    rows = "--row", "rules", "plain:m"
    found = run(["C7"] * 12, lambda _: "\\boxed{C1}", *rows, per_segment=4)
    (paired,) = found["comparisons"]
    assert (paired["a_better"], paired["segments"], paired["p_value"]) == (12, 3, 2 / 8)
    assert found["rows"][0]["accuracy"]["low"] == pytest.approx(3 / (3 + 1.96**2), abs=1e-4)


def test_the_paired_test_counts_every_way_to_flip_the_segments_signs():
    leads = [3, -1, 0.25, 0, 2, -0.5, 8, 1]
    sums = [sum(flipped) for flipped in product(*((lead, -lead) for lead in leads))]
    assert paired_test(leads) == sum(abs(total) >= sum(leads) for total in sums) / len(sums)


@pytest.mark.parametrize(
    ("wins", "losses", "p"), [(0, 0, 1), (5, 0, 2 / 32), (1, 9, 22 / 1024), (5000, 5000, 1)]
)
def test_the_paired_test_counts_coin_tosses(wins, losses, p):
    assert paired_test([1] * wins + [-1] * losses) == pytest.approx(p)


def test_classes_confusions_counts_and_the_paired_test(run):
    said = ["so \\boxed{C7}", "\\boxed{C1}", "\\boxed{C1}", "I cannot tell you", "\\boxed{C8}"]
    found = run(["C7"] * 4 + ["C8"], lambda r: said[number(r)], "--row", "plain:m", "rules")
    row = found["rows"][0]
    assert {name: c["share"] for name, c in row["classes"].items()} == {
        "high_speed": 0.25,
        "low_prb": 1,
    }
    assert row["confusion"]["high_speed"] == {
        "high_speed": 1,
        "excessive_downtilt": 2,
        "no answer": 1,
    }
    assert [tuple(c.values()) for c in row["top_confusions"]] == [
        ("high_speed", "excessive_downtilt", 2),
        ("high_speed", "no answer", 1),
    ]
    assert (row["unboxed"], row["means"]["words"], row["means"]["output_tokens"]) == (1, 1.8, 7)
    (paired,) = found["comparisons"]
    assert (paired["a_better"], paired["b_better"]) == (1, 3)
    assert (paired["difference"], paired["p_value"]) == pytest.approx((-0.4, 10 / 16))


def test_pass_at_1_averages_samples_and_maj_at_k_votes(run, tmp_path):
    votes = [["C7", "C7", "C1", "C2"], ["C1", "C1", "C1", "C7"], ["C7", "C1", "?", "?"]]
    options = "--row", "plain:m", "--samples", 4, "--temperature", 0.7, "--concurrency", 3
    found = run(["C7"] * 3, lambda r: f"\\boxed{{{votes[number(r)][r['seed']]}}}", *options)
    (row,) = found["rows"]
    assert row["accuracy"]["share"] == pytest.approx(4 / 12)
    assert (row["k"], row["majority"]["share"]) == (4, (1 + 0 + 0.5) / 3)
    submitted = (tmp_path / "o" / "submissions" / "plain-m.csv").read_text().splitlines()
    assert submitted[:5] == ["ID,Target", "q0_1,C7", "q0_2,C7", "q0_3,C1", "q0_4,C2"]


def call(name):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': {}})}</tool_call>"


@pytest.mark.parametrize(("second", "reflected"), [("C7", 1), ("C2", 0)])
def test_first_reflected_and_final_answers_are_scored_apart(run, second, reflected):
    def reply(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        calls = "".join(call(tool["function"]["name"]) for tool in request["tools"])
        broken = call("no_such_tool") + "<tool_call>{</tool_call>"
        return [calls + broken, "\\boxed{C1}", f"\\boxed{{{second}}}"][turn]

    (row,) = run(["C7"], reply, "--row", "agent:m")["rows"]
    assert [row[key]["right"] for key in ("accuracy", "reflected", "final")] == [0, reflected, 1]
    assert row["decided_by"] == {"reflection" if reflected else "rules": 1}
    means = row["means"]
    assert (means["tool_calls"], means["failed_calls"], means["input_tokens"]) == (10, 2, 300)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(dict(attrs))

    def handle_data(self, data):
        self.text += data


def test_the_page_shows_a_wrong_cases_trace_as_text_and_loads_nothing(run, tmp_path):
    said = ["right words \\boxed{C7}", "<script>wrong words</script> \ud83d \\boxed{C1}"]
    options = "--row", "<img>=plain:m"
    run(["C7"] * 2, lambda request: said[number(request)], *options)
    page = Page((tmp_path / "o" / "report.html").read_text(encoding="utf-8"))
    assert "<script>wrong words</script>" in page.text
    assert "right words" not in page.text
    assert {"svg", "details"} <= page.tags
    assert not {"script", "img", "link"} & page.tags
    assert not {"src", "href"} & page.attributes
    assert run(["C7"] * 2, None, "--row", "rules")["rows"][0]["cases"] == 2
