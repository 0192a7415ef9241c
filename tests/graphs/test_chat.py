import io
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from langchain_core.messages import AIMessage

import cellsleuth
from cellsleuth.agent.models import Model, open_model
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.graphs.chat.conversation import Conversation
from cellsleuth.graphs.chat.memory import Memory
from cellsleuth.graphs.chat.prompts import HELP, UNSURE
from cellsleuth.graphs.chat.store import open_store
from cellsleuth.graphs.chat.what_ifs import mended
from cellsleuth.graphs.verify import invented_figures
from cellsleuth.tools.analysis import Analysis
from cellsleuth.tools.registry import TOOLS
from tests.conftest import ROOT
from tests.support.questions import question
from tests.support.scripted import Scripted, calls

DRIVE = [str(ROOT / "examples" / f"drive{part}.csv") for part in ("", "-cells", "-config")]
CHAT = [sys.executable, "-m", "cellsleuth", "chat", DRIVE[0], "--cells", DRIVE[1]]


def chat_about(source, model=None, store=None, **tables):
    analysis = Analysis(cellsleuth.load(source, **tables), load_profile(None))
    return Conversation(analysis, model, store)


@pytest.fixture
def piped(cli, monkeypatch, tmp_path):
    def run(text, *options, store="chats"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli(*CHAT[3:], "--mode", "rules", "--chats", tmp_path / store, *options)

    return run


def made(turn):
    return [(call["name"], call["arguments"]) for call in turn.tool_calls]


def test_the_embedded_model_holds_a_conversation():
    chat = chat_about(question(), open_model())
    tilt = {"setting": "downtilt", "pci": 302}
    for asked, name, arguments, said in [
        ("Why not overshooting?", "serving_distance", {}, "222 m"),
        ("how far is PCI 302?", "serving_distance", {"pci": 302}, "334 m"),
        ("what if its tilt were 4 degrees?", "what_if", tilt | {"value": 4}, "downtilt 4"),
        ("and 9?", "what_if", tilt | {"value": 9}, "downtilt 9"),
        (
            "what was the SINR at 09:30:04?",
            "value_at",
            {"time": "09:30:04", "quantity": "sinr"},
            "15 dB",
        ),
        ("and the RSRP?", "value_at", {"time": "09:30:04", "quantity": "rsrp"}, "-80.5 dBm"),
        ("show drop 3", "show_drop", {"drop": 3}, "no drop 3"),
        ("what should I change?", "suggest_fix", {}, "undetermined"),
    ]:
        turn = chat.ask(asked)
        assert made(turn) == [(name, arguments)]
        assert turn.reply == turn.tool_calls[0]["text"]
        assert said in turn.reply
    assert chat.ask("Who won the football last night?").reply == HELP


def test_an_export_on_a_server_chooses_the_calls_if_its_name_says_that_it_is_tuned(llama_url):
    chat = chat_about(question(), open_model("cellsleuth-tuned", llama_url))
    assert made(chat.ask("how far is PCI 302?")) == [("serving_distance", {"pci": 302})]
    assert "With downtilt 4 on PCI 302" in chat.ask("what if its tilt were 4 degrees?").reply
    assert chat.ask("Who won the football last night?").reply == HELP


def test_a_figure_that_the_tuned_model_makes_up_reaches_no_tool():
    tuned = Model(Scripted(replies=[calls("serving_distance", pci=201)]), causes=frozenset())
    turn = chat_about(question(), tuned).ask("how far is PCI 302?")
    assert (turn.reply, turn.tool_calls) == (UNSURE, [])


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        (["It is 222 m off, which is near."], "It is 222 m off, which is near."),
        (["It is 850 m off.", "Sorry, 222 m."], "Sorry, 222 m."),
        (["It is 850 m off."], "Overshooting is ruled out: PCI 100 is 222 m away (limit 1000 m)."),
    ],
)
def test_a_larger_model_speaks_freely_but_invents_no_figure(replies, expected):
    model = Model(Scripted(replies=[calls("serving_distance"), *replies]))
    assert chat_about(question(), model).ask("How far?").reply == expected


@pytest.mark.parametrize("reply", [calls("speed_check"), AIMessage("<tool_call>{oops")])
def test_a_model_that_never_answers_is_stopped(reply):
    model = Scripted(replies=[reply])
    assert chat_about(question(), Model(model)).ask("Well?").reply
    assert len(model.prompts) <= 6


def test_every_tool_has_a_command_and_the_drop_stays_in_focus():
    chat = chat_about(DRIVE[0], cells=DRIVE[1], config=DRIVE[2])
    values = {"what_if": "downtilt 4", "value_at": "15:21:30 sinr"}
    for name in TOOLS:
        assert "error" not in chat.ask(f"/{name} {values.get(name, '')}").tool_calls[0]
    chat.ask("/show 2")
    assert chat.ask("/speed").reply.startswith("Drop 2,")
    assert chat.ask("/show_drop next").reply.startswith("Drop 3:")
    assert "could be" in chat.ask("/s").reply
    assert "takes setting" in chat.ask("/what_if colour 4").reply


def test_piped_questions_give_one_json_object_each():
    command = [*CHAT, "--json"]
    done = subprocess.run(command, input=b"show drop 3\r\n\n/speed\n", capture_output=True)
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["tool_calls"][0]["arguments"] == {"drop": 3}
    assert second["reply"].startswith("Drop 3,")


def test_a_terminal_completes_remembers_and_resumes_after_a_crash(tmp_path):
    pexpect = pytest.importorskip("pexpect.pty_spawn")

    def terminal():
        command = [*CHAT, "--chats", str(tmp_path / "chats")]
        plain = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        return pexpect.spawn(command[0], command[1:], env=plain, timeout=90, encoding="utf-8")

    with terminal() as first:
        first.expect(">")
        first.send("show drop 2\r")
        first.expect(r"show_drop\(drop=2\)")
        first.expect("Drop 2:")
        first.terminate(force=True)
    with terminal() as second:
        second.expect("Resuming after")
        second.expect(r"\x1b\[\?2004h")
        second.send("/prb")
        second.expect("/prb_stats")
        second.send("\t\r")
        second.expect("Drop 2, ")
        second.expect(r"\x1b\[\?2004h")
        second.send("\x1b[A")
        second.expect("/prb_stats")
        second.send("\x15\x04")
        second.read()
        assert second.wait() == 0


def test_a_script_leaves_the_stored_chat_as_it_was_unless_it_resumes(piped, tmp_path):
    assert piped("/show_drop 3\n")[0] == 0
    assert not (tmp_path / "chats").exists()
    piped("/show_drop 2\n", "--resume")
    assert "only with --resume" in piped("/show_drop 4\n/forget\n")[1]
    assert piped("/speed\n", "--resume")[1].startswith("Drop 2,")


def test_chats_are_private_can_be_forgotten_and_leave_other_files_alone(piped, tmp_path):
    told = piped("/cell_info 479\n/history\n/forget\n/history\n", "--resume")[1]
    assert told.count("PCI 479: site") == 2
    assert told.endswith("Nothing was asked yet.\n\n")
    assert os.name == "nt" or (tmp_path / "chats").stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(tmp_path / "other")) as database:
        database.execute("CREATE TABLE mine (value)")
    assert "not a version 1 file" in piped("/diagnose\n", "--resume", store="other")[2]


def test_a_forgotten_chat_leaves_the_disk_at_once(tmp_path):
    def on_disk():
        return b"".join((tmp_path / name).read_bytes() for name in ("chats", "chats-wal"))

    with open_store(tmp_path / "chats") as store:
        chat = chat_about(question(), store=store)
        chat.ask("/cell_info")
        assert b"latitude" in on_disk()
        chat.forget()
        assert b"latitude" not in on_disk()


@pytest.mark.parametrize("store", [".", "file/chats", "file"])
def test_a_place_that_cannot_hold_chats_is_named_with_the_option(piped, tmp_path, store):
    (tmp_path / "file").write_text("Not a database.")
    code, output, error = piped("/diagnose\n", "--resume", store=store)
    assert (code, output) == (2, "")
    assert str(tmp_path) in error and "--chats" in error
    assert (tmp_path / "file").read_text() == "Not a database."


def test_a_full_disk_ends_the_chat_and_keeps_the_turns_that_were_answered(piped, tmp_path):
    resource = pytest.importorskip("resource")
    stopped = subprocess.run(
        [*CHAT, "--mode", "rules", "--resume", "--chats", tmp_path / "chats"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000)),
        input="/show_drop\n" * 50,
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == 2
    assert "Cannot keep chats in" in stopped.stderr
    kept = piped("/history\n", "--resume")[1]
    assert 0 < kept.count("Drop 1:") == stopped.stdout.count("Drop 1:")


@pytest.mark.parametrize("earlier", [[], ["/show_drop 2"]])
def test_a_turn_that_ctrl_c_stops_is_not_in_the_stored_chat(tmp_path, earlier):
    def interrupt(_):
        raise KeyboardInterrupt

    with open_store(tmp_path / "chats") as store:
        chat = chat_about(DRIVE[0], store=store)
        for asked in earlier:
            chat.ask(asked)
        with pytest.raises(KeyboardInterrupt):
            chat.ask("/show_drop 3", interrupt)
        later = chat_about(DRIVE[0], store=store)
        later.resume()
        assert later.ask("/speed").reply.startswith("Drop 2," if earlier else "Drop 1,")
        assert [turn.question for turn in later.history()] == [*earlier, "/speed"]


def test_false_is_not_taken_for_pci_0():
    model = Model(Scripted(replies=[calls("serving_distance", pci=False), "It failed."]))
    assert chat_about(question(), model).ask("How far?").tool_calls[0]["error"]


@pytest.mark.parametrize(
    ("said", "invented"),
    [
        ("PCI455 had \N{MINUS SIGN}5.8 dB at 9:21, or -6 at 09:21:30", []),
        ("It had 5.8 dB", ["5.8"]),
        ("PCI999 is 30 m high", ["999", "30"]),
        ("At 09:21:31", ["09:21:31"]),
    ],
)
def test_a_figure_keeps_its_sign_and_a_time_is_one_figure(said, invented):
    assert invented_figures(said, "At 09:21:30: SINR -5.8 dB, serving PCI 455.") == invented


def test_times_may_be_minutes_and_move_the_focus():
    chat = chat_about(DRIVE[0], cells=DRIVE[1])
    assert chat.ask("/show_drop 15:24").reply.startswith("Drop 4: 15:24:18")
    assert chat.ask("/value_at 15:21 speed").reply.startswith("At 15:21:17")
    assert "no sample" in chat.ask(f"/value_at 1:{'9' * 32}").reply
    for command, drop in (("/value_at 15:21:30", 1), ("/cell_info drop=3", 3)):
        chat.ask(command)
        assert chat.ask("/suggest_fix").tool_calls[0]["drop"] == drop


def test_a_tuned_model_that_had_no_chat_traces_is_not_asked():
    model = Model(Scripted(replies=[calls("diagnose")]), frozenset(), chats=False)
    assert "trained on chats" in chat_about(question(), model).ask("Why?").reply


@pytest.mark.parametrize(
    ("asked", "pci"),
    [
        ("what if it were tilted 4 degrees?", 302),
        ("would it help if the tilt were 4?", 100),
        ("take the serving cell, and set its tilt to 4", 100),
    ],
)
def test_a_what_if_about_it_goes_to_the_cell_last_discussed(asked, pci):
    tuned = Model(Scripted(replies=[calls("what_if", setting="downtilt", value=4)]), frozenset())
    chat = chat_about(question(), tuned)
    chat.ask("/serving_distance 302")
    assert chat.ask(asked).tool_calls[0]["data"]["change"]["pci"] == pci


@pytest.mark.parametrize(
    ("asked", "chosen", "step"),
    [
        ("tilt PCI 302 down 2 degrees", -2, 2),
        ("what if we downtilt it by 2?", -2, 2),
        ("Suppose I uptilt cell 302 by 2", 2, -2),
        ("take the tilt of 302 down by 2", -2, -2),
        ("downtilt 302 by -2", -2, -2),
    ],
)
def test_tilting_down_adds_downtilt_whichever_sign_the_model_gives(asked, chosen, step):
    tuned = Model(Scripted(replies=[calls("what_if", setting="downtilt", by=chosen)]), frozenset())
    assert chat_about(question(), tuned).ask(asked).tool_calls[0]["arguments"]["by"] == step


@pytest.mark.parametrize(
    ("named", "setting"),
    [("azimuth", "azimuth"), ("tx power", "power"), ("TTT", "time_to_trigger")],
)
def test_a_what_if_changes_the_setting_that_the_question_names(named, setting):
    given = {"setting": "downtilt", "value": 40}
    asked = f"what if the {named} were 40?"
    assert mended(given, asked, Memory(), cellsleuth.load(question()))["setting"] == setting


def test_the_shipped_model_moves_on_from_a_what_if():
    chat = chat_about(question(), open_model())
    chat.ask("/what_if downtilt 4 pci=302")
    assert made(chat.ask("what should I change?")) == [("suggest_fix", {})]


@pytest.mark.parametrize(("number", "pci", "value"), [(9, 302, 9), (201, 201, 4)])
def test_a_bare_number_after_a_what_if_is_a_cell_only_if_one_is_heard(number, pci, value):
    reply = calls("what_if", setting="downtilt", value=4, pci=number)
    chat = chat_about(question(), Model(Scripted(replies=[reply]), frozenset()))
    chat.ask("/what_if downtilt 4 pci=302")
    given = chat.ask(f"and {number}?").tool_calls[0]["arguments"]
    assert (given["pci"], given["value"]) == (pci, value)
