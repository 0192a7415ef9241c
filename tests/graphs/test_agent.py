"""The graphs, driven by scripted models."""

import pytest
from langchain_core.messages import AIMessage

import cellsleuth
from cellsleuth.agent.models import Model
from cellsleuth.diagnosis.chain import build_chain
from cellsleuth.diagnosis.profiles.profile import default_profile
from cellsleuth.drive.drops import find_drops
from cellsleuth.graphs.diagnose import run_agent
from tests.support.questions import during, question, verdict
from tests.support.scripted import Scripted, calls

OPTIONS = "X: Few RBs.\nY: Overshooting.\nZ: High speed."
# In the chain's order: overshooting is ruled out, and high speed and low PRBs both hold.
QUESTION = question(OPTIONS, speed=during(20, 70), prb=during(200, 90))
ALL = calls("serving_distance", "speed_check", "prb_stats")
RIGHT = "It drives at 70 km/h. \\boxed{C7}"


def run(*replies, text=QUESTION, mode="agent"):
    model = Scripted(replies=list(replies))
    return verdict(text, mode=mode, model=model), model


def last_told(model):
    return model.prompts[-1][-1].text


def test_a_right_answer_is_the_models_and_takes_the_questions_label():
    result, _ = run(ALL, RIGHT)
    assert (result.label, result.first_label, result.decided_by) == ("Z", "Z", "model")
    assert len(result.checks) == len(default_profile().order)


def test_the_model_sees_the_candidates_in_order_and_no_table():
    _, model = run(ALL, RIGHT, text=question(OPTIONS, cells=False, speed=during(20, 70)))
    briefing = model.prompts[0][1].text
    assert briefing.endswith("Candidates: C7 high_speed, C8 low_prb")
    assert "|" not in briefing


@pytest.mark.parametrize(
    ("replies", "objection"),
    [
        ([ALL, "\\boxed{C2}"], "serving_distance did not cross its limit."),
        ([ALL, "\\boxed{C8}"], "An earlier candidate crossed its limit."),
        ([ALL, "\\boxed{none}"], "A candidate crossed its limit."),
        ([ALL, "It drives at 95 km/h. \\boxed{C7}"], "No tool returned 95."),
        ([calls("speed_check"), RIGHT], "You have not run serving_distance."),
        (["\\boxed{C7}"], "You have not run serving_distance, speed_check."),
        (
            [calls("serving_distance", pci=302), calls("speed_check"), RIGHT],
            "You have not run serving_distance.",
        ),
        (
            [ALL, "It is the speed."],
            "Your answer has no \\boxed{} with a candidate's code or none.",
        ),
    ],
)
def test_a_faulty_answer_gets_an_objection_and_one_retry(replies, objection):
    result, model = run(*replies, ALL, RIGHT)
    assert model.prompts[len(replies)][-1].text == objection
    assert (result.label, result.decided_by) == ("Z", "reflection")


def test_after_two_wrong_verdicts_the_rules_decide_and_the_first_stays_on_record():
    result, model = run(ALL, "\\boxed{C8}", "\\boxed{C2}")
    assert (result.label, result.first_label, result.decided_by) == ("Z", "X", "rules")
    assert len(model.prompts) == 3
    assert "rejected both" in result.notes[0]


def test_an_invented_figure_never_reaches_the_explanation():
    result, _ = run(ALL, "It drives at 4242 km/h. \\boxed{C7}")
    assert result.decided_by == "rules"
    assert "4242" not in result.explanation


def test_rounding_list_numbers_and_private_thoughts_are_not_invented_figures():
    text = question(OPTIONS, speed=during(20, 70.4))
    answer = "<think>7*8=56</think>1. 5G at 70 km/h\n2. Under 1,000 m\n$\\boxed{\\text{C7}}$"
    assert run(ALL, answer, text=text)[0].decided_by == "model"


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('<tool_call>{"name": "speed_check", </tool_call>', "could not be read"),
        ("<tool_call>[1]</tool_call>", "could not be read"),
        (AIMessage("", invalid_tool_calls=[{"name": "x", "args": "{"}]), "could not be read"),
        (calls("format_disk"), "no such tool"),
        (calls("serving_distance", pci="far"), "pci: Input should be a valid integer"),
        (calls("speed_check", unit="mph"), "unit: Extra inputs"),
    ],
)
def test_a_malformed_call_is_explained_and_can_be_mended(call, told):
    result, model = run(call, ALL, RIGHT)
    assert told in model.prompts[1][-1].text
    assert (result.label, result.decided_by) == ("Z", "model")


def test_calls_that_a_server_left_in_the_text_are_run():
    text = '<think><tool_call>{"name": "speed_check", "arguments": "{}"}</tool_call></think>'
    _, model = run(text, calls("serving_distance"), RIGHT)
    assert model.prompts[1][-1].text == "speed_kmh 70, limit 40: crossed"


def test_a_loop_ends_at_the_step_limit_and_keeps_its_evidence():
    seen, model = [], Scripted(replies=[calls("prb_stats")])
    result = verdict(QUESTION, mode="agent", model=model, on_check=seen.append)
    assert (result.label, result.first_label, result.decided_by) == ("Z", None, "rules")
    assert len(model.prompts) == 7
    assert "limit of 7 turns" in result.notes[0]
    assert seen[0].cause.name == "low_prb"
    assert any(check is seen[0] for check in result.checks)
    assert len(seen) == len(result.checks)


def test_the_nearest_option_is_not_counted_as_the_models_answer():
    result, _ = run(ALL, "\\boxed{none}", text=question(OPTIONS, speed=during(20, 39)))
    assert (result.cause, result.label, result.first_label) == ("undetermined", "Z", None)


@pytest.mark.parametrize(
    ("trained", "decided_by", "asked"), [("high_speed", "model", 2), ("low_prb", "rules", 0)]
)
def test_the_rules_decide_a_cause_that_the_model_was_not_trained_on(trained, decided_by, asked):
    scenario = cellsleuth.load(QUESTION)
    chain = build_chain(scenario, find_drops(scenario)[0], default_profile())
    chat = Scripted(replies=[calls("speed_check"), RIGHT])
    result = run_agent(chain, Model(chat, frozenset({trained})), lambda _: None)
    assert (result.label, result.decided_by, len(chat.prompts)) == ("Z", decided_by, asked)
    assert ("not trained" in "".join(result.notes)) == (decided_by == "rules")


@pytest.mark.parametrize(
    ("reply", "label", "cause"),
    [
        ("Not \\boxed{C1} but \\boxed{{c2}}", "C2", "overshooting"),
        ("\\boxed{**C_5** - handovers}", "C5", "frequent_handovers"),
        ("\\boxed{5}", "C5", "frequent_handovers"),
        ("\\boxed{C42}", None, "undetermined"),
        ("No idea.", None, "undetermined"),
    ],
)
def test_plain_mode_sends_the_raw_question_and_takes_the_last_box(reply, label, cause):
    text = question(speed=during(20, 70))
    result, model = run(reply, text=text, mode="plain")
    assert last_told(model) == text
    assert (result.label, result.first_label, result.cause) == (label, label, cause)
    assert result.checks == ()
