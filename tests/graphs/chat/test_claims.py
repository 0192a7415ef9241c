"""What a served model may and may not say in a chat."""

import pytest

import cellsleuth
from cellsleuth.agent.models import Model, open_model
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.graphs.chat.conversation import Conversation
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import TOOLS
from tests.conftest import ROOT
from tests.support.evaluation import model_server
from tests.support.questions import during, question
from tests.support.scripted import Scripted, calls


def analysed(source, **options):
    return Analysis(cellsleuth.load(source, **options), load_profile(None))


@pytest.fixture(scope="module")
def fast():
    """High speed is the root cause, too few PRBs holds as well, and overshooting is ruled out."""
    return analysed(question(speed=during(20, 70), prb=during(200, 90)))


@pytest.fixture(scope="module")
def drive():
    """Its drops: a missing neighbour, too few PRBs, high speed, PCI mod 30 and weak coverage."""
    tables = {name: ROOT / "examples" / f"drive-{name}.csv" for name in ("cells", "config")}
    return analysed(ROOT / "examples" / "drive.csv", **tables)


def passes(analysis, said, *made):
    model = Model(Scripted(replies=[*made, said]))
    return Conversation(analysis, model).ask("Well?").reply == said


@pytest.mark.parametrize(
    "said",
    [
        "The root cause is high speed (C7).",
        "Throughput fell because the car was going too fast, at 70 km/h.",
        "It isn't overshooting. The drop was caused by **high speed**, not by weak coverage.",
        "High speed is to blame, and too few PRBs also contributed.",
        "Too few PRBs holds, but it is not the root cause.",
        "Overshooting, excessive downtilt and frequent handovers are ruled out.",
        "Overshooting is ruled out because the cell is close.",
        "It is due to Doppler spread.",
        "The car drove at 70 km/h, which explains the drop.",
        "The overshooting check came back clear.",
        "I can help you find the cause of a drop.",
        "Root cause: high speed\n\nRuled out:\n- overshooting\n- weak coverage",
        "High speed holds. That is the root cause. Shall I check for interference?",
        "PDCCH congestion cannot be checked, because the log has no such column.",
        "Outside the drop, throughput is fine.",
        "There is no problem with the tilt.",
        "No problem! I can also check overshooting if you like.",
        "Overshooting means that a far cell serves the phone.",
    ],
)
def test_a_supported_reply_reaches_the_user_in_its_own_words(fast, said):
    assert passes(fast, said, calls("diagnose"))


@pytest.mark.parametrize(
    "said",
    [
        "The root cause is overshooting.",
        "The cell overshoots.",
        "This is C4.",
        "It might be weak coverage.",
        "No doubt it is overshooting.",
        "The drop was caused by too few PRBs.",
        "Too few PRBs holds. That is the root cause.",
        "It is not high speed.",
        "Too few PRBs is ruled out.",
        "PDCCH congestion is ruled out.",
        "It is not weak coverage, overshooting is the cause.",
        "The phone did not reach its target due to interference.",
        "The antenna's tilt is too steep.",
        "The cause is high speed and overshooting.",
        "Rain caused the drop.",
        "It rained. This caused the drop.",
        "Root cause: fog",
        "It's the antenna tilt.",
        "The signal was too weak at that spot.",
        "The slow FTP server limited the rate.",
        "The problem is that the neighbour cell is not configured.",
        "Most likely the cell is over-shooting.",
        "Throughput fell because a building blocked the signal.",
        "It looks like a hardware problem.",
        "The cause is undetermined.",
        "Nothing is wrong with this drive.",
        "I don't see any problems.",
        "There are no throughput drops.",
        "Everything looks fine!",
        "The network is performing normally.",
    ],
)
def test_an_unsupported_claim_does_not(fast, said):
    assert not passes(fast, said, calls("diagnose"))


def test_a_true_cause_needs_a_tool_that_showed_it(fast):
    said = "The root cause is high speed."
    assert not passes(fast, said)
    assert not passes(fast, said, calls("serving_distance"))
    assert passes(fast, said, calls("speed_check"))


@pytest.mark.parametrize(
    ("said", "supported"),
    [
        ("Drop 2 was caused by too few PRBs, and drop 3 by high speed.", True),
        ("Drop 2 was caused by high speed, and drop 3 by too few PRBs.", False),
        ("The fifth drop is due to weak coverage.", True),
        ("Drops 4 and 5 are due to weak coverage.", False),
        ("All of the drops were caused by high speed.", False),
        ("| 1 | High speed |", False),
        ("| 3 | High speed |", True),
        ("Drop 3 is due to high speed. The others include weak coverage.", True),
        ("Drop 3:\n- Cause: weak coverage", False),
        ("Drop 1 comes from a missing neighbor relation, which brings interference.", True),
    ],
)
def test_a_claim_is_held_to_the_drop_that_it_names(drive, said, supported):
    assert passes(drive, said, calls("diagnose")) == supported


def test_a_claim_that_names_no_drop_is_about_the_one_just_shown(drive):
    chat = Conversation(drive, Model(Scripted(replies=[calls("show_drop", drop=2), "High speed."])))
    chat.ask("/diagnose")
    assert chat.ask("And drop 2?").reply.startswith("Drop 2:")


def test_a_model_may_repeat_any_tools_own_text(drive):
    given = {"what_if": {"setting": "downtilt", "value": 25}, "value_at": {"time": "15:21:30"}}
    for name, tool in TOOLS.items():
        drops = range(1, 6) if "drop" in tool.arguments.model_fields else ()
        for drop in ({}, *({"drop": number} for number in drops)):
            made = calls(name, **given.get(name, {}), **drop)
            turn = Conversation(drive, Model(Scripted(replies=[made, ""]))).ask("Well?")
            said = f"As the tool says:\n{turn.reply}"
            assert "error" in turn.tool_calls[0] or passes(drive, said, made), said


def test_a_drive_without_drops_may_be_called_healthy_once_a_tool_has_said_so():
    good = analysed(ROOT / "examples" / "drive.csv", threshold_mbps=1)
    assert passes(good, "Nothing is wrong.", calls("diagnose"))
    assert not passes(good, "Nothing is wrong.")


@pytest.mark.parametrize(
    "first", ["It is overshooting.", {"content": "It is high", "finish_reason": "length"}]
)
def test_a_served_model_gets_one_more_try_and_then_the_tools_speak(fast, first):
    def chat(*said):
        replies = iter(['{"name": "speed_check", "arguments": {}}', *said])
        with model_server(lambda _: next(replies)) as ((_, url), _):
            return Conversation(fast, open_model("m", url)).ask("Why?")

    assert chat(first, "It is high speed.").reply == "It is high speed."
    turn = chat(first, "Nothing is wrong.")
    assert turn.reply == turn.tool_calls[0]["text"]
