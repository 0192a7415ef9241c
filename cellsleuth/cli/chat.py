"""cellsleuth chat"""

import json
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from cellsleuth.cli import printable
from cellsleuth.cli.loading import add_reading, add_tables, load
from cellsleuth.cli.options import (
    add_model,
    chosen_profile,
)
from cellsleuth.errors import CellsleuthError, InputError

if TYPE_CHECKING:
    from langchain_core.messages import ToolCall

    from cellsleuth.graphs.chat.conversation import Conversation
    from cellsleuth.graphs.chat.memory import Turn


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("input", type=Path, metavar="INPUT", help="a drive log, or a question")
    add_tables(command)
    add_reading(command)
    add("--json", action="store_true", help="print each turn as one line of JSON")
    resume = "continue the stored chat about this input (default: in a terminal, yes)"
    add("--resume", action=BooleanOptionalAction, help=resume)
    add("--chats", type=Path, metavar="F", help="the SQLite file (default: in your data folder)")
    add("--mode", choices=("agent", "rules"), default="agent", help="rules takes /commands only")
    add_model(command)


def run(arguments: Namespace) -> None:
    from cellsleuth.agent.models import open_model
    from cellsleuth.graphs.chat.conversation import Conversation
    from cellsleuth.graphs.chat.store import open_store
    from cellsleuth.tools.analysis import Analysis

    profile = chosen_profile(arguments)
    files = arguments.input, arguments.cells, arguments.config, arguments.signaling
    analysis = Analysis(load(arguments, profile, *files), profile)
    model = None if arguments.mode == "rules" else open_model(arguments.model, arguments.base_url)
    for note in analysis.findings.notes:
        print(printable(f"Note: {note}"), file=sys.stderr)
    typing = sys.stdin.isatty()
    # A script gives the same replies each time that it runs, and leaves the user's own chat alone.
    resuming = typing if arguments.resume is None else arguments.resume
    with open_store(arguments.chats) if typing or resuming else nullcontext() as store:
        chat = Conversation(analysis, model, store)
        if resuming:
            chat.resume()
        for line in _greeted(chat) if typing else _piped():
            if line.strip().lower() in ("/quit", "/exit"):
                break
            if line.strip() and (turn := _turn(chat, line.strip(), typing)):
                as_json = json.dumps(turn.model_dump(mode="json"))
                print(as_json if arguments.json else f"{printable(turn.reply)}\n", flush=True)


def _piped() -> Iterable[str]:
    return (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)


def _greeted(chat: Conversation) -> Iterable[str]:
    from cellsleuth.cli.editor import typed_lines
    from cellsleuth.diagnosis.wording import ASSESSED

    count = len(chat.analysis.findings.drops)
    lines = [
        f"{count} drop{'s' * (count != 1)}. Ask about the drive, or type /help. Ctrl-D leaves."
    ]
    if (assessment := chat.analysis.findings.assessment) not in ("good", "drops"):
        lines.insert(0, ASSESSED[assessment])
    for turn in chat.memory.turns[-1:]:
        lines += ["Resuming after:", f"> {turn.question}", turn.reply]
    print(printable("\n".join(lines)), end="\n\n", file=sys.stderr)
    return typed_lines(turn.question for turn in chat.history())


def _turn(chat: Conversation, line: str, typing: bool) -> Turn | None:
    from cellsleuth.graphs.chat.memory import Turn
    from cellsleuth.graphs.chat.prompts import OWN_COMMANDS

    if line.lower() in ("/forget", "/history") and not chat.store:
        return Turn(question=line, reply="Piped input uses the stored chat only with --resume.")
    if line.lower() == "/forget":
        chat.forget()
        return Turn(question=line, reply="The stored chat about this input is deleted.")
    if line.lower() == "/history":
        told = "\n\n".join(f"> {turn.question}\n{turn.reply}" for turn in chat.history())
        return Turn(question=line, reply=told or "Nothing was asked yet.")
    try:
        turn = chat.ask(line, _show)
        if line.lower() == "/help":
            own = "".join(f"\n/{name}\n    {text}" for name, text in OWN_COMMANDS.items())
            return Turn(question=line, reply=turn.reply + own)
        return turn
    except InputError as error:
        return Turn(question=line[:100], reply=str(error))
    except (CellsleuthError, KeyboardInterrupt) as error:
        # Someone at the keyboard can try again. A script must fail.
        if not typing:
            raise
        print(printable(str(error) or "Stopped."), file=sys.stderr)
        return None


def _show(call: ToolCall) -> None:
    given = ", ".join(f"{name}={value}" for name, value in call["args"].items())
    print(printable(f"  {call['name']}({given})"), file=sys.stderr, flush=True)
